package columnar

import (
	"bytes"
	"io"

	"github.com/klauspost/compress/s2"
)

// DeflateLevel is the level of zlib and gzip: the fastest that keeps files near the size that other writers reach.
const DeflateLevel = 2

// Compressor compresses one block at a time, for one goroutine. Its result lasts until its next call.
type Compressor func(block []byte) ([]byte, error)

// Snappy returns a Compressor of raw Snappy blocks.
func Snappy() Compressor {
	var out []byte
	return func(block []byte) ([]byte, error) {
		out = s2.EncodeSnappy(out[:cap(out)], block)
		return out, nil
	}
}

// Streaming returns a Compressor that makes each block a whole stream of w's kind.
func Streaming(w interface {
	io.WriteCloser
	Reset(io.Writer)
},
) Compressor {
	var out bytes.Buffer
	return func(block []byte) ([]byte, error) {
		out.Reset()
		w.Reset(&out)
		if _, err := w.Write(block); err != nil {
			return nil, err
		}
		err := w.Close()
		return out.Bytes(), err
	}
}
