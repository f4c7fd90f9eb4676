package lock

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"time"

	"ch2hive/hdfsio"
	"ch2hive/hdfsio/retry"
)

const (
	poll        = 200 * time.Millisecond
	claimPrefix = ".claim-"
	// maxRaces bounds how often the lock may change hands under one Acquire.
	maxRaces = 20
)

// errRaced means that the lock changed between looking and acting.
var errRaced = errors.New("it keeps changing hands")

// Set is the locks kept in one directory.
type Set struct {
	FS  hdfsio.FS
	Dir string
	// Process is who takes them.
	Process Process
}

// Acquire takes the named lock, creating the set's directory if need be. It takes over at once from a process known
// to be dead, and otherwise watches the holder: it returns a *HeldError at the first heartbeat, and takes over
// after 30 s without one.
func (s Set) Acquire(ctx context.Context, name string) (*Lock, error) {
	l := s.newLock(name)
	for range maxRaces {
		seen, held, err := s.look(ctx, name)
		switch {
		case err != nil:
		case held:
			err = s.takeOver(ctx, l, seen)
		default:
			err = s.claim(ctx, l)
		}
		if err == nil {
			l.startBeat(ctx)
			return l, nil
		} else if !errors.Is(err, errRaced) {
			return nil, err
		}
	}
	return nil, fmt.Errorf("cannot take the lock %s: %w", l.path, errRaced)
}

func (s Set) newLock(name string) *Lock {
	return &Lock{Holder: newHolder(s.Process), fs: s.FS, path: path.Join(s.Dir, name)}
}

// claim renames a directory that already holds the holder's into place, which fails unless the lock is free.
func (s Set) claim(ctx context.Context, l *Lock) error {
	claim := path.Join(s.Dir, claimPrefix+l.Holder.name())
	err := retry.MkdirBelow(ctx, s.FS, "/", claim)
	if err == nil {
		err = s.FS.Mkdir(ctx, path.Join(claim, l.Holder.name()))
	}
	if err == nil {
		err = s.FS.Rename(ctx, claim, l.path)
	}
	if err == nil {
		return nil
	}
	cleanup, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	_ = s.FS.RemoveAll(cleanup, claim) // Survey clears what this cannot
	if errors.Is(err, fs.ErrExist) || errors.Is(err, fs.ErrNotExist) {
		return errRaced
	}
	return err
}

func (s Set) takeOver(ctx context.Context, l *Lock, seen Sighting) error {
	if err := s.awaitDeath(ctx, seen); err != nil {
		return err
	}
	err := s.FS.Rename(ctx, seen.Dir, l.Dir())
	if errors.Is(err, fs.ErrNotExist) {
		return errRaced
	} else if err == nil {
		l.Previous = &seen.Holder
	}
	return err
}

// awaitDeath counts polls, not time, so that a spell in which HDFS answered nobody does not count against the holder.
func (s Set) awaitDeath(ctx context.Context, seen Sighting) error {
	for range expiry / poll {
		if seen.Holder.gone() {
			return nil
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(poll):
		}
		now, err := s.FS.Stat(ctx, seen.Dir)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return errRaced
		case err != nil:
			return err
		case !now.ModTime.Equal(seen.beat):
			return &HeldError{seen.Holder}
		}
	}
	return nil
}
