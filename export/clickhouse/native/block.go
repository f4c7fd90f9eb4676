package native

import (
	"context"
	"encoding/binary"

	"ch2hive/export/batch"
)

// keptBytes is the largest buffer that a free block holds on to.
const keptBytes = 32 << 20

// Block is a run of rows as the server sent them.
type Block struct {
	rows    int
	layouts []layout
	columns []column
	// data holds the bytes of all columns, and spans the places of all strings within their own column's.
	data  []byte
	spans []batch.Span
	pool  Pool
}

// column places one column, or one part of it, in its block.
type column struct {
	rows  int
	nulls extent
	// values holds fixed-width values, strings, a list's offsets, or the keys to a dictionary.
	values extent
	spans  extent
	// elems holds the parts of a nested type, or a dictionary.
	elems []column
}

type extent struct{ start, end int }

func (b *Block) bytes(e extent) []byte { return b.data[e.start:e.end:e.end] }

// Rows returns the number of rows.
func (b *Block) Rows() int { return b.rows }

// Size returns the number of bytes that the rows took, uncompressed.
func (b *Block) Size() int { return len(b.data) }

// TakeSum removes the last column, a UInt64, and returns the sum of its values modulo 2^64.
func (b *Block) TakeSum() uint64 {
	last := len(b.layouts) - 1
	b.layouts = b.layouts[:last]
	var sum uint64
	for raw := b.bytes(b.columns[last].values); len(raw) >= 8; raw = raw[8:] {
		sum += binary.LittleEndian.Uint64(raw)
	}
	return sum
}

// Release hands a block back to its Pool. The strings of a batch that it was unpacked into go with it.
func (b *Block) Release() {
	if cap(b.data) > keptBytes {
		b.data, b.spans = nil, nil
	}
	b.pool <- b
}

// Pool is a free list that bounds the blocks in use.
type Pool chan *Block

// NewPool returns a pool of n blocks.
func NewPool(n int) Pool {
	pool := make(Pool, n)
	for range n {
		pool <- &Block{pool: pool}
	}
	return pool
}

// Get waits for a free block.
func (p Pool) Get(ctx context.Context) (*Block, error) {
	select {
	case b := <-p:
		return b, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}
