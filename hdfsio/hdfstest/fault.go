package hdfstest

import (
	"errors"
	"sync"

	"ch2hive/hdfsio"
)

// Kind is what goes wrong at a call.
type Kind string

const (
	// StopBefore fails the call and every later one, as if the process had been killed.
	StopBefore Kind = "stop before"
	// StopAfter makes the call first.
	StopAfter Kind = "stop after"
	// LoseRequest reports the server unavailable, once, without making the call.
	LoseRequest Kind = "lose the request of"
	// LoseReply makes the call first.
	LoseReply Kind = "lose the reply to"
	// Pause holds the call and every later one until Resume, as if the process had been sent SIGSTOP.
	Pause Kind = "pause before"
)

// ErrStopped is what a stopped process gets from every call.
var ErrStopped = errors.New("the process has been stopped")

// Fault strikes one changing call of one process.
type Fault struct {
	kind   Kind
	resume chan struct{}

	mu   sync.Mutex
	left int
	call Call
}

// NewFault returns a fault that strikes the nth changing call, counted from 1.
func NewFault(kind Kind, n int) *Fault {
	return &Fault{kind: kind, left: n, resume: make(chan struct{})}
}

// Call returns the call that was struck, if one was.
func (f *Fault) Call() (Call, bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.call, f.call.Changes
}

// Resume ends a Pause.
func (f *Fault) Resume() { close(f.resume) }

// Hook is the Hook that injects the fault. Pass a process's calls to other servers through it too.
func (f *Fault) Hook(call Call, do func() error) error {
	now, earlier := f.count(call)
	switch {
	case !now && !earlier:
	case f.kind == Pause:
		<-f.resume
	case now && f.kind == StopAfter:
		_ = do()
		return ErrStopped
	case f.kind == StopBefore || f.kind == StopAfter:
		return ErrStopped
	case now:
		if f.kind == LoseReply {
			_ = do()
		}
		return &hdfsio.UnavailableError{Err: errors.New("connection lost")}
	}
	return do()
}

func (f *Fault) count(call Call) (now, earlier bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.call.Changes || !call.Changes {
		return false, f.call.Changes
	}
	if f.left--; f.left != 0 {
		return false, false
	}
	f.call = call
	return true, false
}
