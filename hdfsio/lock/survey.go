package lock

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"strings"
	"time"
)

// Sighting is a held lock as someone else sees it.
type Sighting struct {
	Name   string
	Holder Holder
	// Dir is the holder's directory.
	Dir  string
	beat time.Time
}

// Suspect reports, without waiting, whether the holder looks dead. It compares two hosts' clocks,
// so it is only a reason to call TakeOver, which makes sure.
func (s Sighting) Suspect() bool { return s.Holder.gone() || time.Since(s.beat) > expiry }

// Survey returns the held locks, and clears what processes left that died while taking or releasing one.
func (s Set) Survey(ctx context.Context) ([]Sighting, error) {
	entries, err := s.FS.List(ctx, s.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var all []Sighting
	for _, entry := range entries {
		entryPath := path.Join(s.Dir, entry.Name)
		if claimant, isClaim := strings.CutPrefix(entry.Name, claimPrefix); isClaim {
			// A live claimant that loses its claim makes another.
			if (Sighting{Holder: parseHolder(claimant), beat: entry.ModTime}).Suspect() {
				_ = s.FS.RemoveAll(ctx, entryPath) // blocks nobody if it stays
			}
			continue
		}
		seen, held, err := s.look(ctx, entry.Name)
		switch {
		case err != nil:
			return nil, err
		case held:
			all = append(all, seen)
		default:
			_ = removeIfFree(ctx, s.FS, entryPath) // likewise
		}
	}
	return all, nil
}

// TakeOver is Acquire for one holder only. It returns nil, and no error, if that one is alive or has let go.
func (s Set) TakeOver(ctx context.Context, seen Sighting) (*Lock, error) {
	l := s.newLock(seen.Name)
	err := s.takeOver(ctx, l, seen)
	if _, alive := errors.AsType[*HeldError](err); alive || errors.Is(err, errRaced) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	l.startBeat(ctx)
	return l, nil
}

func (s Set) look(ctx context.Context, name string) (seen Sighting, held bool, err error) {
	entries, err := s.FS.List(ctx, path.Join(s.Dir, name))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Sighting{}, false, err
	}
	for _, entry := range entries {
		if entry.Dir {
			return Sighting{name, parseHolder(entry.Name), path.Join(s.Dir, name, entry.Name), entry.ModTime}, true, nil
		}
	}
	return Sighting{}, false, nil
}
