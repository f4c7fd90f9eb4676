package chconn

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync/atomic"
	"time"

	"ch2hive/export/clickhouse/chsql"
	"ch2hive/export/clickhouse/native"
	"ch2hive/export/fault"
)

const (
	clientName   = "ch2hive"
	maxQueryRows = 1_000_000
)

var errNoGreeting = errors.New("a query for the server's version gave no row. " +
	"Fix: check that the URL leads to ClickHouse, and that the user's profile sets no offset")

// Receiver decodes the columns of one block, which may have no rows.
type Receiver func(native.Reader, native.Header) error

// receiverError is a Receiver's own failure, and says nothing about the server.
type receiverError struct{ error }

// Abort marks an error with which a Receiver ends a query for reasons of its own. Stream returns it as it is.
// It keeps nil as nil.
func Abort(err error) error {
	if err == nil {
		return nil
	}
	return receiverError{err}
}

type query struct {
	id, sql  string
	settings map[string]string
	// insert, unless nil, has the blocks to send.
	insert *Insert
}

type transport interface {
	exchange(ctx context.Context, q query, receive Receiver) error
	close()
}

// server is one host, and what it said about itself and the user.
type server struct {
	transport
	address string
	nextID  func() string

	version Version
	zone    *time.Location
	profile map[string]string
	// settings go with every query.
	settings map[string]string
	// rigid is set when the user may not change the settings that hints name.
	rigid atomic.Bool
}

// greet connects to a host and learns all that is needed of it in one round trip.
func greet(ctx context.Context, e *endpoint, address string, nextID func() string) (*server, error) {
	s := &server{address: address, nextID: nextID, settings: e.settings, zone: time.UTC}
	if e.http {
		s.transport = newHTTPTransport(e, address)
	} else {
		s.transport = &tcpTransport{endpoint: e, address: address}
	}
	err := s.learn(ctx)
	if err == nil {
		return s, nil
	}
	s.close()
	if errors.Is(err, errNoGreeting) && e.http && e.compresses(address) {
		// Old servers leave out the last frame of a compressed reply.
		plain := *e
		plain.compress = new(false)
		return greet(ctx, &plain, address, nextID)
	}
	return nil, err
}

func (s *server) learn(ctx context.Context) error {
	// One row, which no limit in the profile can shorten.
	rows, err := s.query(ctx, Request{SQL: "SELECT version(), timezone(), arrayStringConcat(groupArray(concat(name, '=', value)), '\\0') " +
		"FROM system.settings WHERE name IN (" + chsql.Literals(watchedSettings()) + ")"})
	if err != nil {
		return err
	}
	if len(rows) == 0 || len(rows[0]) != 3 {
		return s.blame(fault.Usage.Wrap(errNoGreeting))
	}
	s.version, s.profile = Version(rows[0][0]), map[string]string{}
	if s.zone, err = time.LoadLocation(rows[0][1]); err != nil {
		return s.blame(fault.Usage.Wrap(err))
	}
	for pair := range strings.SplitSeq(rows[0][2], "\x00") {
		name, value, _ := strings.Cut(pair, "=")
		s.profile[name] = value
	}
	s.rigid.Store(s.profile["readonly"] == "1")
	s.settings, err = pin(s.settings, s.profile)
	return s.blame(err)
}

// accepts reports whether a hint would be sent. The job's own settings come first.
func (s *server) accepts(hint string) bool {
	_, known := s.profile[hint]
	_, taken := s.settings[hint]
	return known && !taken && !s.rigid.Load()
}

func (s *server) stream(ctx context.Context, r Request, receive Receiver) error {
	q := query{id: s.nextID(), sql: r.SQL, settings: maps.Clone(s.settings)}
	for name, value := range r.Hints {
		if s.accepts(name) {
			q.settings[name] = value
		}
	}
	err := s.exchange(ctx, q, receive)
	if own, ok := errors.AsType[receiverError](err); ok {
		return own.error
	}
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case len(q.settings) > len(s.settings) && HasCode(err, codeConstraintViolation, codeReadonly):
		s.rigid.Store(true)
		return s.stream(ctx, r, receive)
	}
	return s.blame(classify(err))
}

func (s *server) query(ctx context.Context, request Request) ([][]string, error) {
	var (
		rows    [][]string
		block   native.Block
		decoder = native.Decoder{Zones: native.Zones{Server: s.zone}}
	)
	err := s.stream(ctx, request, func(r native.Reader, h native.Header) error {
		if err := decoder.Decode(r, h, &block); err != nil {
			return err
		}
		more, err := block.Text()
		if rows = append(rows, more...); len(rows) > maxQueryRows {
			return Abort(fault.Usage.Errorf("a query that should give a few rows gave over %d. Fix: make it count them", maxQueryRows))
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return rows, nil
}

func (s *server) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("ClickHouse at %s: %w", s.address, err)
}
