//go:build stack

package hdfsio

import (
	"io/fs"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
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
	require.Equal(t, Entry{Name: "b", Size: int64(len(data)), ModTime: then, ID: entries[1].ID}, entries[1])

	require.ErrorIs(t, fsys.Remove(ctx, day), fs.ErrExist)
	require.ErrorIs(t, fsys.Rename(ctx, day+"/a", day), fs.ErrExist)
	require.NoError(t, fsys.Remove(ctx, day+"/a"))
	require.ErrorIs(t, fsys.Remove(ctx, day+"/a"), fs.ErrNotExist)
}
