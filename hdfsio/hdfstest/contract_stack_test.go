//go:build stack

package hdfstest_test

import (
	"context"
	"crypto/rand"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"ch2hive/hdfsio"
)

func TestRealHDFSKeepsTheContract(t *testing.T) {
	clusters, err := hdfsio.NewClusters(os.Getenv, nil)
	require.NoError(t, err)
	t.Cleanup(clusters.Close)
	fsys, err := clusters.FS("")
	require.NoError(t, err)
	root := "/contract-" + rand.Text()
	require.NoError(t, fsys.Mkdir(t.Context(), root))
	t.Cleanup(func() { require.NoError(t, fsys.RemoveAll(context.Background(), root)) })
	contract(t, fsys, root)
}
