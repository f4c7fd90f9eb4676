// Package hdfsio reads and changes files on HDFS. It knows nothing of tables.
package hdfsio

import (
	"context"
	"io"
	"time"
)

// FS is one HDFS nameservice. Paths are absolute and have no scheme. It is safe for concurrent use.
//
// Errors match fs.ErrNotExist, fs.ErrExist and fs.ErrPermission where they apply.
// The context given to Open or Create governs the file until it is closed, which it must be even after an error.
// After an *UnavailableError the call may or may not have taken effect.
type FS interface {
	Stat(ctx context.Context, path string) (Entry, error)
	// List returns a directory's entries in name order.
	List(ctx context.Context, dir string) ([]Entry, error)
	Open(ctx context.Context, path string) (Reader, error)
	// Create starts a new file in an existing directory, and fails if the name is taken.
	// The first error sticks, and Close returns nil only once HDFS holds every byte written.
	Create(ctx context.Context, path string) (io.WriteCloser, error)
	// Mkdir makes one directory in an existing one, or fails with fs.ErrExist. It is not exclusive, so it is no lock.
	Mkdir(ctx context.Context, path string) error
	// Rename is atomic. The new name's parent must exist. It replaces a file with a file and an empty directory
	// with a directory, and fails with fs.ErrExist on anything else that is in the way.
	Rename(ctx context.Context, from, to string) error
	// Remove deletes a file or an empty directory. A directory that is not empty gives fs.ErrExist.
	Remove(ctx context.Context, path string) error
	// RemoveAll deletes a tree, bypassing the trash. A missing path is no error.
	RemoveAll(ctx context.Context, path string) error
	// SetModTime sets the modification time of a file or a directory, to the millisecond.
	SetModTime(ctx context.Context, path string, t time.Time) error
}

// Entry describes a file or a directory.
type Entry struct {
	Name    string
	Dir     bool
	Size    int64
	ModTime time.Time
	// ID is the inode's number, which stays the same through renames.
	ID           uint64
	ErasureCoded bool
}

// Reader is an open file, for one goroutine at a time.
type Reader interface {
	io.ReadCloser
	io.ReaderAt
}

// UnavailableError is a fault that may pass: a lost connection or reply, a time-out, a failover, a dead DataNode.
type UnavailableError struct{ Err error }

func (e *UnavailableError) Error() string { return e.Err.Error() }
func (e *UnavailableError) Unwrap() error { return e.Err }

// Passing marks the error as worth a retry.
func (e *UnavailableError) Passing() bool { return true }
