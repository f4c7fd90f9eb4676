//go:build stack

package hdfsio_test

import (
	"context"
	"io"
	"io/fs"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestLostReplyIsReportedAndNotRepeated(t *testing.T) {
	plain, dir := mainFS(t)
	fsys, network := faultyFS(t)
	require.NoError(t, plain.Mkdir(t.Context(), dir+"/a"))

	network.onCall("rename2", 1, loseReply)
	requireUnavailable(t, fsys.Rename(t.Context(), dir+"/a", dir+"/b"))
	require.Equal(t, []string{"getFileInfo", "rename2"}, network.takeCalls())

	_, err := fsys.Stat(t.Context(), dir+"/b")
	require.NoError(t, err, "the next call reconnects at once")
}

func TestRemoveNoticesThatAnotherWasFirst(t *testing.T) {
	plain, dir := mainFS(t)
	fsys, network := faultyFS(t)
	require.NoError(t, plain.Mkdir(t.Context(), dir+"/a"))

	network.onCall("delete", 1, func(*faultyConn) { _ = plain.Rename(t.Context(), dir+"/a", dir+"/b") })
	require.ErrorIs(t, fsys.Remove(t.Context(), dir+"/a"), fs.ErrNotExist)
}

func TestAFailedWriteNeverClosesWell(t *testing.T) {
	_, dir := mainFS(t)
	data := noise(3 << 20)
	for name, place := range map[string]func(*network){
		"first block":  func(n *network) { n.onCall("addBlock", 1, loseReply) },
		"second block": func(n *network) { n.onCall("addBlock", 2, hangUp) },
		"end of block": func(n *network) { n.onCall("updateBlockForPipeline", 1, loseReply) },
		"data":         func(n *network) { n.afterBytes(3<<19, hangUp) },
		"complete":     func(n *network) { n.onCall("complete", 1, loseReply) },
	} {
		t.Run(name, func(t *testing.T) {
			fsys, network := faultyFS(t, "dfs.blocksize=1m")
			w, err := fsys.Create(t.Context(), dir+"/"+name)
			require.NoError(t, err)
			place(network)
			for chunk := range slices.Chunk(data, 1<<20) {
				_, _ = w.Write(chunk) // a careless caller
			}
			err = w.Close()
			requireUnavailable(t, err)
			require.Equal(t, err, w.Close())
		})
	}
}

func TestAStallEndsInATimeOut(t *testing.T) {
	_, dir := mainFS(t)
	fsys, network := faultyFS(t, "dfs.client.socket-timeout=1000")

	network.onCall("getFileInfo", 1, stall)
	_, err := fsys.Stat(t.Context(), dir)
	requireUnavailable(t, err)

	network.afterBytes(1<<20, stall)
	requireUnavailable(t, put(t.Context(), fsys, dir+"/f", noise(3<<20)))
}

func TestCancellingReleasesAStalledCall(t *testing.T) {
	_, dir := mainFS(t)
	fsys, network := faultyFS(t, "dfs.client.socket-timeout=3600000")

	ctx, cancel := context.WithCancel(t.Context())
	network.onCall("getFileInfo", 1, func(c *faultyConn) { stall(c); cancel() })
	_, err := fsys.Stat(ctx, dir)
	require.ErrorIs(t, err, context.Canceled)

	ctx, cancel = context.WithCancel(t.Context())
	network.afterBytes(1<<20, func(c *faultyConn) { stall(c); cancel() })
	require.ErrorIs(t, put(ctx, fsys, dir+"/f", noise(3<<20)), context.Canceled)
}

func TestACutReadIsNeverTheEndOfTheFile(t *testing.T) {
	plain, dir := mainFS(t)
	data := noise(1 << 20)
	require.NoError(t, put(t.Context(), plain, dir+"/f", data))
	fsys, network := faultyFS(t)

	for _, after := range []int{1000, 66_000, 500_000} {
		r, err := fsys.Open(t.Context(), dir+"/f")
		require.NoError(t, err)
		network.afterBytes(after, hangUp)
		got := make([]byte, len(data))
		if _, err = r.ReadAt(got, 0); err == nil { // the library may have asked again
			require.True(t, slices.Equal(data, got))
		} else {
			requireUnavailable(t, err)
			require.NotErrorIs(t, err, io.EOF)
		}
		require.NoError(t, r.Close())
	}
}

func TestRoundTripsOfASmallFile(t *testing.T) {
	_, dir := mainFS(t)
	fsys, network := faultyFS(t)
	require.NoError(t, put(t.Context(), fsys, dir+"/first", []byte("rows")))
	network.takeCalls()

	require.NoError(t, put(t.Context(), fsys, dir+"/second", []byte("rows")))
	require.Equal(t, []string{"getFileInfo", "create", "addBlock", "updateBlockForPipeline", "complete", "getFileInfo"},
		slices.Compact(network.takeCalls()))
}
