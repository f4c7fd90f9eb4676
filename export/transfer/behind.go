package transfer

import (
	"cmp"
	"io"
	"slices"
)

const (
	behindBuffers     = 4
	behindBufferBytes = 1 << 20
)

// behind writes to a stream from a goroutine of its own. The HDFS client waits for an acknowledgement
// after every five packets, and on a link with delay the workers would spend that time idle.
type behind struct {
	stream     io.WriteCloser
	full, free chan []byte
	// stopped is closed once the goroutine has ended, for the reason in err.
	stopped chan struct{}
	err     error
}

func writeBehind(stream io.WriteCloser) *behind {
	b := &behind{stream: stream, full: make(chan []byte, behindBuffers), free: make(chan []byte, behindBuffers), stopped: make(chan struct{})}
	for range behindBuffers {
		b.free <- nil
	}
	go func() {
		defer close(b.stopped)
		for buffer := range b.full {
			if _, b.err = stream.Write(buffer); b.err != nil {
				return
			}
			b.free <- buffer
		}
	}()
	return b
}

// Write may return the error of an earlier call.
func (b *behind) Write(p []byte) (n int, err error) {
	for part := range slices.Chunk(p, behindBufferBytes) {
		select {
		case buffer := <-b.free:
			b.full <- append(buffer[:0], part...)
			n += len(part)
		case <-b.stopped:
			return n, b.err
		}
	}
	return n, nil
}

// Close waits for what is buffered, and closes the stream even after an error.
func (b *behind) Close() error {
	close(b.full)
	<-b.stopped
	return cmp.Or(b.err, b.stream.Close())
}
