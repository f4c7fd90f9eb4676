// Package format is what the data path needs from a file format. Each format is a package below it.
package format

import (
	"io"

	"ch2hive/export/batch"
)

// Format writes files for one table layout. It takes batches that are already in the table's types.
type Format interface {
	// Extension ends each file's name, as in ".csv.gz".
	Extension() string
	// Create starts a file. The File makes one call to w at a time, and does not close it.
	Create(w io.Writer) (File, error)
}

// File is one output file, which many goroutines fill at once. The order of its rows is not defined.
type File interface {
	// NewWriter returns a Writer for one goroutine. So many Writers, of this file and others, share one budget of memory.
	NewWriter(writers int) Writer
	// Close ends the file, after every Writer is closed. A file with no rows is valid.
	Close() error
}

// Writer encodes and compresses on its caller's goroutine, in bounded memory,
// and appends each finished piece (a deflate segment, a row group, a stripe) to its File.
type Writer interface {
	// Write adds the rows and keeps no reference to them. A value that the format cannot hold is a *batch.ValueError.
	Write(b *batch.Batch) error
	// Close appends what is still buffered.
	Close() error
}
