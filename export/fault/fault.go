// Package fault says why a run stopped, so that one place can choose the exit code and another can decide to retry.
package fault

import (
	"errors"
	"fmt"
)

// Kind is the reason for a failure. Its value is the process's exit code.
type Kind int

const (
	// Failed is any error that has no other kind. Running again may help.
	Failed Kind = 1
	// Usage is a mistake in flags, the job, credentials or table definitions.
	Usage Kind = 2
	// Refused means that going on would lose or change data.
	Refused Kind = 3
	// Locked means that another run holds the partition.
	Locked Kind = 4
	// Differs means that Hive and ClickHouse do not hold the same rows.
	Differs Kind = 5
)

type kindError struct {
	error
	kind Kind
}

func (e kindError) Unwrap() error { return e.error }

// Errorf is fmt.Errorf for an error of this kind.
func (k Kind) Errorf(format string, args ...any) error {
	return k.Wrap(fmt.Errorf(format, args...))
}

// Wrap gives err this kind. It keeps nil as nil.
func (k Kind) Wrap(err error) error {
	if err == nil {
		return nil
	}
	return kindError{err, k}
}

// KindOf returns the outermost kind given to err, or Failed.
func KindOf(err error) Kind {
	if e, ok := errors.AsType[kindError](err); ok {
		return e.kind
	}
	return Failed
}

// Passing reports whether err may go away by itself, such as a lost connection or a busy server.
// Any package marks such an error by giving it a method Passing() bool.
func Passing(err error) bool {
	var p interface{ Passing() bool }
	return errors.As(err, &p) && p.Passing()
}
