// Package swap replaces the files of a directory so that a reader gets all the old ones, all the new ones or an error.
//
// Every step is a rename into or out of a working directory, which the caller keeps inside its lock. Steps are
// chosen by looking at where things are, so whoever inherits that directory can carry on from any point.
package swap

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"ch2hive/hdfsio"
	"ch2hive/hdfsio/retry"
)

const (
	journalVersion = 1
	journalName    = "journal.json"
)

// Workspace is where a swap is prepared.
type Workspace struct {
	FS hdfsio.FS
	// Dir is the working directory.
	Dir string
	// Root is a directory above Dir. A target below it is journalled by its relative path, so Root may be moved.
	Root string
}

// Move is a rename inside the working directory, by relative paths.
type Move struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// item is an entry of the target. Its inode tells it from another of the same name.
type item struct {
	Name string `json:"name"`
	ID   uint64 `json:"inode"`
}

type journal struct {
	Version int    `json:"version"`
	Target  string `json:"target"`
	// Staged holds the new entries, once Gather has been carried out.
	Staged string `json:"staged"`
	// Missing is how many directories at the end of the target's path did not exist. Staged ends in the same ones.
	Missing int             `json:"missing"`
	Gather  []Move          `json:"gather,omitempty"`
	Retired string          `json:"retired"`
	Old     []item          `json:"old"`
	New     []item          `json:"new"`
	Note    json.RawMessage `json:"note"`
}

// Swap is a journalled change of one directory.
type Swap struct {
	Workspace
	journal journal
}

// ErrUnreadable marks a journal that is damaged or too new.
var ErrUnreadable = errors.New("unreadable journal")

// Pending reports whether the working directory holds a journal.
func (w Workspace) Pending(ctx context.Context) (bool, error) {
	return w.exists(ctx, w.at(journalName))
}

// Load returns the swap whose journal is in the working directory, or nil, and decodes its note into note.
func (w Workspace) Load(ctx context.Context, note any) (*Swap, error) {
	data, err := retry.ReadFile(ctx, w.FS, w.at(journalName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	j, err := parseJournal(data, note)
	if err != nil {
		return nil, fmt.Errorf("%w %s: %w", ErrUnreadable, w.at(journalName), err)
	}
	return &Swap{w, j}, nil
}

func parseJournal(data []byte, note any) (journal, error) {
	var j journal
	err := json.Unmarshal(data, &j)
	switch {
	case j.Version > journalVersion:
		return j, fmt.Errorf("it has format %d and this program knows %d; run a newer one", j.Version, journalVersion)
	case err != nil:
		return j, err
	case j.Version < 1 || j.Target == "" || !fs.ValidPath(j.Staged) || !fs.ValidPath(j.Retired):
		return j, errors.New("its version or a path is missing")
	case j.Missing < 0 || j.Missing > strings.Count(j.Staged, "/"):
		return j, errors.New("its paths do not agree")
	}
	return j, json.Unmarshal(j.Note, note)
}

func (s *Swap) save(ctx context.Context) error {
	data, err := json.MarshalIndent(s.journal, "", " ")
	if err != nil {
		return err
	}
	draft := s.at(journalName + ".draft")
	if err := retry.WriteFile(ctx, s.FS, draft, data); err != nil {
		return err
	}
	return s.FS.Rename(ctx, draft, s.at(journalName))
}

// Target is the directory that the swap changes.
func (s *Swap) Target() string {
	if path.IsAbs(s.journal.Target) {
		return s.journal.Target
	}
	return path.Join(s.Root, s.journal.Target)
}

func (w Workspace) relative(target string) string {
	if target == w.Root {
		return "."
	}
	return strings.TrimPrefix(target, w.Root+"/")
}

func (w Workspace) at(names ...string) string { return path.Join(w.Dir, path.Join(names...)) }

func (w Workspace) exists(ctx context.Context, name string) (bool, error) {
	_, err := w.FS.Stat(ctx, name)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

// items lists a directory. A missing one is empty.
func (w Workspace) items(ctx context.Context, dir string) ([]item, error) {
	entries, err := w.FS.List(ctx, dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return itemsOf(entries), err
}

func itemsOf(entries []hdfsio.Entry) []item {
	items := make([]item, len(entries))
	for i, entry := range entries {
		items[i] = item{entry.Name, entry.ID}
	}
	return items
}
