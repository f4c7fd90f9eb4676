package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"github.com/urfave/cli/v2"

	"ch2hive/cmd/internal/jobfile"
	"ch2hive/cmd/internal/metrics"
	"ch2hive/cmd/internal/render"
	"ch2hive/export"
	"ch2hive/export/fault"
	"ch2hive/export/job"
)

// operation is what a command does with one job. It reports each partition, and returns what stopped the whole job.
type operation func(r *export.Runner, ctx context.Context, request export.Request, report func(export.Result)) error

// session runs one command over its jobs. A job that fails does not stop the others.
type session struct {
	*cli.Context
	console *render.Console
	request export.Request
	file    *jobfile.File
	names   []string
	// show prints a partition's result, if --json does not.
	show func(export.Result)
	// measured says that runs go into the job's metrics.
	measured bool
	results  []export.Result
}

func newSession(c *cli.Context) (s *session, err error) {
	s = &session{Context: c, console: render.NewConsole(c.App.Writer, c.App.ErrWriter)}
	s.show = s.console.Result
	if s.request, err = request(c); err != nil {
		return nil, err
	}
	if s.file, err = loadJobFile(c); err != nil {
		return nil, err
	}
	s.names, err = selectJobs(c, s.file, c.Command.Name == "status")
	return s, err
}

// run returns an error of the lowest kind among all failures, each of which it has printed.
func (s *session) run(do operation) error {
	for _, name := range s.names {
		j, err := s.file.Job(name, overrides(s.Context))
		if err != nil {
			s.report(export.Failure(cmp.Or(name, s.String("target")), err))
			continue
		}
		start, first := time.Now(), len(s.results)
		if err := s.runJob(j, do); err != nil {
			s.report(export.Failure(j.Label(), err))
		}
		if s.measured && j.MetricsDir != "" && !s.request.DryRun && s.request.Piece == 0 {
			s.measure(j, s.results[first:], start)
		}
	}
	if code := exitCode(s.results); code != 0 {
		return code.Wrap(errShown)
	}
	return nil
}

func (s *session) runJob(j job.Job, do operation) error {
	runner, err := export.New(j, export.Environment{
		Log: s.console.Logger(j.Label()), Watch: s.console.Watch, Version: s.App.Version,
		ClickHousePassword: job.Secret(os.Getenv("CH2HIVE_CLICKHOUSE_PASSWORD")),
		HivePassword:       job.Secret(os.Getenv("CH2HIVE_HIVE_PASSWORD")),
	})
	if err != nil {
		return err
	}
	defer runner.Close()
	return do(runner, s.Context.Context, s.request, s.report)
}

func (s *session) report(r export.Result) {
	if r.Err != nil && s.Err() != nil {
		r.Err = fmt.Errorf("stopped (%w); running it again is safe", context.Cause(s.Context.Context))
	}
	s.results = append(s.results, r)
	if s.Bool("json") {
		s.console.JSON(r)
	} else {
		s.show(r)
	}
	if r.Err != nil {
		s.console.Error(r.Subject(), r.Err)
	}
}

func (s *session) measure(j job.Job, results []export.Result, start time.Time) {
	run := metrics.Run{Job: j.Label(), ExitCode: int(exitCode(results)), Seconds: time.Since(start).Seconds(), End: time.Now()}
	for _, r := range results {
		if r.Wrote() {
			run.Rows, run.Bytes = run.Rows+r.Rows, run.Bytes+r.Bytes
		}
	}
	if err := metrics.Write(j.MetricsDir, run); err != nil {
		s.report(export.Failure(j.Label(), err))
	}
}

func exitCode(results []export.Result) (code fault.Kind) {
	for _, r := range results {
		if kind := r.Kind(); kind != 0 && (code == 0 || kind < code) {
			code = kind
		}
	}
	return code
}
