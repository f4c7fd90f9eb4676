package publish

import (
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"path"

	"ch2hive/hiveddl"
)

// ErrSwapping means that a partition's files changed, or were changing, while they were read. It is worth a retry.
var ErrSwapping error = swappingError{}

type swappingError struct{}

func (swappingError) Passing() bool { return true }
func (swappingError) Error() string {
	return "its files are being replaced; if no run is at work, any ch2hive sync on the table finishes that"
}

// Snapshot is Inspect for a reader: it fails with ErrSwapping unless the files are one whole version.
// Call Confirm after reading them.
func (t *Table) Snapshot(ctx context.Context, spec hiveddl.Spec, registered *hiveddl.Partition) (State, error) {
	s, err := t.Inspect(ctx, spec, registered)
	if err == nil && s.Unfinished {
		return State{}, fmt.Errorf("%s: %w", t.title(spec), ErrSwapping)
	}
	return s, err
}

// Confirm fails with ErrSwapping if the partition's files are no longer those of s.
func (t *Table) Confirm(ctx context.Context, s State) error {
	now, err := t.listDir(ctx, s.Dir)
	if err == nil && !sameVersion(s, now) {
		return fmt.Errorf("%s: %w", t.title(s.Spec), ErrSwapping)
	}
	return err
}

// Checksum reads a file of dir and describes it as a manifest does.
func (t *Table) Checksum(ctx context.Context, dir, name string) (File, error) {
	size, crc, err := t.sum(ctx, path.Join(dir, name))
	return File{name, size, hex32(crc)}, err
}

func (t *Table) sum(ctx context.Context, name string) (size int64, crc uint32, err error) {
	file, err := t.fs.Open(ctx, name)
	if err != nil {
		return 0, 0, err
	}
	defer func() { _ = file.Close() }()
	hash := crc32.New(castagnoli)
	size, err = io.Copy(hash, file)
	return size, hash.Sum32(), err
}
