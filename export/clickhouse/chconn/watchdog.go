package chconn

import (
	"context"
	"io"
	"sync"
	"time"
)

// watchdog cancels an HTTP exchange that has been silent for too long, unless its query is still getting on.
type watchdog struct {
	patience time.Duration
	timer    *time.Timer

	mu sync.Mutex
	// wait numbers the waits, and is odd during one.
	wait     int
	progress string
}

func newWatchdog(patience time.Duration, progress func() string, cancel context.CancelCauseFunc) *watchdog {
	d := &watchdog{patience: patience}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.timer = time.AfterFunc(patience, func() {
		d.mu.Lock()
		wait := d.wait
		d.mu.Unlock()
		now := progress()
		d.mu.Lock()
		defer d.mu.Unlock()
		switch {
		case d.wait != wait || wait%2 == 0:
		case now == "" || now == d.progress:
			cancel(stalled(patience))
		default:
			d.progress = now
			d.timer.Reset(patience)
		}
	})
	return d
}

// watch begins a wait for the server.
func (d *watchdog) watch() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.wait += 1 + d.wait%2
	d.timer.Reset(d.patience)
}

// rest ends a wait, so that time which we spend elsewhere does not count.
func (d *watchdog) rest() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.wait += d.wait % 2
	d.timer.Stop()
}

type watchedReader struct {
	r   io.Reader
	dog *watchdog
}

func (w watchedReader) Read(p []byte) (int, error) {
	w.dog.watch()
	defer w.dog.rest()
	return w.r.Read(p)
}
