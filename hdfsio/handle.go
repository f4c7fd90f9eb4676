package hdfsio

import (
	"context"
	"io/fs"
)

// handle is an open file's hold on its session. The context that opened the file governs it until it is closed.
type handle struct {
	ctx     context.Context
	path    string
	pool    *pool
	session *session // nil once released
	unwatch func() bool
	err     error // the first error, which every later call repeats
}

func (p *pool) open(ctx context.Context, op, path string, call func(*session) error) (handle, error) {
	s, err := p.hold(ctx, call)
	if err != nil {
		return handle{}, &fs.PathError{Op: op, Path: path, Err: err}
	}
	return handle{ctx: ctx, path: path, pool: p, session: s, unwatch: context.AfterFunc(ctx, s.link.Cut)}, nil
}

// fail ends the handle. Its session goes too, and with it the lease on a file that was being written.
func (h *handle) fail(op string, err error) error {
	h.err = &fs.PathError{Op: op, Path: h.path, Err: h.session.failure(h.ctx, err)}
	h.session.link.Cut()
	h.release()
	return h.err
}

func (h *handle) release() {
	if !h.unwatch() {
		h.session.link.Cut() // it is about to be, and must not reach the pool first
	}
	h.pool.release(h.session, h.err)
	h.session = nil
}

// usable returns the error that stands in the way of a call, if any.
func (h *handle) usable(op string) error {
	if h.err == nil && h.session == nil {
		return &fs.PathError{Op: op, Path: h.path, Err: fs.ErrClosed}
	}
	return h.err
}
