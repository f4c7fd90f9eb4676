package swap

import (
	"context"
	"encoding/json"
	"path"

	"ch2hive/hdfsio"
	"ch2hive/hdfsio/retry"
)

// GuardName is the file that makes readers fail during a swap. It sorts first, so that a listing in pages cannot
// miss it, and its suffix makes text readers try to unzip it.
const GuardName = "!ch2hive-is-replacing-these-files--if-this-stays-run-ch2hive-sync-again.gz"

// The guard is never empty, since some Parquet and ORC readers skip empty files.
const guardText = `ch2hive is replacing the files in this directory. This file is not gzip, on purpose:
it makes queries fail instead of answering from a part of the data.
If it stays, the run was killed. Any ch2hive sync on this table finishes the work. Do not delete it.
`

// The guard's name in the working directory tells whether the swap is still to come or over.
const (
	guardBefore = "guard"
	guardAfter  = "guard.done"
)

// Plan describes a swap. All paths but Target are relative to the working directory.
type Plan struct {
	Target string
	// Old is the entries to take out of Target, in name order. It must include every visible one but a guard.
	Old []hdfsio.Entry
	// Staged is an existing directory, all of whose entries go into Target.
	Staged string
	// Gather is further entries to put there, under the names in To. Undo puts them back.
	Gather []Move
	// Retired is the directory to create for the old entries.
	Retired string
	// Note is what the caller needs to complete its own part after a crash. It is stored as JSON.
	Note any
}

// Prepare writes the journal and changes nothing outside the working directory.
// From then on the swap must be finished or undone before that directory is cleared.
func (w Workspace) Prepare(ctx context.Context, p Plan) (*Swap, error) {
	note, err := json.Marshal(p.Note)
	if err != nil {
		return nil, err
	}
	s := &Swap{w, journal{
		Version: journalVersion, Target: w.relative(p.Target), Staged: p.Staged, Retired: p.Retired,
		Gather: p.Gather, Old: itemsOf(p.Old), Note: note,
	}}
	if err := s.noteNew(ctx); err != nil {
		return nil, err
	}
	missing, err := w.missingDirs(ctx, p.Target)
	if err != nil {
		return nil, err
	}
	if len(missing) > 0 {
		err = s.nest(ctx, missing)
	} else {
		err = retry.WriteFile(ctx, w.FS, w.at(guardBefore), []byte(guardText))
	}
	if err != nil {
		return nil, err
	}
	return s, s.save(ctx)
}

func (s *Swap) noteNew(ctx context.Context) error {
	staged, err := s.FS.List(ctx, s.at(s.journal.Staged))
	if err != nil {
		return err
	}
	s.journal.New = itemsOf(staged)
	for _, move := range s.journal.Gather {
		entry, err := s.FS.Stat(ctx, s.at(move.From))
		if err != nil {
			return err
		}
		s.journal.New = append(s.journal.New, item{move.To, entry.ID})
	}
	return nil
}

// missingDirs returns the names at the end of dir's path that do not exist.
func (w Workspace) missingDirs(ctx context.Context, dir string) ([]string, error) {
	if found, err := w.exists(ctx, dir); err != nil || found || dir == "/" {
		return nil, err
	}
	above, err := w.missingDirs(ctx, path.Dir(dir))
	return append(above, path.Base(dir)), err
}

// nest gives the staged directory the parents that the target lacks, so that one rename can bring them all.
func (s *Swap) nest(ctx context.Context, missing []string) error {
	nested := path.Join("tree", path.Join(missing...))
	if err := retry.MkdirBelow(ctx, s.FS, s.Dir, s.at(path.Dir(nested))); err != nil {
		return err
	}
	staged := s.journal.Staged
	s.journal.Staged, s.journal.Missing = nested, len(missing)
	return s.FS.Rename(ctx, s.at(staged), s.at(nested))
}
