// Package publish puts files into a Hive partition so that a reader gets the whole old version, the whole new one or
// an error, whatever is killed and when. docs/publishing.md describes the protocol.
package publish

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"path"
	"strings"

	"ch2hive/export/fault"
	"ch2hive/hdfsio"
	"ch2hive/hdfsio/lock"
	"ch2hive/hdfsio/retry"
	"ch2hive/hiveddl"
)

// The directories below a table's root.
const (
	homeDir      = ".ch2hive"
	locksDir     = "locks"
	keptDir      = "kept"
	piecesDir    = "pieces"
	scratchDir   = "scratch"
	manifestsDir = "manifests"
	setAsideDir  = "set-aside"
)

// Catalog is the part of *hiveddl.Catalog that publishing needs.
type Catalog interface {
	Table(ctx context.Context, name hiveddl.Name) (*hiveddl.Table, error)
	Partition(ctx context.Context, table hiveddl.Name, spec hiveddl.Spec) (*hiveddl.Partition, error)
	OtherLocations(ctx context.Context, table hiveddl.Name, spec hiveddl.Spec) ([]string, error)
	Register(ctx context.Context, table hiveddl.Name, spec hiveddl.Spec, location string, how hiveddl.Registration) error
	UpdateStatistics(ctx context.Context, table hiveddl.Name, spec hiveddl.Spec, rows int64) error
}

// Clusters is the part of *hdfsio.Clusters that publishing needs.
type Clusters interface {
	FS(authority string) (hdfsio.FS, error)
}

// Config is what New needs.
type Config struct {
	Clusters Clusters
	Catalog  Catalog
	Table    *hiveddl.Table
	Register hiveddl.Registration
	// Version is the program's, for manifests.
	Version string
	// Process defaults to this one.
	Process lock.Process
	// Log defaults to slog's.
	Log *slog.Logger
}

// Table publishes into one Hive table. It is safe for concurrent use.
type Table struct {
	config Config
	root   hdfsio.Location
	fs     hdfsio.FS
	locks  lock.Set
}

// New calls no server.
func New(c Config) (*Table, error) {
	root, err := hdfsio.ParseLocation(c.Table.Location)
	if err != nil {
		return nil, fault.Refused.Errorf("table %s: %w", c.Table.Name, err)
	}
	cluster, err := c.Clusters.FS(root.Authority)
	if err != nil {
		return nil, err
	}
	if c.Process == (lock.Process{}) {
		c.Process = lock.Self()
	}
	if c.Log == nil {
		c.Log = slog.Default()
	}
	t := &Table{config: c, root: root, fs: retry.Wrap(cluster)}
	t.locks = lock.Set{FS: t.fs, Dir: t.home(locksDir), Process: c.Process}
	return t, nil
}

// FS is the table's file system, with retries.
func (t *Table) FS() hdfsio.FS { return t.fs }

func (t *Table) home(names ...string) string {
	return path.Join(t.root.Path, homeDir, path.Join(names...))
}

func (t *Table) uri(dir string) string {
	return hdfsio.Location{Authority: t.root.Authority, Path: dir}.String()
}

// title names a partition in messages.
func (t *Table) title(spec hiveddl.Spec) string {
	return strings.TrimSpace(t.config.Table.Name.String() + " " + spec.Path())
}

// keyOf names a partition with a single path component. Hive escapes ^ in values, so no two share one.
func keyOf(spec hiveddl.Spec) string {
	const maxKey = 200 // HDFS allows 255 bytes, and a piece's lock adds a suffix
	key := strings.ReplaceAll(spec.Path(), "/", "^")
	switch {
	case key == "":
		return "table"
	case len(key) > maxKey:
		return fmt.Sprintf("%x", sha256.Sum256([]byte(key)))
	}
	return key
}

// list takes a missing directory for an empty one.
func (t *Table) list(ctx context.Context, dir string) ([]hdfsio.Entry, error) {
	entries, err := t.fs.List(ctx, dir)
	return entries, ignore(err, fs.ErrNotExist)
}

func (t *Table) exists(ctx context.Context, name string) (bool, error) {
	_, err := t.fs.Stat(ctx, name)
	return err == nil, ignore(err, fs.ErrNotExist)
}

// moveHome renames from to a place below the table's own directory, making its parents.
func (t *Table) moveHome(ctx context.Context, from string, names ...string) error {
	to := t.home(names...)
	if err := retry.MkdirBelow(ctx, t.fs, t.home(), path.Dir(to)); err != nil {
		return err
	}
	return t.fs.Rename(ctx, from, to)
}

func ignore(err error, harmless ...error) error {
	for _, h := range harmless {
		if errors.Is(err, h) {
			return nil
		}
	}
	return err
}
