package transfer

import (
	"cmp"
	"io"
	"sync"
	"sync/atomic"

	"ch2hive/export/format"
)

// workersPerFile is about how many cores one HDFS stream keeps up with.
const workersPerFile = 4

// output is a file that some workers are filling.
type output struct {
	format.File
	stream io.WriteCloser
	size   atomic.Int64
	total  *atomic.Int64
	users  int
}

func (o *output) Write(p []byte) (int, error) {
	n, err := o.stream.Write(p)
	o.size.Add(int64(n))
	o.total.Add(int64(n))
	return n, err
}

// fileSet hands workers the file to fill. All share one until it is full, so that a small day is one file.
// After that each group of workers has its own.
type fileSet struct {
	*Transfer
	mutex   sync.Mutex
	current map[int]*output // by group
	open    map[*output]bool
	large   bool
}

func (s *fileSet) full(o *output) bool { return o.size.Load() >= s.FileBytes }

// take returns a file with room, to be given back with leave.
func (s *fileSet) take(worker int) (*output, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if first := s.current[0]; first != nil && s.full(first) {
		s.large = true
	}
	group := 0
	if s.large {
		group = worker / workersPerFile
	}
	o := s.current[group]
	if o == nil || s.full(o) {
		var err error
		if o, err = s.start(); err != nil {
			return nil, err
		}
		s.current[group] = o
	}
	o.users++
	return o, nil
}

func (s *fileSet) start() (*output, error) {
	stream, err := s.Create(s.Format.Extension())
	if err != nil {
		return nil, err
	}
	o := &output{stream: writeBehind(stream), total: &s.Counters.Bytes}
	s.open[o] = true
	o.File, err = s.Format.Create(o)
	return o, err
}

// leave ends the file if it is full and this was its last user.
func (s *fileSet) leave(o *output) error {
	s.mutex.Lock()
	o.users--
	last := o.users == 0 && s.full(o)
	if last {
		delete(s.open, o)
	}
	s.mutex.Unlock()
	if !last {
		return nil
	}
	return o.end()
}

func (o *output) end() error {
	return cmp.Or(o.Close(), o.stream.Close())
}

// finish ends the files that are still open once the workers have stopped. After a failure it only releases their streams.
func (s *fileSet) finish(err error) error {
	for o := range s.open {
		if err == nil {
			err = o.end()
		} else {
			_ = o.stream.Close()
		}
	}
	return err
}
