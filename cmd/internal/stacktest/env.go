// Package stacktest tests the real ch2hive binary against the servers of scripts/stack.
//
// A failure in any helper ends the test, so call them from the test's own goroutine.
package stacktest

import (
	"context"
	"crypto/rand"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"ch2hive/scripts/localstack"
)

// patience bounds every wait. It is there to name what hangs, not to test speed.
const patience = 5 * time.Minute

// Env is one test's share of the stack. Tests that each have their own may run in parallel.
type Env struct {
	// Stack has the servers' addresses, and calls that return their errors, for use on other goroutines.
	Stack *localstack.Stack
	// DB names a new database in both ClickHouse and Hive. It replaces {db} in all SQL, arguments and files.
	DB string

	t    testing.TB
	vars []string
}

// New creates the two databases, and drops them with all their files when the test ends.
func New(t testing.TB) *Env {
	t.Helper()
	stack, err := localstack.Connect()
	require.NoError(t, err)
	t.Cleanup(stack.Close)

	e := &Env{Stack: stack, DB: "test_" + strings.ToLower(rand.Text()[:10]), t: t}
	e.ClickHouse("CREATE DATABASE {db}")
	t.Cleanup(func() { e.ClickHouse("DROP DATABASE IF EXISTS {db} SYNC") })
	e.Hive("CREATE DATABASE {db} LOCATION '" + e.Path("") + "'")
	t.Cleanup(func() { e.Hive("DROP DATABASE IF EXISTS {db} CASCADE") })
	return e
}

// For returns the same databases for a subtest, so that failures are reported there.
func (e *Env) For(t testing.TB) *Env {
	sub := *e
	sub.t = t
	return &sub
}

// Expand replaces {db} with the name of the test's databases.
func (e *Env) Expand(text string) string { return strings.ReplaceAll(text, "{db}", e.DB) }

// DaysAgo returns the servers' date n days ago, such as 2024-10-16. Shortly before their midnight it waits for
// the next day, so that "yesterday" stays the same through a test.
func DaysAgo(n int) string {
	now := time.Now().In(localstack.Zone)
	midnight := time.Date(now.Year(), now.Month(), now.Day()+1, 0, 0, 1, 0, localstack.Zone)
	if left := midnight.Sub(now); left < patience {
		time.Sleep(left)
	}
	return localstack.DaysAgo(n)
}

// context is not the test's own, which ends before its clean-up runs.
func (e *Env) context() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.Background(), patience)
}
