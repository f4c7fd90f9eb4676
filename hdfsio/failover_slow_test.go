//go:build stack && slow

package hdfsio_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"ch2hive/hdfsio/retry"
	"ch2hive/hdfsio/swap"
)

func (c secureCluster) testFrozenDataNode(t *testing.T) {
	fsys, dir := c.etl(t, "dfs.client.socket-timeout=10000")
	c.run(t, "freeze", "dn1")
	defer c.run(t, "thaw", "dn1")

	data := noise(2 << 20)
	require.NoError(t, put(t.Context(), fsys, dir+"/f", data))
	requireContent(t, fsys, dir+"/f", data)
}

func (c secureCluster) testDeadDataNode(t *testing.T) {
	fsys, dir := c.etl(t)
	data := noise(4 << 20)

	// Dying in the middle of a file, it costs that file, once.
	w, err := fsys.Create(t.Context(), dir+"/lost")
	require.NoError(t, err)
	_, err = w.Write(data[:1<<19])
	require.NoError(t, err)
	c.run(t, "kill", "dn2")
	_, err = w.Write(data)
	requireUnavailable(t, err)
	require.Equal(t, err, w.Close())
	require.NoError(t, put(t.Context(), fsys, dir+"/again", data))

	// Dead before a process starts, it costs nothing.
	require.NoError(t, put(t.Context(), connect(t, c.env(t, "etl"), "prod"), dir+"/later", data))
	requireContent(t, fsys, dir+"/again", data)
	requireContent(t, fsys, dir+"/later", data)

	// The files ask for three replicas, and get them when there is room.
	require.Equal(t, "3\n3", c.run(t, "dfs", "-stat", "%r", dir+"/again", dir+"/later"))
	c.run(t, "start", "dn2")
	c.run(t, "dfs", "-setrep", "-w", "3", dir+"/later")
}

func (c secureCluster) testFailoverInWrite(t *testing.T) {
	fsys, dir := c.etl(t)
	data := noise(4 << 20)
	writing, network := withNetwork(connect(t, c.env(t, "etl"), "prod"))
	w, err := writing.Create(t.Context(), dir+"/f")
	require.NoError(t, err)
	_, err = w.Write(data[:3<<19])
	require.NoError(t, err)

	// The writer learns of the death when it renews its lease. Before that, a call would be one with a lost reply.
	c.run(t, "kill", "nn1")
	noticed := make(chan struct{})
	network.onCall("renewLease", 1, func(*faultyConn) { close(noticed) })
	<-noticed
	_, err = fsys.Stat(t.Context(), dir)
	requireUnavailable(t, err)
	c.run(t, "haadmin", "-ns", "prod", "-transitionToActive", "--forceactive", "nn2")
	_, err = fsys.Stat(t.Context(), dir)
	require.NoError(t, err, "a new active NameNode is used at once")
	defer c.run(t, "start", "nn1")

	_, err = w.Write(data[3<<19:])
	require.NoError(t, err)
	require.NoError(t, w.Close())
	requireContent(t, fsys, dir+"/f", data)
}

func (c secureCluster) testFailoverInSwap(t *testing.T) {
	plain, dir := c.etl(t)
	for _, name := range []string{"/day", "/work", "/work/new"} {
		require.NoError(t, plain.Mkdir(t.Context(), dir+name))
	}
	for _, name := range []string{"/day/old1", "/day/old2", "/work/new/new1", "/work/new/new2"} {
		require.NoError(t, put(t.Context(), plain, dir+name, []byte(name)))
	}
	old, err := plain.List(t.Context(), dir+"/day")
	require.NoError(t, err)
	fsys, network := withNetwork(connect(t, c.env(t, "etl"), "prod"))
	work := swap.Workspace{FS: retry.Wrap(fsys), Root: dir, Dir: dir + "/work"}
	prepared, err := work.Prepare(t.Context(), swap.Plan{Target: dir + "/day", Old: old, Staged: "new", Retired: "old"})
	require.NoError(t, err)

	// The active NameNode moves the first old file out, and dies before its reply is heard.
	failedOver := false
	network.onCall("rename2", 2, func(*faultyConn) {
		network.afterBytes(0, func(conn *faultyConn) {
			c.run(t, "kill", "nn2")
			c.run(t, "haadmin", "-ns", "prod", "-transitionToActive", "--forceactive", "nn1")
			loseReply(conn)
			failedOver = true
		})
	})
	require.NoError(t, prepared.Finish(t.Context()))
	require.True(t, failedOver)

	for name, want := range map[string][]string{"/day": {"new1", "new2"}, "/work/old": {"old1", "old2"}} {
		entries, err := work.FS.List(t.Context(), dir+name)
		require.NoError(t, err)
		require.Len(t, entries, 2)
		require.Equal(t, want, []string{entries[0].Name, entries[1].Name})
	}
}
