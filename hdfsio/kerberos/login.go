// Package kerberos logs in by keytab or by ticket cache, once for both HDFS and Hive.
package kerberos

import (
	"cmp"
	"fmt"
	"strings"
	"sync"

	"github.com/jcmturner/gokrb5/v8/client"
)

// LoginError is a mistake in the Kerberos configuration or credentials. A retry does not help.
type LoginError struct{ Err error }

func (e *LoginError) Error() string { return "Kerberos: " + e.Err.Error() }
func (e *LoginError) Unwrap() error { return e.Err }

func loginErrorf(format string, args ...any) error {
	return &LoginError{fmt.Errorf(format, args...)}
}

// unreachableError means that no KDC answered.
type unreachableError struct{ error }

func (unreachableError) Passing() bool { return true }

// NewLogin returns a function that gives a logged-in client, to be called for each new connection.
// It reads nothing until then, and is safe for concurrent use. Its errors are a *LoginError or are passing.
//
// A keytab (CH2HIVE_KEYTAB or KRB5_CLIENT_KTNAME, with CH2HIVE_PRINCIPAL if it holds several) comes before
// the ticket cache (KRB5CCNAME).
func NewLogin(getenv func(string) string) func() (*client.Client, error) {
	l := &login{getenv: getenv}
	return l.get
}

type login struct {
	getenv func(string) string

	mu     sync.Mutex
	client *client.Client
	cache  []byte // the ticket cache that client was made from
}

func (l *login) get() (*client.Client, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	conf, err := loadConfig(l.getenv("KRB5_CONFIG"))
	if err != nil {
		return nil, err
	}
	principal := strings.TrimSpace(l.getenv("CH2HIVE_PRINCIPAL"))
	if keytab := cmp.Or(l.getenv("CH2HIVE_KEYTAB"), l.getenv("KRB5_CLIENT_KTNAME")); keytab != "" {
		err = l.useKeytab(conf, strings.TrimPrefix(keytab, "FILE:"), principal)
	} else {
		err = l.useCache(conf, principal)
	}
	if err != nil {
		return nil, err
	}
	return l.client, nil
}

// matches reports whether a principal as the user gave it, with or without its realm or not at all, means name@realm.
func matches(principal, name, realm string) bool {
	return principal == "" || principal == name || principal == name+"@"+realm
}

// decode guards against gokrb5's parsers, which panic on a file that is cut short and quote keys in their errors.
func decode(unmarshal func([]byte) error, data []byte) (ok bool) {
	defer func() { _ = recover() }()
	return unmarshal(data) == nil
}
