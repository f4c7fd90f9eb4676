package retry_test

import (
	"errors"
	"io/fs"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ch2hive/hdfsio"
	"ch2hive/hdfsio/hdfstest"
	"ch2hive/hdfsio/retry"
)

var errDown = &hdfsio.UnavailableError{Err: errors.New("standby")}

func TestAFailoverIsRiddenOutAndAnOutageIsNot(t *testing.T) {
	for outage, want := range map[time.Duration]error{90 * time.Second: nil, time.Hour: errDown} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			fsys := retry.Wrap(hdfstest.Intercept(hdfstest.NewModel(), func(_ hdfstest.Call, do func() error) error {
				if time.Since(start) < outage {
					return errDown
				}
				return do()
			}))
			assert.ErrorIs(t, retry.WriteFile(t.Context(), fsys, "/file", []byte("a")), want)
			assert.Less(t, time.Since(start), 5*time.Minute)
		})
	}
}

func TestALostReplyNeverHitsTheNamesNextOwner(t *testing.T) {
	for name, call := range map[string]func(*testing.T, hdfsio.FS) error{
		"Rename":    func(t *testing.T, fsys hdfsio.FS) error { return fsys.Rename(t.Context(), "/a", "/b") },
		"Remove":    func(t *testing.T, fsys hdfsio.FS) error { return fsys.Remove(t.Context(), "/a") },
		"RemoveAll": func(t *testing.T, fsys hdfsio.FS) error { return fsys.RemoveAll(t.Context(), "/a") },
	} {
		synctest.Test(t, func(t *testing.T) {
			model := hdfstest.NewModel()
			require.NoError(t, model.Mkdir(t.Context(), "/a"))
			fsys := retry.Wrap(hdfstest.Intercept(model, func(c hdfstest.Call, do func() error) error {
				if err := do(); !c.Changes {
					return err
				}
				require.NoError(t, retry.WriteFile(t.Context(), model, "/a", []byte("next")))
				return errDown
			}))
			require.NoError(t, call(t, fsys), name)
			data, err := retry.ReadFile(t.Context(), model, "/a")
			require.NoError(t, err, name)
			assert.Equal(t, "next", string(data), name)
		})
	}
}

func TestMkdirBelowNeverCreatesItsBase(t *testing.T) {
	model := hdfstest.NewModel()
	assert.ErrorIs(t, retry.MkdirBelow(t.Context(), model, "/base", "/base/a/b"), fs.ErrNotExist)
	require.NoError(t, model.Mkdir(t.Context(), "/base"))
	assert.NoError(t, retry.MkdirBelow(t.Context(), model, "/base", "/base/a/b"))
}
