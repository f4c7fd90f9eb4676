package columnar

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"ch2hive/export/batch"
)

// numbering is what a dictionary must do.
type numbering[T comparable] map[T]int32

func (n numbering[T]) id(value T) int32 {
	if _, known := n[value]; !known {
		n[value] = int32(len(n))
	}
	return n[value]
}

func TestDictionaryTellsApartStringsThatStartAlike(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"", "\x00", "\x00\x00", "a", "\xff", "1234567", "12345678", strings.Repeat("x", 15)}
	var d Dictionary
	model := numbering[string]{}
	for range 300 {
		var c batch.Column
		var want []int32
		for range r.IntN(100) {
			start := len(c.Data)
			for range r.IntN(5) {
				c.Data = append(c.Data, pieces[r.IntN(len(pieces))]...)
			}
			c.Spans = append(c.Spans, batch.Span{Start: uint32(start), End: uint32(len(c.Data))})
			want = append(want, model.id(string(c.Data[start:])))
		}
		got, length := d.AppendIDs(nil, c.Data, c.Spans)
		require.Equal(t, want, got)
		require.Equal(t, len(c.Data), length)
	}
	for value, id := range model {
		require.Equal(t, value, string(d.Values.Bytes(int(id))))
	}
}

func TestWordDictionaryNumbersInOrderOfArrival(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	var d WordDictionary
	var want, got []int32
	model := numbering[int64]{}
	for range 100 {
		words := make([]int64, r.IntN(1000))
		for i := range words {
			words[i] = (r.Int64N(400) - 200) << r.IntN(64)
			want = append(want, model.id(words[i]))
		}
		got = d.AppendIDs(got, words)
	}
	require.Equal(t, want, got)
	require.Len(t, d.Values, len(model))
	for word, id := range model {
		require.Equal(t, word, d.Values[id])
	}
}
