//go:build stack

package hdfsio

import (
	"context"
	"crypto/rand"
	"io"
	mathrand "math/rand/v2"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

// connect returns a file system as the given environment sees it.
func connect(t testing.TB, env map[string]string, authority string) FS {
	t.Helper()
	clusters, err := NewClusters(lookup(env), nil)
	require.NoError(t, err)
	t.Cleanup(clusters.Close)
	fsys, err := clusters.FS(authority)
	require.NoError(t, err)
	return fsys
}

func lookup(env map[string]string) func(string) string {
	return func(name string) string { return env[name] }
}

// mainFS returns the stack's file system and an empty directory on it.
func mainFS(t testing.TB) (FS, string) {
	t.Helper()
	require.NotEmpty(t, os.Getenv("HADOOP_CONF_DIR"), "start the stack with scripts/stack")
	fsys := connect(t, map[string]string{"HADOOP_CONF_DIR": os.Getenv("HADOOP_CONF_DIR")}, "")
	return fsys, scratch(t, fsys, "")
}

func scratch(t testing.TB, fsys FS, parent string) string {
	t.Helper()
	dir := parent + "/hdfsio-" + rand.Text()
	require.NoError(t, fsys.Mkdir(t.Context(), dir))
	t.Cleanup(func() { require.NoError(t, fsys.RemoveAll(context.Background(), dir)) })
	return dir
}

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = mathrand.NewChaCha8([32]byte{}).Read(data)
	return data
}

// put writes a file a mebibyte at a time.
func put(ctx context.Context, fsys FS, path string, data []byte) error {
	w, err := fsys.Create(ctx, path)
	if err != nil {
		return err
	}
	for len(data) > 0 {
		n, err := w.Write(data[:min(len(data), 1<<20)])
		if err != nil {
			return err
		}
		data = data[n:]
	}
	return w.Close()
}

func get(ctx context.Context, fsys FS, path string) ([]byte, error) {
	r, err := fsys.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = r.Close() }()
	return io.ReadAll(r)
}

func requireContent(t testing.TB, fsys FS, path string, want []byte) {
	t.Helper()
	got, err := get(t.Context(), fsys, path)
	require.NoError(t, err)
	require.Equal(t, len(want), len(got))
	require.True(t, string(want) == string(got), "the content differs")
}
