package hdfsio

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"sync"

	"github.com/colinmarc/hdfs/v2"

	"ch2hive/hdfsio/internal/wire"
)

// maxIdle bounds the spare sessions, each of which calls the NameNode once a second.
const maxIdle = 8

// waitsPerCall bounds a whole call, in idle time-outs. It is for what the link does not carry, such as the KMS.
const waitsPerCall = 5

// pool keeps the sessions of one nameservice. A session that has met a fault is never used again:
// the library would shun its NameNode for five seconds, and a new session tries at once.
type pool struct {
	settings  settings
	addresses []string

	mu     sync.Mutex
	idle   []*session
	first  int // the NameNode most likely to be active
	closed bool
}

// do runs call on a session of its own.
func (p *pool) do(ctx context.Context, op, path string, call func(*session) error) error {
	s, err := p.hold(ctx, call)
	if err != nil {
		return &fs.PathError{Op: op, Path: path, Err: err}
	}
	p.release(s, nil)
	return nil
}

// hold runs call on a session of its own, and if that succeeds leaves the session for the caller to release.
// After an error call may still be running, so its results must not be read.
func (p *pool) hold(ctx context.Context, call func(*session) error) (*session, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, waitsPerCall*p.settings.idle,
		&UnavailableError{errors.New("HDFS did not finish the call in time")})
	defer cancel()
	s, err := p.take(ctx)
	if err != nil {
		return nil, err
	}
	done := make(chan error, 1)
	go func() { done <- p.run(s, call) }()
	select {
	case err := <-done:
		if err != nil {
			p.release(s, err)
			return nil, err
		}
		return s, nil
	case <-ctx.Done():
		s.link.Cut()
		go func() { <-done; s.close() }()
		return nil, context.Cause(ctx)
	}
}

func (p *pool) run(s *session, call func(*session) error) error {
	if s.client == nil {
		p.mu.Lock()
		addresses := slices.Concat(p.addresses[p.first:], p.addresses[:p.first])
		p.mu.Unlock()
		if err := s.connect(p.settings, addresses); err != nil {
			return err
		}
	}
	if err := call(s); err != nil {
		return s.explain(err)
	}
	return nil
}

// take returns a spare session, or a new one that has yet to connect.
func (p *pool) take(ctx context.Context) (*session, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil, fs.ErrClosed
	}
	for len(p.idle) > 0 {
		s := p.idle[len(p.idle)-1]
		p.idle = p.idle[:len(p.idle)-1]
		if _, connected := s.link.NameNode(); connected {
			return s, nil
		}
		s.close()
	}
	return &session{link: wire.NewLink(p.settings.dial, p.settings.idle)}, nil
}

// release takes a session back, with the outcome of its work.
func (p *pool) release(s *session, outcome error) {
	address, connected := s.link.NameNode()
	index := slices.Index(p.addresses, address)

	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case errors.As(outcome, new(*UnavailableError)) && !hdfs.IsErrWritePipelineFailed(outcome):
		// The spare sessions lead to the same NameNode. If it hangs or only observes, the library would not move on.
		p.first = (index + 1) % len(p.addresses)
		p.closeIdle()
	case connected && !errors.As(outcome, new(*ConfigError)) && !p.closed && len(p.idle) < maxIdle:
		p.first = index
		p.idle = append(p.idle, s)
		return
	}
	s.close()
}

func (p *pool) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	p.closeIdle()
}

func (p *pool) closeIdle() {
	for _, s := range p.idle {
		s.close()
	}
	p.idle = nil
}
