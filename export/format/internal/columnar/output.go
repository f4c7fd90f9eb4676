// Package columnar is what Parquet and ORC share: cutting batches into groups of rows within a memory budget,
// appending the groups to one file, dictionaries, compression and the bounds behind statistics.
package columnar

import (
	"bufio"
	"io"
	"sync"
)

// Output is a file to which many goroutines append whole groups. Its first error sticks.
type Output struct {
	mu     sync.Mutex
	w      *bufio.Writer
	offset int64
}

// NewOutput starts a file with the format's magic bytes.
func NewOutput(w io.Writer, magic string) (*Output, error) {
	o := &Output{w: bufio.NewWriterSize(w, 256<<10), offset: int64(len(magic))}
	_, err := o.w.WriteString(magic)
	return o, err
}

// Append writes the pieces with nothing between them. First it tells placed where they start,
// under the file's lock, so that placed may note the group for the footer.
func (o *Output) Append(pieces [][]byte, placed func(offset int64)) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	placed(o.offset)
	for _, p := range pieces {
		if _, err := o.w.Write(p); err != nil {
			return err
		}
		o.offset += int64(len(p))
	}
	return o.w.Flush()
}

// Len returns the number of bytes so far. No Append may be under way.
func (o *Output) Len() int64 { return o.offset }

// Finish writes the end of the file.
func (o *Output) Finish(pieces ...[]byte) error { return o.Append(pieces, func(int64) {}) }
