package hs2

import (
	"context"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	maxTries = 5
	// maxIdle is well below the time after which firewalls and load balancers silently drop a connection.
	maxIdle = time.Minute
)

// Pool runs statements on a few sessions, which it opens when they are first needed. It is safe for concurrent use.
//
// The settings that its methods take are "key=value", and hold for that statement alone.
// SET and USE would stay with a session for later callers, so they belong in WithSession.
type Pool struct {
	config Config
	slots  chan struct{} // a token for each session in use
	idle   chan *Session
}

// NewPool makes a pool, without connecting.
func NewPool(config Config) *Pool {
	config = config.withDefaults()
	return &Pool{config, make(chan struct{}, config.Sessions), make(chan *Session, config.Sessions)}
}

// Exec runs a statement at most once: after a lost connection, nobody knows whether it took effect.
func (p *Pool) Exec(ctx context.Context, sql string, settings ...string) error {
	return p.run(ctx, func(s *Session) (bool, error) { return false, s.Exec(ctx, sql, settings...) })
}

// ExecIdempotent runs a statement that is safe to repeat, and repeats it after a passing fault.
func (p *Pool) ExecIdempotent(ctx context.Context, sql string, settings ...string) error {
	return p.run(ctx, func(s *Session) (bool, error) { return true, s.Exec(ctx, sql, settings...) })
}

// Query returns all the rows of a statement that only reads, and repeats it after a passing fault.
func (p *Pool) Query(ctx context.Context, sql string, settings ...string) (rows []Row, err error) {
	err = p.run(ctx, func(s *Session) (_ bool, err error) {
		rows, err = s.Query(ctx, sql, settings...)
		return true, err
	})
	return rows, err
}

// Stream is Query for results of any size. It is not repeated once each has seen a row.
func (p *Pool) Stream(ctx context.Context, sql string, each func(Row) error, settings ...string) error {
	return p.run(ctx, func(s *Session) (bool, error) {
		untouched := true
		err := s.Stream(ctx, sql, func(row Row) error {
			untouched = false
			return each(row)
		}, settings...)
		return untouched, err
	})
}

// WithSession calls use once with a session of its own, and then closes it, so that nothing set in it lasts.
func (p *Pool) WithSession(ctx context.Context, use func(*Session) error) error {
	return p.retry(ctx, func() (bool, error) {
		s, err := p.config.connect(ctx)
		if err != nil {
			return true, err
		}
		defer s.close()
		return false, use(s)
	})
}

// Close ends the idle sessions. Call it when all statements have returned.
func (p *Pool) Close() {
	var closing sync.WaitGroup
	defer closing.Wait()
	for {
		select {
		case s := <-p.idle:
			closing.Go(s.close)
		default:
			return
		}
	}
}

// run lends a session to use, which says whether it may be called again after a passing fault.
func (p *Pool) run(ctx context.Context, use func(*Session) (repeatable bool, err error)) error {
	select {
	case p.slots <- struct{}{}:
		defer func() { <-p.slots }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	return p.retry(ctx, func() (bool, error) {
		s, err := p.take(ctx)
		if err != nil {
			return true, err
		}
		defer p.giveBack(s)
		return use(s)
	})
}

func (p *Pool) retry(ctx context.Context, attempt func() (repeatable bool, err error)) error {
	delays := backoff.NewExponentialBackOff()
	delays.InitialInterval, delays.Multiplier = p.config.RetryDelay, 2
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		repeatable, err := attempt()
		if !repeatable || !passing(err) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(delays), backoff.WithMaxTries(maxTries), backoff.WithMaxElapsedTime(0))
	return err
}

func (p *Pool) take(ctx context.Context) (*Session, error) {
	for {
		select {
		case s := <-p.idle:
			if time.Since(s.lastUsed) < maxIdle {
				return s, nil
			}
			s.close()
		default:
			return p.config.connect(ctx)
		}
	}
}

func (p *Pool) giveBack(s *Session) {
	if !s.reusable() {
		s.close()
		// What broke this connection has most likely broken the idle ones too.
		p.Close()
		return
	}
	s.lastUsed = time.Now()
	p.idle <- s
}
