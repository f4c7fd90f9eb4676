package hdfsio

import (
	"context"
	"errors"
	"io/fs"
	"time"

	"github.com/colinmarc/hdfs/v2"
)

// cluster is the FS of a real nameservice. It never repeats a call whose outcome is unknown.
type cluster struct {
	pool pool
	dead deadNodes
}

func (c *cluster) Stat(ctx context.Context, path string) (Entry, error) {
	var info fs.FileInfo
	err := c.pool.do(ctx, "stat", path, func(s *session) (err error) {
		info, err = s.client.Stat(path)
		return err
	})
	if err != nil {
		return Entry{}, err
	}
	return newEntry(info), nil
}

func (c *cluster) List(ctx context.Context, dir string) ([]Entry, error) {
	var infos []fs.FileInfo
	err := c.pool.do(ctx, "list", dir, func(s *session) error {
		f, err := s.client.Open(dir)
		if err != nil {
			return err
		}
		if !f.Stat().IsDir() {
			return &serverError{message: "not a directory"}
		}
		infos, err = f.Readdir(0)
		return err
	})
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, len(infos))
	for i, info := range infos {
		entries[i] = newEntry(info)
	}
	return entries, nil
}

func (c *cluster) Mkdir(ctx context.Context, path string) error {
	return c.pool.do(ctx, "mkdir", path, func(s *session) error {
		return s.client.Mkdir(path, dirMode&^c.pool.settings.umask)
	})
}

func (c *cluster) Rename(ctx context.Context, from, to string) error {
	return c.pool.do(ctx, "rename", from+" to "+to, func(s *session) error {
		return s.client.Rename(from, to)
	})
}

func (c *cluster) Remove(ctx context.Context, path string) error {
	return c.remove(ctx, path, (*hdfs.Client).Remove)
}

func (c *cluster) RemoveAll(ctx context.Context, path string) error {
	if err := c.remove(ctx, path, (*hdfs.Client).RemoveAll); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// remove hears the NameNode's "no", which the library takes for success. It means the root, or a path that has gone.
func (c *cluster) remove(ctx context.Context, path string, remove func(*hdfs.Client, string) error) error {
	if path == "/" {
		return &fs.PathError{Op: "remove", Path: path, Err: fs.ErrInvalid}
	}
	return c.pool.do(ctx, "remove", path, func(s *session) error {
		err := remove(s.client, path)
		if err == nil && s.link.LastReply().False {
			return fs.ErrNotExist
		}
		return err
	})
}

func (c *cluster) SetModTime(ctx context.Context, path string, t time.Time) error {
	return c.pool.do(ctx, "touch", path, func(s *session) error {
		s.link.SetModTime(t)
		return s.client.Chtimes(path, t, t)
	})
}

func newEntry(info fs.FileInfo) Entry {
	status := info.Sys().(*hdfs.FileStatus)
	return Entry{
		Name:    info.Name(),
		Dir:     info.IsDir(),
		Size:    info.Size(),
		ModTime: info.ModTime(),
		ID:      status.GetFileId(),
		// Policy 0 is "replication", by which a directory opts out of its parent's erasure coding.
		ErasureCoded: status.GetEcPolicy().GetId() != 0,
	}
}
