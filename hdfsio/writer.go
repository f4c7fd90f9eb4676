package hdfsio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/colinmarc/hdfs/v2"
)

// maxWrite bounds the library's buffer, which takes a copy of all that it is given. Smaller writes save no CPU.
const maxWrite = 1 << 20

// maxRestarts bounds the pipelines that a new file tries after its first.
const maxRestarts = 3

type writer struct {
	handle
	cluster *cluster
	file    *hdfs.FileWriter
	written int64
}

func (c *cluster) Create(ctx context.Context, name string) (io.WriteCloser, error) {
	var file *hdfs.FileWriter
	h, err := c.pool.open(ctx, "create", name, func(s *session) error {
		dir, err := s.client.Stat(path.Dir(name))
		if err != nil {
			return err
		}
		if newEntry(dir).ErasureCoded {
			return ErrErasureCoded
		}
		file, err = c.createFile(s, name)
		return err
	})
	if err != nil {
		return nil, err
	}
	return &writer{handle: h, cluster: c, file: file}, nil
}

func (c *cluster) createFile(s *session, name string) (*hdfs.FileWriter, error) {
	defaults, err := s.client.ServerDefaults()
	if err != nil {
		return nil, err
	}
	settings := c.pool.settings
	replication := cmp.Or(int(settings.replication), defaults.Replication)
	return s.client.CreateFile(name, replication, cmp.Or(settings.blockSize, defaults.BlockSize), fileMode&^settings.umask)
}

func (w *writer) Write(p []byte) (int, error) {
	if err := w.usable("write"); err != nil {
		return 0, err
	}
	first := w.written == 0
	err := w.send(p)
	// While p is all that the file has had, it can start again on other DataNodes.
	for restarts := 0; err != nil; restarts++ {
		if changed := w.reviseDeadNodes(err, restarts); !changed || !first || restarts == maxRestarts {
			return 0, w.fail("write", err)
		}
		if err = w.restart(); err == nil {
			err = w.send(p)
		}
	}
	return len(p), nil
}

func (w *writer) send(p []byte) error {
	w.session.link.SetExcluded(w.cluster.dead.list())
	for chunk := range slices.Chunk(p, maxWrite) {
		err := w.whenReady(func() error {
			n, err := w.file.Write(chunk)
			chunk, w.written = chunk[n:], w.written+int64(n)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) restart() (err error) {
	if err := w.session.client.Remove(w.path); err != nil {
		return err
	}
	w.written = 0
	w.file, err = w.cluster.createFile(w.session, w.path)
	return err
}

// reviseDeadNodes learns from a failure which DataNodes to avoid, and reports whether another try may go better.
func (w *writer) reviseDeadNodes(err error, restarts int) bool {
	if isNoRoom(err) {
		// The shunned ones are all there is. They may be back, unless this file has only just found them dead.
		return w.cluster.dead.forget() && restarts == 0
	}
	return hdfs.IsErrWritePipelineFailed(err) && w.cluster.dead.examine(w.ctx, w.session, w.path, w.pool.settings)
}

func (w *writer) Close() error {
	if w.session == nil {
		return w.err
	}
	err := w.whenReady(w.file.Close)
	if err == nil {
		err = w.whenReady(w.checkSize)
	}
	if err != nil {
		w.reviseDeadNodes(err, 0)
		return w.fail("close", err)
	}
	w.release()
	return nil
}

func (w *writer) checkSize() error {
	info, err := w.session.client.Stat(w.path)
	if err == nil && info.Size() != w.written {
		return fmt.Errorf("HDFS holds %d bytes of the %d written", info.Size(), w.written)
	}
	return err
}

// whenReady repeats a call that came too early, for at most the idle time-out.
func (w *writer) whenReady(call func() error) error {
	if err := call(); err == nil || !w.isEarly(err) {
		return err
	}
	pauses := &backoff.ExponentialBackOff{InitialInterval: 2 * time.Millisecond, Multiplier: 2, MaxInterval: time.Second}
	_, err := backoff.Retry(w.ctx, func() (struct{}, error) {
		err := call()
		if err != nil && !w.isEarly(err) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(w.pool.settings.idle))
	return err
}

// isEarly reports whether a call was turned down until the DataNodes have reported the file's blocks, which takes
// milliseconds, or until a failover is over. A file's lease ties it to its session, so it cannot just reconnect.
func (w *writer) isEarly(err error) bool {
	switch exceptionClass(err) {
	case "NotReplicatedYetException", "RetriableException":
		return true
	}
	return errors.Is(err, hdfs.ErrReplicating) || len(w.pool.addresses) > 1 && strings.Contains(err.Error(), noNameNodes)
}
