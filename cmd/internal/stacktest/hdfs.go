package stacktest

import (
	"errors"
	"io"
	"io/fs"
	"path"

	"github.com/stretchr/testify/require"
)

// Path returns the HDFS path of a name in the Hive database's directory, such as "orders/day=2024-10-16".
// External tables are there unless they say otherwise. The methods below take such names, or absolute paths.
func (e *Env) Path(name string) string {
	if path.IsAbs(name) {
		return e.Expand(name)
	}
	return path.Join("/tests", e.DB, name)
}

// List returns the names in an HDFS directory, hidden ones too, or none if it is missing.
func (e *Env) List(dir string) []string {
	e.t.Helper()
	ctx, cancel := e.context()
	defer cancel()
	entries, err := e.Stack.HDFS.List(ctx, e.Path(dir))
	if !errors.Is(err, fs.ErrNotExist) {
		require.NoError(e.t, err)
	}
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name)
	}
	return names
}

// ReadHDFS returns a file's bytes.
func (e *Env) ReadHDFS(name string) []byte {
	e.t.Helper()
	ctx, cancel := e.context()
	defer cancel()
	file, err := e.Stack.HDFS.Open(ctx, e.Path(name))
	require.NoError(e.t, err)
	defer file.Close()
	content, err := io.ReadAll(file)
	require.NoError(e.t, err)
	return content
}

// WriteHDFS creates a file and the directories above it.
func (e *Env) WriteHDFS(name string, content []byte) {
	e.t.Helper()
	e.MkdirHDFS(path.Dir(e.Path(name)))
	ctx, cancel := e.context()
	defer cancel()
	file, err := e.Stack.HDFS.Create(ctx, e.Path(name))
	require.NoError(e.t, err)
	_, err = file.Write(content)
	require.NoError(e.t, errors.Join(err, file.Close()))
}

// MkdirHDFS makes sure of a directory and those above it.
func (e *Env) MkdirHDFS(dir string) {
	e.t.Helper()
	if dir = e.Path(dir); dir == "/" {
		return
	}
	e.MkdirHDFS(path.Dir(dir))
	ctx, cancel := e.context()
	defer cancel()
	if err := e.Stack.HDFS.Mkdir(ctx, dir); !errors.Is(err, fs.ErrExist) {
		require.NoError(e.t, err)
	}
}

// RemoveHDFS deletes a file or a tree.
func (e *Env) RemoveHDFS(name string) {
	e.t.Helper()
	ctx, cancel := e.context()
	defer cancel()
	require.NoError(e.t, e.Stack.HDFS.RemoveAll(ctx, e.Path(name)))
}
