package orc

import (
	"bytes"
	"slices"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/require"
)

func TestCountRowsOfCodecsThatWeDoNotWrite(t *testing.T) {
	encoder, err := zstd.NewWriter(nil)
	require.NoError(t, err)
	block := encoder.EncodeAll(message{}.uint(footerRows, 42), nil)
	count := func(codec uint64) (int64, error) {
		post := message{}.uint(postFooterLength, uint64(3+len(block))).uint(postCodec, codec).bytes(8000, []byte(magic))
		file := slices.Concat([]byte(magic), []byte{byte(len(block) << 1), 0, 0}, block, post, []byte{byte(len(post))})
		return CountRows(bytes.NewReader(file), int64(len(file)))
	}

	n, err := count(codecZstd)
	require.NoError(t, err)
	require.EqualValues(t, 42, n)
	_, err = count(codecLZO)
	require.ErrorContains(t, err, "LZO")
}
