package hs2

import (
	"errors"
	"fmt"
)

// ErrSetup matches, through errors.Is, each failure that only a person can cure:
// a bad URL, a refused login, a certificate that is not trusted, a missing privilege.
var ErrSetup = errors.New("the Hive connection is not set up correctly")

// ErrSettingRefused matches the error for a statement that did not run, because Hive forbids one of its settings.
// That error matches ErrSetup too.
var ErrSettingRefused = errors.New("a setting is not allowed")

const checkTransport = "check the port, and the URL's ssl, transportMode and auth"

func loginRefused(reason string) error {
	return setupErrorf("login refused (%s): check the user and password, or the principal", reason)
}

type setupError struct{ error }

func setupErrorf(format string, args ...any) error { return setupError{fmt.Errorf(format, args...)} }

func (e setupError) Unwrap() error      { return e.error }
func (setupError) Is(target error) bool { return target == ErrSetup }
func (setupError) Passing() bool        { return false }

// linkError is a connection or session that could not be made, or was lost.
type linkError struct{ error }

func (e linkError) Unwrap() error { return e.error }
func (linkError) Passing() bool   { return true }

func passing(err error) bool {
	var p interface{ Passing() bool }
	return errors.As(err, &p) && p.Passing()
}
