package hs2

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/beltran/gohive/hiveserver"
)

const (
	fetchRows = 2000
	// minPoll only matters where long polling is off. Otherwise the server holds each poll until the statement ends.
	minPoll = 50 * time.Millisecond
)

// Exec runs a statement. Each setting is "key=value", and holds for this statement alone.
func (s *Session) Exec(ctx context.Context, sql string, settings ...string) error {
	return s.Stream(ctx, sql, nil, settings...)
}

// Query runs a statement and returns all its rows.
func (s *Session) Query(ctx context.Context, sql string, settings ...string) ([]Row, error) {
	var rows []Row
	err := s.Stream(ctx, sql, func(row Row) error {
		rows = append(rows, row)
		return nil
	}, settings...)
	if err != nil {
		return nil, err
	}
	return rows, nil
}

// Stream runs a statement and hands its rows to each, which may keep them. It stops at the first error from each.
func (s *Session) Stream(ctx context.Context, sql string, each func(Row) error, settings ...string) error {
	overlay := map[string]string{}
	for _, setting := range settings {
		key, value, _ := strings.Cut(setting, "=")
		overlay[key] = value
	}
	resp, err := checked(s.client.ExecuteStatement(ctx, &hiveserver.TExecuteStatementReq{
		SessionHandle: s.handle, Statement: sql, ConfOverlay: overlay, RunAsync: true,
	}))
	if err != nil {
		return blameSettings(s.explain(ctx, err), settings)
	}
	if s.running = resp.OperationHandle; s.running == nil {
		return fmt.Errorf("HiveServer2 %s accepted a statement but gave no handle for it", s.server.address)
	}
	err = s.wait(ctx)
	if err == nil && each != nil && s.running.HasResultSet {
		err = s.fetch(ctx, each)
	}
	if !s.link.broken && ctx.Err() == nil {
		// The outcome is known by now, so a failure to close only costs the session.
		if _, err := checked(s.client.CloseOperation(ctx, &hiveserver.TCloseOperationReq{OperationHandle: s.running})); err == nil {
			s.running = nil
		}
	}
	return err
}

// blameSettings recognizes a refused setting. It has no code, but alone among the failures
// of a live session it comes before the statement is compiled, and so has no SQL state either.
func blameSettings(err error, settings []string) error {
	if failure, ok := errors.AsType[*ServerError](err); ok && len(settings) > 0 && failure.SQLState == "" && !passing(err) {
		return setupErrorf("%w (%s): %w", ErrSettingRefused, strings.Join(settings, ", "), err)
	}
	return err
}

func (s *Session) wait(ctx context.Context) error {
	// Asking for progress makes the server sleep between looks at the statement.
	req := &hiveserver.TGetOperationStatusReq{OperationHandle: s.running, GetProgressUpdate: new(false)}
	for {
		next := time.After(minPoll)
		resp, err := checked(s.client.GetOperationStatus(ctx, req))
		if err != nil {
			return s.explain(ctx, err)
		}
		switch state := resp.GetOperationState(); state {
		case hiveserver.TOperationState_FINISHED_STATE:
			// A server that compiles in the background does not know this when it gives the handle.
			s.running.HasResultSet = s.running.HasResultSet || resp.GetHasResultSet()
			return nil
		case hiveserver.TOperationState_ERROR_STATE:
			return newServerError(resp.GetErrorCode(), resp.GetSqlState(), resp.GetErrorMessage(), nil)
		case hiveserver.TOperationState_INITIALIZED_STATE, hiveserver.TOperationState_PENDING_STATE, hiveserver.TOperationState_RUNNING_STATE:
		default:
			return &ServerError{Message: fmt.Sprintf("the server ended the statement in %v", state)}
		}
		select {
		case <-next:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// fetch reads until a batch is empty, because Hive always says that it has no more rows.
func (s *Session) fetch(ctx context.Context, each func(Row) error) error {
	req := &hiveserver.TFetchResultsReq{
		OperationHandle: s.running, Orientation: hiveserver.TFetchOrientation_FETCH_NEXT, MaxRows: fetchRows,
	}
	for {
		resp, err := checked(s.client.FetchResults(ctx, req))
		if err != nil {
			return s.explain(ctx, err)
		}
		rows, err := decodeRows(resp.Results)
		if err != nil || len(rows) == 0 {
			return err
		}
		for _, row := range rows {
			if err := each(row); err != nil {
				return err
			}
		}
	}
}
