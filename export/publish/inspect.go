package publish

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"ch2hive/hdfsio"
	"ch2hive/hdfsio/swap"
	"ch2hive/hiveddl"
)

// State is what HDFS holds for a partition.
type State struct {
	Spec hiveddl.Spec
	// Location is a URI, and Dir is its path.
	Location, Dir string
	Registered    bool
	// Exists tells an empty directory from none.
	Exists bool
	// Files and Subdirs are the entries that Hive sees, in name order, without the guard.
	Files   []hdfsio.Entry
	Subdirs []string
	// Manifest is nil if there is none, or if it is Damaged.
	Manifest *Manifest
	Damaged  bool
	// Intact means that the manifest names exactly these files, with their sizes.
	Intact bool
	// Unfinished means that a swap is under way or was interrupted, so that Files is no whole version.
	Unfinished bool

	// version is what a swap takes out: the visible entries and the manifest, in name order.
	version []hdfsio.Entry
}

// Empty reports whether Hive finds nothing to read.
func (s State) Empty() bool { return len(s.Files)+len(s.Subdirs) == 0 && !s.Unfinished }

// RolledBack reports whether the files are those that a rollback put back.
func (s State) RolledBack() bool { return s.Intact && s.Manifest.RolledBack != nil }

// Inspect takes no lock and changes nothing. registered is nil if Hive lacks the partition, or the table has none.
func (t *Table) Inspect(ctx context.Context, spec hiveddl.Spec, registered *hiveddl.Partition) (State, error) {
	dir, err := t.dirOf(spec, registered)
	if err != nil {
		return State{}, err
	}
	s, err := t.inspectDir(ctx, dir)
	if err != nil {
		return State{}, err
	}
	s.Spec, s.Registered = spec, registered != nil || len(spec) == 0
	if s.Manifest != nil && !s.Intact && !s.Unfinished {
		// The listing and the manifest may come from either side of a swap.
		err = t.Confirm(ctx, s)
		s.Unfinished = errors.Is(err, ErrSwapping)
	}
	return s, ignore(err, ErrSwapping)
}

func (t *Table) inspectDir(ctx context.Context, dir string) (State, error) {
	s, err := t.listDir(ctx, dir)
	if err != nil || !slices.ContainsFunc(s.version, func(e hdfsio.Entry) bool { return e.Name == manifestName }) {
		return s, err
	}
	var m Manifest
	switch err := t.readRecord(ctx, path.Join(dir, manifestName), &m); {
	case errors.Is(err, fs.ErrNotExist):
		s.Unfinished = true
	case errors.Is(err, errDamaged):
		s.Damaged = true
	case err != nil:
		return s, err
	default:
		s.Manifest = &m
		s.Intact = !s.Unfinished && (m.Foreign || len(s.Subdirs) == 0) && sameFiles(m.Files, s.Files)
	}
	return s, nil
}

func (t *Table) listDir(ctx context.Context, dir string) (State, error) {
	entries, err := t.fs.List(ctx, dir)
	s := State{Location: t.uri(dir), Dir: dir, Exists: err == nil}
	for _, entry := range entries {
		switch {
		case entry.Name == swap.GuardName:
			s.Unfinished = true
			continue
		case entry.Name == manifestName:
		case hdfsio.Hidden(entry.Name):
			continue
		case entry.Dir:
			s.Subdirs = append(s.Subdirs, entry.Name)
		default:
			s.Files = append(s.Files, entry)
		}
		s.version = append(s.version, entry)
	}
	return s, ignore(err, fs.ErrNotExist)
}

func byName(a, b File) int { return strings.Compare(a.Name, b.Name) }

func sameFiles(files []File, entries []hdfsio.Entry) bool {
	return slices.EqualFunc(slices.SortedFunc(slices.Values(files), byName), entries, func(f File, e hdfsio.Entry) bool {
		return f.Name == e.Name && f.Size == e.Size
	})
}

func sameVersion(a, b State) bool {
	return a.Unfinished == b.Unfinished && slices.EqualFunc(a.version, b.version, func(a, b hdfsio.Entry) bool {
		return a.Name == b.Name && a.ID == b.ID && a.Size == b.Size
	})
}
