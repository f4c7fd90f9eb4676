package columnar

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ch2hive/export/batch"
)

func TestTextBoundsHoldInUTF8AndUTF16(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	pieces := []string{"", "\x00", "a", "z", "\x7f", "雷", "\ud7ff", "\ue000", "，", "😀", strings.Repeat("m", 62)}
	inUTF16 := func(a, b []byte) int {
		return slices.Compare(utf16.Encode(bytes.Runes(a)), utf16.Encode(bytes.Runes(b)))
	}
	bounded := 0
	for range 5000 {
		var all TextBounds
		var values [][]byte
		for range 1 + r.IntN(3) {
			var part TextBounds
			for range r.IntN(4) {
				v := []byte(pieces[r.IntN(len(pieces))] + pieces[r.IntN(len(pieces))] + pieces[r.IntN(len(pieces))])
				part.Add(v, []batch.Span{{End: uint32(len(v))}})
				values = append(values, v)
			}
			all.Merge(part)
		}
		low, high, ok := all.Range()
		if !ok {
			continue
		}
		bounded++
		require.NotEmpty(t, values)
		require.True(t, utf8.Valid(low) && utf8.Valid(high) && max(len(low), len(high)) <= maxBound+utf8.UTFMax)
		for _, v := range values {
			for _, compare := range []func(a, b []byte) int{bytes.Compare, inUTF16} {
				require.True(t, compare(low, v) <= 0 && compare(v, high) <= 0, "%q is outside %q to %q", v, low, high)
			}
		}
	}
	assert.Greater(t, bounded, 1000)
}

func TestFloatBounds(t *testing.T) {
	var b FloatBounds
	_, _, ok := b.Range()
	assert.False(t, ok)

	for _, zero := range []float64{0, math.Copysign(0, -1)} {
		b = FloatBounds{}
		b.Add([]float64{zero})
		low, high, ok := b.Range()
		assert.True(t, ok && math.Signbit(low) && !math.Signbit(high))
	}

	for _, values := range [][]float64{{math.NaN(), 1}, {1, math.NaN(), 2}} {
		var part, all FloatBounds
		part.Add(values)
		all.Merge(part)
		all.Add([]float64{5})
		_, _, ok = all.Range()
		assert.False(t, ok)
	}
}

func TestIntBoundsSpan128Bits(t *testing.T) {
	var b IntBounds
	b.Add([]int64{math.MinInt64, math.MaxInt64})
	b.AddWide(Wide{High: 0, Low: 1 << 63})
	b.AddWide(Wide{High: -1, Low: 1})
	assert.Equal(t, "-18446744073709551615", b.Min.Big().String())
	assert.Equal(t, "9223372036854775808", b.Max.Big().String())
}
