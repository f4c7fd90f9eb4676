// Package export runs jobs: it plans a day, reads it from ClickHouse, writes it to HDFS and registers it in Hive.
package export

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"runtime"
	"strings"
	"time"

	"ch2hive/export/clickhouse"
	"ch2hive/export/fault"
	"ch2hive/export/job"
	"ch2hive/export/progress"
	"ch2hive/hdfsio"
	"ch2hive/hdfsio/kerberos"
	"ch2hive/hiveddl"
	"ch2hive/hiveddl/hs2"
)

// Environment is what a run takes from the program around it.
type Environment struct {
	Log   *slog.Logger
	Watch progress.Watcher
	// Version goes into manifests.
	Version string
	// The passwords are used where the job has none.
	ClickHousePassword, HivePassword job.Secret
}

// Request is what one command asks of a job. Each command reads the fields that it has flags for.
type Request struct {
	Date, From, To job.Date
	Force, DryRun  bool
	Undo           bool
	// Piece, unless 0, is the only piece to stage, counted from 1.
	Piece int
	// Parallel is the number of days to write at once, or 0 for DefaultParallel within the job's threads.
	Parallel int
	// Into, unless empty, is the ClickHouse table that a restore fills in place of the source.
	Into string
	// Format is that of a new table. hiveddl.Other stands for the default.
	Format hiveddl.Format
}

// Runner runs one job. Its commands pass each partition's Result to report, one at a time,
// and return an error only for what stops the whole job.
type Runner struct {
	Environment
	job      job.Job
	hive     *hs2.Pool
	catalog  *hiveddl.Catalog
	clusters *hdfsio.Clusters
	// ch is nil until a command needs ClickHouse.
	ch *clickhouse.Client
}

// New checks the job's addresses, and connects to nothing yet.
func New(j job.Job, env Environment) (*Runner, error) {
	if j.Hive == "" {
		return nil, fault.Usage.Errorf("HiveServer2's address is not set. Fix: export CH2HIVE_HIVE=hive2://user@host:10000, or use --hive or the job file")
	}
	url, err := hs2.ParseURL(j.Hive.Reveal())
	if err != nil {
		return nil, err
	}
	password, err := readPassword(j.HivePasswordFile, env.HivePassword)
	if err != nil {
		return nil, err
	}
	login := kerberos.NewLogin(os.Getenv)
	r := &Runner{Environment: env, job: j}
	if r.clusters, err = hdfsio.NewClusters(os.Getenv, login); err != nil {
		return nil, err
	}
	r.hive = hs2.NewPool(hs2.Config{URL: url, Password: password, Settings: j.HiveSettings, Kerberos: login})
	r.catalog = hiveddl.NewCatalog(r.hive)
	return r, nil
}

func (r *Runner) connectClickHouse(ctx context.Context) (err error) {
	if r.job.ClickHouse == "" {
		return fault.Usage.Errorf("ClickHouse's address is not set. Fix: export CH2HIVE_CLICKHOUSE=clickhouse://user@host:9000, or use --clickhouse or the job file")
	}
	options := clickhouse.Options{URL: r.job.ClickHouse.Reveal(), Settings: r.job.Settings, RunID: runID(r.job), MaxRate: r.job.MaxRate}
	if options.Password, err = readPassword(r.job.ClickHousePasswordFile, r.ClickHousePassword); err != nil {
		return err
	}
	if r.job.Timezone != "" {
		if options.Timezone, err = time.LoadLocation(r.job.Timezone); err != nil {
			return fault.Usage.Wrap(err)
		}
	}
	r.ch, err = clickhouse.Connect(ctx, options)
	return err
}

// runID lets whoever watches ClickHouse's queries find the process behind them.
func runID(j job.Job) string {
	host, _ := os.Hostname() // the id is of use without it
	return fmt.Sprintf("%s-%s-%d", j.Label(), host, os.Getpid())
}

// readPassword drops what editors add around a file's one line.
func readPassword(file string, otherwise job.Secret) (string, error) {
	if file == "" {
		return otherwise.Reveal(), nil
	}
	text, err := os.ReadFile(file)
	if err != nil {
		return "", fault.Usage.Errorf("cannot read the password: %w", err)
	}
	return strings.TrimRight(strings.TrimPrefix(string(text), "\ufeff"), "\r\n"), nil
}

// Close ends all connections.
func (r *Runner) Close() {
	if r.ch != nil {
		r.ch.Close()
	}
	r.hive.Close()
	r.clusters.Close()
}

// threads is the number of cores for the whole run. Go's default respects a container's limit.
func (r *Runner) threads() int { return cmp.Or(r.job.Threads, runtime.GOMAXPROCS(0)) }

// classify gives a kind to the errors of the packages that know nothing of exit codes.
func classify(err error) error {
	_, badConfig := errors.AsType[*hdfsio.ConfigError](err)
	_, badLogin := errors.AsType[*kerberos.LoginError](err)
	switch {
	case fault.KindOf(err) != fault.Failed:
		return err
	case badConfig, badLogin, errors.Is(err, hs2.ErrSetup), errors.Is(err, hiveddl.ErrNoTable), errors.Is(err, fs.ErrPermission):
		return fault.Usage.Wrap(err)
	case errors.Is(err, hiveddl.ErrUnsupported), errors.Is(err, hdfsio.ErrErasureCoded):
		return fault.Refused.Wrap(err)
	}
	return err
}
