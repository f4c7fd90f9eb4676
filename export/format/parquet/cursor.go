package parquet

import (
	"errors"
	"io"

	parquetgo "github.com/parquet-go/parquet-go"
)

var errShortColumn = errors.New("the Parquet file has fewer values than rows")

// cursor steps through the slots of one leaf column in a row group.
type cursor struct {
	leaf   int
	pages  parquetgo.Pages
	page   parquetgo.Page
	values parquetgo.ValueReader
	buffer [256]parquetgo.Value
	// buffer[at:end] has not been consumed.
	at, end int
}

func (c *cursor) open(chunk parquetgo.ColumnChunk) { c.pages = chunk.Pages() }

func (c *cursor) close() {
	parquetgo.Release(c.page)
	_ = c.pages.Close() // it only read
	c.page, c.values, c.at, c.end = nil, nil, 0, 0
}

// peek returns the next slot, which is valid until the peek after it is consumed.
func (c *cursor) peek() (*parquetgo.Value, error) {
	for c.at == c.end {
		if err := c.fill(); err != nil {
			return nil, err
		}
	}
	return &c.buffer[c.at], nil
}

func (c *cursor) consume() { c.at++ }

func (c *cursor) fill() (err error) {
	if c.values == nil {
		parquetgo.Release(c.page)
		if c.page, err = c.pages.ReadPage(); err == io.EOF {
			return errShortColumn
		} else if err != nil {
			return err
		}
		c.values = c.page.Values()
	}
	c.at = 0
	if c.end, err = c.values.ReadValues(c.buffer[:]); err == io.EOF {
		c.values, err = nil, nil
	}
	return err
}
