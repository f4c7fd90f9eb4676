//go:build stack

package hdfsio_test

import (
	"context"
	"crypto/rand"
	"io"
	mathrand "math/rand/v2"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"ch2hive/hdfsio"
)

// mainEnv reaches the stack's HDFS. Properties override its configuration.
func mainEnv(t testing.TB, properties ...string) environment {
	t.Helper()
	require.NotEmpty(t, os.Getenv("HADOOP_CONF_DIR"), "start the stack with scripts/stack")
	return environment{"HADOOP_CONF_DIR": overlay(t, os.Getenv("HADOOP_CONF_DIR"), properties...)}
}

// mainFS returns the stack's file system and an empty directory on it.
func mainFS(t testing.TB, properties ...string) (hdfsio.FS, string) {
	t.Helper()
	fsys, dir := connect(t, mainEnv(t, properties...), ""), "/hdfsio-"+rand.Text()
	require.NoError(t, fsys.Mkdir(t.Context(), dir))
	t.Cleanup(func() { require.NoError(t, fsys.RemoveAll(context.Background(), dir)) })
	return fsys, dir
}

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = mathrand.NewChaCha8([32]byte{}).Read(data)
	return data
}

// put writes a file a mebibyte at a time.
func put(ctx context.Context, fsys hdfsio.FS, path string, data []byte) error {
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

func get(ctx context.Context, fsys hdfsio.FS, path string) ([]byte, error) {
	r, err := fsys.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = r.Close() }()
	return io.ReadAll(r)
}

func requireContent(t testing.TB, fsys hdfsio.FS, path string, want []byte) {
	t.Helper()
	got, err := get(t.Context(), fsys, path)
	require.NoError(t, err)
	require.Equal(t, len(want), len(got))
	require.True(t, string(want) == string(got), "the content differs")
}
