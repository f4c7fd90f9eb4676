package chconn

import (
	"context"
	"io"
	"maps"
	"strings"
	"sync"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"

	"ch2hive/export/clickhouse/native"
)

// Insert is a statement that ends in FORMAT Native, and the blocks that follow it.
type Insert struct {
	SQL string
	// Settings beat the job's, and must be known to the server.
	Settings map[string]string
	Headings []native.Heading
	// Next gives a block that lasts until the next call, or nil after the last.
	Next func() *native.Encoded
}

// Insert runs the statement once. After an error, any number of its rows may have been stored.
func (c *Conn) Insert(ctx context.Context, insert *Insert) error {
	return c.use(ctx, func(s *server) error {
		q := query{id: s.nextID(), sql: insert.SQL, settings: maps.Clone(s.settings), insert: insert}
		maps.Copy(q.settings, insert.Settings)
		err := s.exchange(ctx, q, func(native.Reader, native.Header) error { return native.ErrCorrupt })
		if err != nil && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return s.blame(classify(err))
	})
}

// attach makes ch-go send the blocks, once the server has asked for them.
func (in *Insert) attach(request *ch.Query) {
	if in == nil {
		return
	}
	block := new(native.Encoded)
	request.Result, request.OnResult, request.Input = nil, nil, in.columns(block)
	request.OnInput = func(context.Context) error {
		next := in.Next()
		if next == nil {
			block.Rows = 0
			return io.EOF
		}
		*block = *next
		return nil
	}
}

// body returns what to post for a query, and a function that waits until an Insert's blocks are no longer in use.
func (q query) body() (body io.Reader, release func()) {
	if q.insert == nil {
		return strings.NewReader(q.sql), func() {}
	}
	reader, writer := io.Pipe()
	var sending sync.WaitGroup
	sending.Go(func() { writer.CloseWithError(q.insert.writeTo(writer)) })
	return io.MultiReader(strings.NewReader(q.sql+"\n"), reader), func() {
		_ = reader.Close()
		sending.Wait()
	}
}

func (in *Insert) writeTo(w io.Writer) error {
	var buffer proto.Buffer
	for block := in.Next(); block != nil; block = in.Next() {
		buffer.Reset()
		// FORMAT Native is revision 0 of the protocol's blocks.
		if err := (proto.Block{Columns: len(in.Headings), Rows: block.Rows}).EncodeRawBlock(&buffer, 0, in.columns(block)); err != nil {
			return err
		}
		if _, err := w.Write(buffer.Buf); err != nil {
			return err
		}
	}
	return nil
}

func (in *Insert) columns(block *native.Encoded) proto.Input {
	input := make(proto.Input, len(in.Headings))
	for i, heading := range in.Headings {
		input[i] = proto.InputColumn{Name: heading.Name, Data: encodedColumn{block, i, proto.ColumnType(heading.Type)}}
	}
	return input
}

// encodedColumn hands ch-go a column of our own encoding.
type encodedColumn struct {
	block *native.Encoded
	index int
	of    proto.ColumnType
}

func (c encodedColumn) Type() proto.ColumnType       { return c.of }
func (c encodedColumn) Rows() int                    { return c.block.Rows }
func (c encodedColumn) EncodeColumn(b *proto.Buffer) { b.PutRaw(c.block.Columns[c.index]) }
func (c encodedColumn) WriteColumn(w *proto.Writer)  { w.ChainWrite(c.block.Columns[c.index]) }
