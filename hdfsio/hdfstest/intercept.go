package hdfstest

import (
	"context"
	"io"
	"time"

	"ch2hive/hdfsio"
)

// Call is one call to a server.
type Call struct {
	// Op is the method's name, or "Close" for a file being written.
	Op   string
	Path string
	// To is a rename's destination.
	To string
	// Changes is true for calls that change a name or contents. Setting a time is not among them,
	// so that heartbeats do not shift a count of calls.
	Changes bool
}

// Hook stands between a caller and a server. It makes the call by calling do, or does not.
type Hook func(call Call, do func() error) error

// Intercept passes every call to inner through hook.
func Intercept(inner hdfsio.FS, hook Hook) hdfsio.FS { return &intercepted{inner, hook} }

type intercepted struct {
	inner hdfsio.FS
	hook  Hook
}

func through[T any](hook Hook, call Call, do func() (T, error)) (T, error) {
	var result, none T
	if err := hook(call, func() (err error) { result, err = do(); return err }); err != nil {
		return none, err
	}
	return result, nil
}

func (i intercepted) Stat(ctx context.Context, path string) (hdfsio.Entry, error) {
	return through(i.hook, Call{Op: "Stat", Path: path}, func() (hdfsio.Entry, error) { return i.inner.Stat(ctx, path) })
}

func (i intercepted) List(ctx context.Context, dir string) ([]hdfsio.Entry, error) {
	return through(i.hook, Call{Op: "List", Path: dir}, func() ([]hdfsio.Entry, error) { return i.inner.List(ctx, dir) })
}

func (i intercepted) Open(ctx context.Context, path string) (hdfsio.Reader, error) {
	return through(i.hook, Call{Op: "Open", Path: path}, func() (hdfsio.Reader, error) { return i.inner.Open(ctx, path) })
}

func (i intercepted) SetModTime(ctx context.Context, path string, t time.Time) error {
	return i.hook(Call{Op: "SetModTime", Path: path}, func() error { return i.inner.SetModTime(ctx, path, t) })
}

func (i intercepted) Mkdir(ctx context.Context, path string) error {
	return i.hook(Call{Op: "Mkdir", Path: path, Changes: true}, func() error { return i.inner.Mkdir(ctx, path) })
}

func (i intercepted) Rename(ctx context.Context, from, to string) error {
	return i.hook(Call{Op: "Rename", Path: from, To: to, Changes: true}, func() error { return i.inner.Rename(ctx, from, to) })
}

func (i intercepted) Remove(ctx context.Context, path string) error {
	return i.hook(Call{Op: "Remove", Path: path, Changes: true}, func() error { return i.inner.Remove(ctx, path) })
}

func (i intercepted) RemoveAll(ctx context.Context, path string) error {
	return i.hook(Call{Op: "RemoveAll", Path: path, Changes: true}, func() error { return i.inner.RemoveAll(ctx, path) })
}

func (i intercepted) Create(ctx context.Context, path string) (io.WriteCloser, error) {
	call := Call{Op: "Create", Path: path, Changes: true}
	file, err := through(i.hook, call, func() (io.WriteCloser, error) { return i.inner.Create(ctx, path) })
	if err != nil {
		return nil, err
	}
	return interceptedWriter{file, i.hook, path}, nil
}

type interceptedWriter struct {
	io.WriteCloser
	hook Hook
	path string
}

func (w interceptedWriter) Close() error {
	return w.hook(Call{Op: "Close", Path: w.path, Changes: true}, w.WriteCloser.Close)
}
