package clickhouse

import (
	"context"
	"errors"
	"fmt"
	"math/bits"
	"strconv"
	"sync"

	"golang.org/x/sync/errgroup"

	"ch2hive/export/clickhouse/chconn"
	"ch2hive/export/clickhouse/chtype"
	"ch2hive/export/clickhouse/native"
	"ch2hive/export/fault"
)

const (
	// A block of about this many cells stays in the processor's cache once unpacked.
	cellsPerBlock              = 200_000
	minBlockRows, maxBlockRows = 4096, 16384
	// A block over largeBlockBytes makes later reads ask for shrinkFactor times fewer rows in each.
	largeBlockBytes = 64 << 20
	shrinkFactor    = 256
)

// Block is a run of rows. Unpack it on any goroutine, and Release it once done with the batch.
type Block = native.Block

// Read passes all rows to sink, one call at a time and in no order, and returns their summary.
// The sink owns each block, even if it fails. Read waits while that many blocks are not released.
// An error that is Passing may come after some rows: the caller drops them and reads again.
func (c *Client) Read(ctx context.Context, s Selection, blocks int, sink func(*Block) error) (Summary, error) {
	shards, err := c.route(ctx, s)
	if err != nil {
		return Summary{}, err
	}
	// Neither HTTP nor a list of shards proves by itself that no rows are missing.
	unproven := len(shards) > 0 || !c.MarksEnd()
	var before int64
	if unproven {
		if before, err = c.Count(ctx, s); err != nil {
			return Summary{}, err
		}
	}
	r := &reading{client: c, selection: s, pool: native.NewPool(blocks + max(len(shards)-1, 0)), sink: sink}
	if err := r.all(ctx, shards); err != nil {
		return Summary{}, err
	}
	if unproven && r.total.Rows < before {
		// A merge or a TTL may have taken rows meanwhile.
		after, err := c.Count(ctx, s)
		if err != nil {
			return Summary{}, err
		}
		if r.total.Rows < after {
			return Summary{}, chconn.Interrupted(fmt.Errorf("ClickHouse counts %d rows, but its reply ended after %d", after, r.total.Rows))
		}
	}
	return r.total, nil
}

// reading is one call of Read.
type reading struct {
	client    *Client
	selection Selection
	pool      native.Pool

	mu    sync.Mutex
	sink  func(*Block) error
	total Summary
}

func (r *reading) all(ctx context.Context, shards []route) error {
	if len(shards) == 0 {
		return r.untilRows(ctx, func() (bool, error) { return r.stream(ctx, r.client.Conn, r.selection.From()) })
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, shard := range shards {
		group.Go(func() error { return r.untilRows(ctx, func() (bool, error) { return r.shard(ctx, shard) }) })
	}
	return group.Wait()
}

// untilRows retries a read for as long as the sink has seen nothing of it.
func (r *reading) untilRows(ctx context.Context, read func() (delivered bool, err error)) error {
	var late error
	err := chconn.Retry(ctx, func() error {
		delivered, err := read()
		if delivered {
			late = err
			return nil
		}
		return err
	})
	if late != nil {
		return late
	}
	return err
}

// stream reads one query's result.
func (r *reading) stream(ctx context.Context, conn *chconn.Conn, from string) (delivered bool, err error) {
	s, shrinks := r.selection, r.client.shrinks.Load()
	// The entry server's version picks the hash, since it is that server which Summarize asks.
	request := s.Request("SELECT " + s.selectList() + ", " + s.rowHash(r.client.Version(), alias) + " AS ch2hive_hash " + from)
	rows := blockRows(len(s.Columns), shrinks)
	request.Hints["max_block_size"] = strconv.Itoa(rows)
	decoder := native.Decoder{Types: s.wireTypes(), Zones: r.client.zones()}
	if rows > 1 && conn.Accepts("max_block_size") {
		decoder.Limit = largeBlockBytes
	}
	err = conn.Stream(ctx, request, func(in native.Reader, header native.Header) error {
		block, err := r.pool.Get(ctx)
		if err != nil {
			return chconn.Abort(err)
		}
		if err := decoder.Decode(in, header, block); err != nil || block.Rows() == 0 {
			block.Release()
			return err
		}
		delivered = true
		return chconn.Abort(r.deliver(ctx, block))
	})
	switch {
	case !errors.Is(err, native.ErrTooLarge):
		return delivered, err
	case decoder.Limit == 0:
		return delivered, fault.Usage.Errorf("%w: over 1 GiB. Fix: lower max_block_size in the user's profile", err)
	}
	r.client.shrinks.CompareAndSwap(shrinks, shrinks+1)
	return delivered, chconn.Interrupted(fmt.Errorf("%w; the next read asks for smaller ones", err))
}

func (r *reading) deliver(ctx context.Context, block *Block) error {
	sum, size := Summary{int64(block.Rows()), block.TakeSum()}, block.Size()
	r.mu.Lock()
	r.total = r.total.Add(sum)
	err := r.sink(block)
	r.mu.Unlock()
	if err != nil {
		return err
	}
	return r.client.throttle(ctx, size)
}

func blockRows(columns int, shrinks int32) int {
	// A power of two cuts ClickHouse's granules evenly, which saves it up to a fifth of its work.
	rows := 1 << (bits.Len(uint(min(max(cellsPerBlock/columns, minBlockRows), maxBlockRows))) - 1)
	for range shrinks {
		rows = max(rows/shrinkFactor, 1)
	}
	return rows
}

// wireTypes lists the types of a read's result, which ends with the rows' hash.
func (s Selection) wireTypes() []chtype.Type {
	var types []chtype.Type
	for _, column := range s.Columns {
		types = append(types, column.wire)
	}
	return append(types, chtype.Type{Name: "UInt64", Base: "UInt64"})
}
