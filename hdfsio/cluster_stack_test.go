//go:build stack

package hdfsio_test

import (
	"fmt"
	"io"
	"io/fs"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"ch2hive/hdfsio"
)

func TestFilesRoundTrip(t *testing.T) {
	fsys, dir := mainFS(t)
	ctx, data := t.Context(), noise(3<<20+17)
	day := dir + "/dt=2024-10-16 00%3A30 东"

	require.NoError(t, fsys.Mkdir(ctx, day))
	require.NoError(t, put(ctx, fsys, day+"/b", data))
	require.NoError(t, put(ctx, fsys, day+"/a", nil))
	requireContent(t, fsys, day+"/b", data)
	requireContent(t, fsys, day+"/a", nil)

	then := time.UnixMilli(1729036800123)
	require.NoError(t, fsys.SetModTime(ctx, day+"/b", then))
	entries, err := fsys.List(ctx, day)
	require.NoError(t, err)
	require.Len(t, entries, 2)
	require.Equal(t, hdfsio.Entry{Name: "b", Size: int64(len(data)), ModTime: then, ID: entries[1].ID}, entries[1])

	require.ErrorIs(t, fsys.Remove(ctx, day), fs.ErrExist)
	require.ErrorIs(t, fsys.Rename(ctx, day+"/a", day), fs.ErrExist)
	require.NoError(t, fsys.Remove(ctx, day+"/a"))
	require.ErrorIs(t, fsys.Remove(ctx, day+"/a"), fs.ErrNotExist)
}

func TestReadAtLeavesReadWhereItWas(t *testing.T) {
	fsys, dir := mainFS(t, "dfs.blocksize=1m")
	data := noise(2<<20 + 100)
	require.NoError(t, put(t.Context(), fsys, dir+"/f", data))
	r, err := fsys.Open(t.Context(), dir+"/f")
	require.NoError(t, err)

	// From a later block to a slightly greater offset in the first, the library would skip ahead in the wrong block.
	for _, offset := range []int{1<<20 - 50, 1<<20 + 500, 1<<20 + 900, 2000, 10, 2 << 20} {
		got := make([]byte, 100)
		_, err := r.ReadAt(got, int64(offset))
		require.NoError(t, err)
		require.Equal(t, data[offset:offset+100], got, "at %d", offset)
	}
	n, err := r.ReadAt(make([]byte, 100), int64(len(data)-1))
	require.Equal(t, 1, n)
	require.Equal(t, io.EOF, err)

	all, err := io.ReadAll(r)
	require.NoError(t, err)
	require.True(t, string(data) == string(all))
	require.NoError(t, r.Close())
	_, err = r.Read(all)
	require.ErrorIs(t, err, fs.ErrClosed)
}

func TestWritersRunSideBySide(t *testing.T) {
	fsys, dir := mainFS(t, "dfs.blocksize=1m")
	data := noise(2<<20 + 12)
	var writers errgroup.Group
	for i := range 12 {
		writers.Go(func() error { return put(t.Context(), fsys, fmt.Sprint(dir, "/", i), data[i:]) })
	}
	require.NoError(t, writers.Wait())
	for i := range 12 {
		requireContent(t, fsys, fmt.Sprint(dir, "/", i), data[i:])
	}
}

func TestDenialNamesUserAndPath(t *testing.T) {
	_, dir := mainFS(t)
	env := mainEnv(t)
	env["HADOOP_USER_NAME"] = "guest"
	err := put(t.Context(), connect(t, env, ""), dir+"/f", nil)
	require.ErrorIs(t, err, fs.ErrPermission)
	require.Regexp(t, `^create `+dir+`/f: Permission denied: user=guest, access=WRITE, inode="`+dir+`":\S+:drwxr-xr-x$`, err)
}

// BenchmarkWrite shows the client's allocations; compare CPU time, since the DataNode sets the pace.
func BenchmarkWrite(b *testing.B) {
	fsys, dir := mainFS(b)
	data := noise(64 << 20)
	b.SetBytes(int64(len(data)))
	b.ReportAllocs()
	for b.Loop() {
		require.NoError(b, put(b.Context(), fsys, dir+"/f", data))
		require.NoError(b, fsys.Remove(b.Context(), dir+"/f"))
	}
}
