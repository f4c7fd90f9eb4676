// Package hdfstest has an in-memory HDFS, which one contract test holds to the real one, and faults to inject into either.
package hdfstest

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"ch2hive/hdfsio"
)

// Model is an hdfsio.FS in memory.
type Model struct {
	mu     sync.Mutex
	root   *inode
	lastID uint64
}

type inode struct {
	id       uint64
	children map[string]*inode // nil for a file
	data     []byte
	modTime  time.Time
	coded    bool
	deleted  bool
}

// NewModel returns an empty file system.
func NewModel() *Model {
	m := &Model{}
	m.root = m.newInode(true)
	return m
}

func (m *Model) newInode(dir bool) *inode {
	m.lastID++
	n := &inode{id: m.lastID, modTime: now()}
	if dir {
		n.children = map[string]*inode{}
	}
	return n
}

func now() time.Time { return time.Now().Truncate(time.Millisecond) }

func (n *inode) isDir() bool { return n != nil && n.children != nil }

func (n *inode) entry(name string) hdfsio.Entry {
	return hdfsio.Entry{Name: name, Dir: n.isDir(), Size: int64(len(n.data)), ModTime: n.modTime, ID: n.id, ErasureCoded: n.coded}
}

func (n *inode) link(name string, child *inode) {
	n.children[name], n.modTime = child, now()
}

func (n *inode) unlink(name string) {
	delete(n.children, name)
	n.modTime = now()
}

func (n *inode) walk(visit func(*inode)) {
	visit(n)
	for _, child := range n.children {
		child.walk(visit)
	}
}

func (m *Model) find(name string) *inode {
	n := m.root
	for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '/' }) {
		if n = n.children[part]; n == nil {
			break
		}
	}
	return n
}

// with runs op under the mutex on the inode that name names, which is nil if there is none.
func (m *Model) with(ctx context.Context, verb, name string, op func(*inode) error) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	err := ctx.Err()
	if err == nil {
		err = op(m.find(name))
	}
	if err != nil {
		return &fs.PathError{Op: verb, Path: name, Err: err}
	}
	return nil
}

func (m *Model) withExisting(ctx context.Context, verb, name string, op func(*inode) error) error {
	return m.with(ctx, verb, name, func(n *inode) error {
		if n == nil {
			return fs.ErrNotExist
		}
		return op(n)
	})
}

// Stat implements hdfsio.FS.
func (m *Model) Stat(ctx context.Context, name string) (entry hdfsio.Entry, err error) {
	err = m.withExisting(ctx, "stat", name, func(n *inode) error {
		entry = n.entry(path.Base(name))
		return nil
	})
	return entry, err
}

// List implements hdfsio.FS.
func (m *Model) List(ctx context.Context, dir string) (entries []hdfsio.Entry, err error) {
	err = m.withExisting(ctx, "list", dir, func(n *inode) error {
		if !n.isDir() {
			return errors.New("not a directory")
		}
		for _, name := range slices.Sorted(maps.Keys(n.children)) {
			entries = append(entries, n.children[name].entry(name))
		}
		return nil
	})
	return entries, err
}

// Mkdir implements hdfsio.FS.
func (m *Model) Mkdir(ctx context.Context, name string) error {
	_, err := m.add(ctx, "mkdir", name, true)
	return err
}

func (m *Model) add(ctx context.Context, verb, name string, dir bool) (added *inode, err error) {
	err = m.with(ctx, verb, name, func(existing *inode) error {
		parent := m.find(path.Dir(name))
		switch {
		case existing != nil:
			return fs.ErrExist
		case !parent.isDir():
			return fs.ErrNotExist
		case len(path.Base(name)) > 255 || strings.Contains(name, ":"):
			return fs.ErrInvalid
		}
		added = m.newInode(dir)
		added.coded = parent.coded
		parent.link(path.Base(name), added)
		return nil
	})
	return added, err
}

// Rename implements hdfsio.FS.
func (m *Model) Rename(ctx context.Context, from, to string) error {
	return m.withExisting(ctx, "rename", from, func(n *inode) error {
		parent, existing := m.find(path.Dir(to)), m.find(to)
		switch {
		case !parent.isDir():
			return fs.ErrNotExist
		case strings.HasPrefix(to, from+"/"):
			return fs.ErrInvalid
		case existing != nil && (existing == n || existing.isDir() != n.isDir() || len(existing.children) > 0):
			return fs.ErrExist
		case existing != nil:
			existing.deleted = true
		}
		m.find(path.Dir(from)).unlink(path.Base(from))
		parent.link(path.Base(to), n)
		return nil
	})
}

// Remove implements hdfsio.FS.
func (m *Model) Remove(ctx context.Context, name string) error {
	return m.withExisting(ctx, "remove", name, func(n *inode) error {
		if len(n.children) > 0 {
			return fs.ErrExist
		}
		m.delete(name, n)
		return nil
	})
}

// RemoveAll implements hdfsio.FS.
func (m *Model) RemoveAll(ctx context.Context, name string) error {
	return m.with(ctx, "remove", name, func(n *inode) error {
		if n != nil {
			m.delete(name, n)
		}
		return nil
	})
}

func (m *Model) delete(name string, n *inode) {
	n.walk(func(n *inode) { n.deleted = true })
	m.find(path.Dir(name)).unlink(path.Base(name))
}

// SetModTime implements hdfsio.FS.
func (m *Model) SetModTime(ctx context.Context, name string, t time.Time) error {
	return m.withExisting(ctx, "set time", name, func(n *inode) error {
		n.modTime = t.Truncate(time.Millisecond)
		return nil
	})
}

// SetErasureCoded marks a directory, and all that is or will be created in it.
func (m *Model) SetErasureCoded(ctx context.Context, dir string) error {
	return m.withExisting(ctx, "set policy", dir, func(n *inode) error {
		n.walk(func(n *inode) { n.coded = true })
		return nil
	})
}
