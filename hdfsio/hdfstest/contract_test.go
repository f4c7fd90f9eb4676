package hdfstest_test

import (
	"io/fs"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ch2hive/hdfsio"
	"ch2hive/hdfsio/hdfstest"
	"ch2hive/hdfsio/retry"
)

func TestModelKeepsTheContract(t *testing.T) { contract(t, hdfstest.NewModel(), "/") }

// contract is every behaviour of HDFS that publishing relies on.
func contract(t *testing.T, fsys hdfsio.FS, root string) {
	ctx := t.Context()
	at := func(name string) string { return path.Join(root, name) }
	stat := func(name string) hdfsio.Entry {
		entry, err := fsys.Stat(ctx, at(name))
		require.NoError(t, err)
		return entry
	}
	rename := func(from, to string) error { return fsys.Rename(ctx, at(from), at(to)) }
	for _, dir := range []string{"full", "full/sub", "empty", "empty2", "other", "other/sub"} {
		require.NoError(t, fsys.Mkdir(ctx, at(dir)))
	}
	for _, file := range []string{"full/b", "full/!a", "full/.c", "file", "file2"} {
		require.NoError(t, retry.WriteFile(ctx, fsys, at(file), []byte(file)))
	}

	t.Run("a missing parent is never created", func(t *testing.T) {
		assert.ErrorIs(t, fsys.Mkdir(ctx, at("no/dir")), fs.ErrNotExist)
		_, err := fsys.Create(ctx, at("no/file"))
		assert.ErrorIs(t, err, fs.ErrNotExist)
		assert.ErrorIs(t, rename("file", "no/file"), fs.ErrNotExist)
		assert.ErrorIs(t, rename("no", "file"), fs.ErrNotExist)
		assert.ErrorIs(t, fsys.SetModTime(ctx, at("no"), time.Now()), fs.ErrNotExist)
		assert.ErrorIs(t, fsys.Remove(ctx, at("no")), fs.ErrNotExist)
		assert.NoError(t, fsys.RemoveAll(ctx, at("no")))
		_, err = fsys.Open(ctx, at("no"))
		assert.ErrorIs(t, err, fs.ErrNotExist)
		_, err = fsys.List(ctx, at("no"))
		assert.ErrorIs(t, err, fs.ErrNotExist)
	})
	t.Run("what is in the way stays", func(t *testing.T) {
		assert.ErrorIs(t, fsys.Mkdir(ctx, at("full")), fs.ErrExist)
		_, err := fsys.Create(ctx, at("file"))
		assert.ErrorIs(t, err, fs.ErrExist)
		assert.ErrorIs(t, rename("other", "full"), fs.ErrExist)
		assert.ErrorIs(t, rename("file", "empty"), fs.ErrExist)
		assert.ErrorIs(t, rename("other", "file"), fs.ErrExist)
		assert.ErrorIs(t, fsys.Remove(ctx, at("full")), fs.ErrExist)
		assert.Error(t, rename("full", "full/sub/loop"))
		assert.Error(t, fsys.Mkdir(ctx, at(strings.Repeat("n", 256))))
	})
	t.Run("a listing is in name order", func(t *testing.T) {
		entries, err := fsys.List(ctx, at("full"))
		require.NoError(t, err)
		assert.Equal(t, []hdfsio.Entry{stat("full/!a"), stat("full/.c"), stat("full/b"), stat("full/sub")}, entries)
		assert.Equal(t, int64(len("full/b")), entries[2].Size)
		assert.True(t, entries[3].Dir)
	})
	t.Run("a rename keeps the inode and its time, and touches the parent", func(t *testing.T) {
		long := time.UnixMilli(1_600_000_000_123)
		require.NoError(t, fsys.SetModTime(ctx, at("other"), long))
		id := stat("other").ID
		require.NoError(t, rename("other", "empty"))
		assert.Equal(t, id, stat("empty").ID)
		assert.True(t, long.Equal(stat("empty").ModTime))
		require.NoError(t, rename("file2", "file"))
		require.NoError(t, rename("file", "empty/file"))
		assert.True(t, stat("empty").ModTime.After(long))
		data, err := retry.ReadFile(ctx, fsys, at("empty/file"))
		require.NoError(t, err)
		assert.Equal(t, "file2", string(data))
	})
	t.Run("a writer cannot bring a deleted directory back", func(t *testing.T) {
		id := stat("empty2").ID
		file, err := fsys.Create(ctx, at("empty2/file"))
		require.NoError(t, err)
		require.NoError(t, fsys.RemoveAll(ctx, at("empty2")))
		_, _ = file.Write([]byte("late"))
		assert.Error(t, file.Close())
		require.NoError(t, fsys.Mkdir(ctx, at("empty2")))
		assert.NotEqual(t, id, stat("empty2").ID)
		assert.NoError(t, fsys.Remove(ctx, at("empty2")))
	})
}
