// Package lock gives one process at a time a working directory on HDFS.
//
// A lock is a directory with one entry, the holder's own directory. A takeover renames that entry. A holder that only
// ever changes things by renames into or out of its directory is therefore fenced, however long it was paused.
package lock

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"time"

	"ch2hive/hdfsio"
)

const (
	heartbeat = time.Second
	// expiry is how long a waiter must see no heartbeat, by its own clock, before it takes over.
	expiry = 30 * time.Second
)

// ErrLost means that another process has taken the lock over.
var ErrLost = errors.New("another run has taken over the lock")

// Lock is a held lock. End it with Release or Abandon.
type Lock struct {
	Holder Holder
	// Previous is the holder that it was taken from, whose files are still in Dir, or nil.
	Previous *Holder

	fs       hdfsio.FS
	path     string
	stopBeat func()
}

// Dir is the holder's directory. Nothing may create it again, as a recursive mkdir would.
func (l *Lock) Dir() string { return path.Join(l.path, l.Holder.name()) }

// Check returns ErrLost after a takeover.
func (l *Lock) Check(ctx context.Context) error {
	_, err := l.fs.Stat(ctx, l.Dir())
	if errors.Is(err, fs.ErrNotExist) {
		return ErrLost
	}
	return err
}

// Release deletes Dir and frees the lock. After a takeover it changes nothing.
func (l *Lock) Release(ctx context.Context) error {
	l.stopBeat()
	if err := l.fs.RemoveAll(ctx, l.Dir()); err != nil {
		return err
	}
	return removeIfFree(ctx, l.fs, l.path)
}

// Abandon keeps Dir's contents for the next holder, who need not wait.
func (l *Lock) Abandon(ctx context.Context) error {
	l.stopBeat()
	if err := l.fs.Rename(ctx, l.Dir(), l.Dir()+abandonedSuffix); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func removeIfFree(ctx context.Context, fsys hdfsio.FS, lockPath string) error {
	err := fsys.Remove(ctx, lockPath)
	if errors.Is(err, fs.ErrExist) || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// startBeat outlives ctx, since a cancelled run still has to finish a swap and clean up.
func (l *Lock) startBeat(ctx context.Context) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	l.stopBeat = cancel
	go func() {
		ticker := time.NewTicker(heartbeat)
		defer ticker.Stop()
		for {
			select {
			case <-ctx.Done():
				return
			case now := <-ticker.C:
				if errors.Is(l.fs.SetModTime(ctx, l.Dir(), now), fs.ErrNotExist) {
					return
				}
			}
		}
	}()
}
