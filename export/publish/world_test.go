package publish_test

import (
	"context"
	"log/slog"
	"path"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ch2hive/export/publish"
	"ch2hive/hdfsio"
	"ch2hive/hdfsio/hdfstest"
	"ch2hive/hdfsio/lock"
	"ch2hive/hdfsio/retry"
	"ch2hive/hiveddl"
)

var (
	ctx      = context.Background()
	day      = hiveddl.Spec{{Key: "day", Value: "1"}}
	otherDay = hiveddl.Spec{{Key: "day", Value: "2"}}
	eastDay  = hiveddl.Spec{{Key: "region", Value: "east"}, {Key: "day", Value: "1"}}
	// elsewhere is a process whose death can only be told from its silence.
	elsewhere = lock.Process{User: "etl", Host: "worker2", PID: 42}
)

// world is a table on some HDFS and Hive, and the partition that a test is about.
type world struct {
	*testing.T
	fs      hdfsio.FS
	catalog publish.Catalog
	table   *hiveddl.Table
	root    string
	spec    hiveddl.Spec
	how     hiveddl.Registration
	process lock.Process
}

// onModel runs test with a fake clock, on models of HDFS and Hive.
func onModel(t *testing.T, spec hiveddl.Spec, test func(*world, *fakeHive)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		table := &hiveddl.Table{Name: hiveddl.Name{Database: "db", Table: "t"}}
		table.Location = "hdfs://nn/warehouse/t"
		for _, level := range spec {
			table.PartitionKeys = append(table.PartitionKeys, hiveddl.Column{Name: level.Key})
		}
		hive := &fakeHive{table: *table, locations: map[string]string{}, trusted: map[string]bool{}}
		test(&world{t, hdfstest.NewModel(), hive, table, "/warehouse/t", spec, hiveddl.ByAdd, elsewhere}, hive)
	})
}

func (w *world) at(spec hiveddl.Spec) *world {
	other := *w
	other.spec = spec
	return &other
}

func (w *world) dir() string { return path.Join(w.root, w.spec.Path()) }

type oneCluster struct{ fs hdfsio.FS }

func (c oneCluster) FS(authority string) (hdfsio.FS, error) {
	if authority == "other" {
		return hdfstest.NewModel(), nil
	}
	return c.fs, nil
}

// run is one process, whose calls to both servers pass through hooks, the first outermost.
type run struct {
	*publish.Table
	w *world
}

func (w *world) start(hooks ...hdfstest.Hook) run {
	hook := func(call hdfstest.Call, do func() error) error {
		for i := len(hooks) - 1; i >= 0; i-- {
			inner := do
			do = func() error { return hooks[i](call, inner) }
		}
		return do()
	}
	fsys := hdfstest.Intercept(w.fs, hook)
	table, err := publish.New(publish.Config{
		Clusters: oneCluster{fsys}, Catalog: hookedHive{w.catalog, hook}, Table: w.table, Register: w.how,
		Version: "test", Process: w.process, Log: slog.New(slog.DiscardHandler),
	})
	require.NoError(w, err)
	return run{table, w}
}

func (r run) registered() *hiveddl.Partition {
	if len(r.w.spec) == 0 {
		return nil
	}
	partition, err := r.w.catalog.Partition(ctx, r.w.table.Name, r.w.spec)
	assert.NoError(r.w, err)
	return partition
}

func (r run) locked(work func(*publish.Tx) error) error {
	tx, err := r.Begin(ctx, r.w.spec, r.registered())
	if err != nil {
		return err
	}
	defer func() { _ = tx.Close(ctx) }()
	if _, err := tx.Inspect(ctx); err != nil {
		return err
	}
	return work(tx)
}

// A version is written as its rows with spaces between them. Each row goes into a file of its own.
func manifestOf(version string) publish.Manifest {
	return publish.Manifest{Rows: int64(len(strings.Fields(version))), Fingerprint: "of " + version}
}

func stage(create func(context.Context, string) (*publish.Writer, error), version string) error {
	for _, row := range strings.Fields(version) {
		file, err := create(ctx, ".txt")
		if err != nil {
			return err
		}
		_, _ = file.Write([]byte(row + "\n"))
		if err := file.Close(); err != nil {
			return err
		}
	}
	return nil
}

func (r run) write(version string) error {
	return r.locked(func(tx *publish.Tx) error {
		if err := stage(tx.Create, version); err != nil {
			return err
		}
		_, err := tx.Commit(ctx, manifestOf(version))
		return err
	})
}

func (r run) sync(version string) error {
	_ = r.Recover(ctx)
	return r.write(version)
}

func (r run) rollback(undo bool) error {
	_ = r.Recover(ctx)
	return r.locked(func(tx *publish.Tx) error { _, err := tx.Rollback(ctx, undo); return err })
}

func (r run) savePiece(index, of int, row string) error {
	tx, err := r.BeginPiece(ctx, r.w.spec, index, of)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Close(ctx) }()
	if saved, err := tx.Saved(ctx); err != nil || saved != nil && saved.Fingerprint == row {
		return err
	}
	if err := stage(tx.Create, row); err != nil {
		return err
	}
	_, err = tx.Save(ctx, publish.Piece{Rows: 1, Fingerprint: row})
	return err
}

// publishPieces writes no rows itself, so it can only succeed if no piece has been lost.
func (r run) publishPieces(version string) error {
	_ = r.Recover(ctx)
	return r.locked(func(tx *publish.Tx) error {
		if s, err := tx.Inspect(ctx); err != nil || s.Intact && s.Manifest.Fingerprint == manifestOf(version).Fingerprint {
			return err
		}
		pieces, err := tx.Pieces(ctx)
		for _, piece := range pieces {
			if err == nil {
				err = tx.TakePiece(ctx, piece)
			}
		}
		if err == nil {
			_, err = tx.Commit(ctx, manifestOf(version))
		}
		return err
	})
}

func (w *world) put(name, text string) {
	require.NoError(w, retry.MkdirBelow(ctx, w.fs, "/", path.Dir(name)))
	require.NoError(w, retry.WriteFile(ctx, w.fs, name, []byte(text)))
}

func (w *world) must(version string) { require.NoError(w, w.start().sync(version)) }

func (w *world) state() publish.State {
	r := w.start()
	s, err := r.Inspect(ctx, w.spec, r.registered())
	require.NoError(w, err)
	return s
}

func (w *world) names(dir string) (names []string) {
	entries, _ := w.fs.List(ctx, dir)
	for _, entry := range entries {
		names = append(names, entry.Name)
	}
	return names
}

func (w *world) requireTidy() {
	w.Helper()
	for _, area := range []string{"locks", "scratch", "set-aside"} {
		require.Empty(w, w.names(path.Join(w.root, ".ch2hive", area)), area)
	}
}

// fakeHive knows where partitions are, and whose statistics it would answer from.
type fakeHive struct {
	mu         sync.Mutex
	table      hiveddl.Table
	locations  map[string]string
	trusted    map[string]bool
	statements int
}

func (h *fakeHive) storage(name, location string) hiveddl.Storage {
	h.statements++
	s := hiveddl.Storage{Location: location}
	if h.trusted[name] {
		s.Params = map[string]string{"COLUMN_STATS_ACCURATE": `{"BASIC_STATS":"true"}`}
	}
	return s
}

func (h *fakeHive) Table(context.Context, hiveddl.Name) (*hiveddl.Table, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return &hiveddl.Table{Name: h.table.Name, Storage: h.storage("", h.table.Location)}, nil
}

func (h *fakeHive) Partition(_ context.Context, _ hiveddl.Name, spec hiveddl.Spec) (*hiveddl.Partition, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	storage := h.storage(spec.Path(), h.locations[spec.Path()])
	if storage.Location == "" {
		return nil, nil
	}
	return &hiveddl.Partition{Spec: spec, Storage: storage}, nil
}

func (h *fakeHive) OtherLocations(_ context.Context, _ hiveddl.Name, spec hiveddl.Spec) ([]string, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	others := []string{h.table.Location}
	for name, location := range h.locations {
		if name != spec.Path() {
			others = append(others, location)
		}
	}
	return others, nil
}

func (h *fakeHive) Register(_ context.Context, _ hiveddl.Name, spec hiveddl.Spec, location string, _ hiveddl.Registration) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.statements += 2
	if h.locations[spec.Path()] == "" {
		h.locations[spec.Path()] = location
	}
	return nil
}

func (h *fakeHive) UpdateStatistics(_ context.Context, _ hiveddl.Name, spec hiveddl.Spec, _ int64) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.statements++
	delete(h.trusted, spec.Path())
	return nil
}

type hookedHive struct {
	publish.Catalog
	hook hdfstest.Hook
}

func (h hookedHive) Register(ctx context.Context, table hiveddl.Name, spec hiveddl.Spec, location string, how hiveddl.Registration) error {
	return h.hook(hdfstest.Call{Op: "Register", Changes: true}, func() error { return h.Catalog.Register(ctx, table, spec, location, how) })
}

func (h hookedHive) UpdateStatistics(ctx context.Context, table hiveddl.Name, spec hiveddl.Spec, rows int64) error {
	return h.hook(hdfstest.Call{Op: "UpdateStatistics", Changes: true}, func() error { return h.Catalog.UpdateStatistics(ctx, table, spec, rows) })
}

// killed is a process of this host that has ended, and whose id this one has got since.
func killed() lock.Process {
	p := lock.Self()
	p.Started = "1" + p.Started
	return p
}
