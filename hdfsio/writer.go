package hdfsio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/colinmarc/hdfs/v2"
)

// packetSize is the library's. It copies whatever it is given, and a packet at a time that copy stays in the CPU's cache.
const packetSize = 64 << 10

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
	w.session.link.SetExcluded(w.cluster.dead.list())
	start := w.written
	rest := func() []byte { return p[w.written-start:] }
	for len(rest()) > 0 {
		err := w.whenReported(func() error {
			n, err := w.file.Write(rest()[:min(len(rest()), packetSize)])
			w.written += int64(n)
			return err
		})
		if err == nil {
			continue
		}
		if isNoRoom(err) {
			w.cluster.dead.forget() // those that were dead may be all that is left
		}
		// While p holds all that the file has had, it can start again without the dead DataNode.
		if foundDead := w.blame(err); foundDead && start == 0 {
			err = w.restart()
		}
		if err != nil {
			return 0, w.fail("write", err)
		}
	}
	return len(p), nil
}

func (w *writer) restart() (err error) {
	if err := w.session.client.Remove(w.path); err != nil {
		return err
	}
	w.session.link.SetExcluded(w.cluster.dead.list())
	w.written = 0
	w.file, err = w.cluster.createFile(w.session, w.path)
	return err
}

// blame looks for the cause of a broken pipeline, and reports whether it found a DataNode to avoid.
func (w *writer) blame(err error) bool {
	return hdfs.IsErrWritePipelineFailed(err) && w.ctx.Err() == nil &&
		w.cluster.dead.examine(w.ctx, w.session, w.path, w.cluster.pool.settings)
}

func (w *writer) Close() error {
	if w.session == nil {
		return w.err
	}
	if err := w.whenReported(w.file.Close); err != nil {
		w.blame(err)
		return w.fail("close", err)
	}
	info, err := w.session.client.Stat(w.path)
	if err == nil && info.Size() != w.written {
		err = fmt.Errorf("HDFS holds %d bytes of the %d written", info.Size(), w.written)
	}
	if err != nil {
		return w.fail("close", err)
	}
	w.release()
	return nil
}

// whenReported repeats a call while the NameNode is waiting for the DataNodes to report the file's blocks.
// That usually takes a few milliseconds.
func (w *writer) whenReported(call func() error) error {
	early := func(err error) bool {
		return errors.Is(err, hdfs.ErrReplicating) || exceptionClass(err) == "NotReplicatedYetException"
	}
	if err := call(); err == nil || !early(err) {
		return err
	}
	pauses := &backoff.ExponentialBackOff{InitialInterval: 2 * time.Millisecond, Multiplier: 2, MaxInterval: time.Second}
	_, err := backoff.Retry(w.ctx, func() (struct{}, error) {
		err := call()
		if !early(err) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(w.pool.settings.idle))
	return err
}
