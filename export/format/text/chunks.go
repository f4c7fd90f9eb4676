package text

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"ch2hive/hiveddl"
)

const (
	// chunkBytes of text are read at a time.
	chunkBytes = 1 << 20
	// maxLineBytes bounds the memory that a file without line ends can take.
	maxLineBytes = 32 << 20
)

// Chunks cuts a file's text into runs of whole rows, which several Parsers can take at once.
// It leaves out what Hive skips: a byte order mark, the header and the footer.
type Chunks struct {
	text           io.Reader
	header, footer int
	// rest is what was read beyond the last chunk.
	rest          []byte
	begun, ended  bool
	followsReturn bool
}

// NewChunks reads the text that Decompress gives.
func NewChunks(text io.Reader, layout hiveddl.Layout) *Chunks {
	return &Chunks{text: text, header: layout.Header, footer: layout.Footer}
}

// Next returns one or more lines, each ending in a line feed, in buffer's memory. After the last it returns io.EOF.
func (c *Chunks) Next(buffer []byte) (_ []byte, err error) {
	buffer = append(buffer[:0], c.rest...)
	for !c.ended {
		if len(buffer) > maxLineBytes {
			return nil, fmt.Errorf("%w: it has a line of over %d MiB", ErrIrregular, maxLineBytes>>20)
		}
		if buffer, err = c.fill(buffer); err != nil {
			return nil, err
		}
		for ; c.header > 0 && bytes.IndexByte(buffer, '\n') >= 0; c.header-- {
			buffer = slices.Delete(buffer, 0, bytes.IndexByte(buffer, '\n')+1)
		}
		// The last lines wait, since they may turn out to be the footer.
		end := bytes.LastIndexByte(buffer, '\n')
		for held := 0; held < c.footer && end >= 0; held++ {
			end = bytes.LastIndexByte(buffer[:end], '\n')
		}
		if end >= 0 {
			c.rest = append(c.rest[:0], buffer[end+1:]...)
			return buffer[:end+1], nil
		}
	}
	return nil, io.EOF
}

// fill appends more text, and ends the last line if the file does not.
func (c *Chunks) fill(buffer []byte) ([]byte, error) {
	start := len(buffer)
	buffer = slices.Grow(buffer, chunkBytes+1)
	// io.ReadFull would report the text's end just as a decompressor reports a truncated file.
	for len(buffer) < start+chunkBytes && !c.ended {
		n, err := c.text.Read(buffer[len(buffer) : start+chunkBytes])
		if c.ended = errors.Is(err, io.EOF); err != nil && !c.ended {
			return nil, err
		}
		buffer = buffer[:len(buffer)+n]
	}
	if !c.begun && bytes.HasPrefix(buffer, byteOrderMark) {
		buffer = slices.Delete(buffer, 0, len(byteOrderMark))
	}
	c.begun = true
	buffer = buffer[:start+c.unifyLineEnds(buffer[start:])]
	if c.ended && len(buffer) > 0 && buffer[len(buffer)-1] != '\n' {
		buffer = append(buffer, '\n')
	}
	return buffer, nil
}

// unifyLineEnds turns CRLF and a lone CR into LF, in place, and returns the new length.
func (c *Chunks) unifyLineEnds(text []byte) (length int) {
	for rest := text; len(rest) > 0; {
		if c.followsReturn && rest[0] == '\n' {
			rest = rest[1:]
		}
		var line []byte
		line, rest, c.followsReturn = bytes.Cut(rest, []byte("\r"))
		if length += copy(text[length:], line); c.followsReturn {
			text[length] = '\n'
			length++
		}
	}
	return length
}
