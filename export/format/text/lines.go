package text

import (
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"path"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"

	"ch2hive/hiveddl"
)

// ErrCodec is for a file in a codec that only Hadoop reads.
var ErrCodec = errors.New("only Hive reads this codec")

// Decompress returns a file's text. Like Hadoop, it chooses the codec by the file's name.
func Decompress(name string, file io.Reader) (io.Reader, error) {
	switch extension := path.Ext(name); extension {
	case ".gz":
		return gzip.NewReader(file)
	case ".deflate":
		return zlib.NewReader(file)
	case ".bz2":
		return bzip2.NewReader(file), nil
	case ".snappy", ".lz4", ".zst", ".lzo", ".lzo_deflate":
		return nil, fmt.Errorf("%w: %s", ErrCodec, extension)
	}
	return file, nil
}

// CountRows returns how many rows Hive reads from one file, whoever wrote it.
func CountRows(name string, file io.Reader, layout hiveddl.Layout) (int64, error) {
	text, err := Decompress(name, file)
	if err != nil {
		return 0, err
	}
	counter := lineCounter{last: '\n'}
	if _, err := io.Copy(&counter, text); err != nil {
		return 0, err
	}
	if counter.last != '\n' && counter.last != '\r' {
		counter.lines++
	}
	return max(0, counter.lines-int64(layout.Header+layout.Footer)), nil
}

// lineCounter counts line ends as Hadoop does: LF, CRLF and a lone CR.
type lineCounter struct {
	lines int64
	last  byte
}

func (c *lineCounter) Write(p []byte) (int, error) {
	if len(p) == 0 {
		return 0, nil
	}
	c.lines += int64(bytes.Count(p, []byte("\n")) + bytes.Count(p, []byte("\r")) - bytes.Count(p, []byte("\r\n")))
	if c.last == '\r' && p[0] == '\n' {
		c.lines--
	}
	c.last = p[len(p)-1]
	return len(p), nil
}
