package parquet

import (
	meta "github.com/parquet-go/parquet-go/format"

	"ch2hive/export/batch"
)

// values encodes the values of one chunk, by dictionary until told to judge it.
type values interface {
	// add appends the rows, of which none is NULL, to the page.
	add(p *pending, c *batch.Column, rows []int32)
	// keepDictionary judges the dictionary by the first page. If it does not pay, the page and all later ones become PLAIN.
	keepDictionary(first *pending) bool
	distinct() int
	dictionaryPage() []byte
	// bounds returns the least and greatest value, where every reader can trust them.
	bounds() meta.Statistics
	// size returns the dictionary's bytes of memory.
	size() int
}

// maxNarrowDigits is the most digits that always fit in an int64.
const maxNarrowDigits = 18

func newValues(t batch.Type, s *scratch) values {
	if t.Kind == batch.String || t.Kind == batch.Binary || t.Kind == batch.Timestamp ||
		t.Kind == batch.Decimal && t.Precision > maxNarrowDigits {
		return newByteValues(t, s)
	}
	return newWordValues(t, s)
}
