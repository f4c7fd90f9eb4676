package transfer

import (
	"bytes"
	"errors"
	"testing"

	"github.com/stretchr/testify/require"
)

// gated takes one write for each value of its gate, and fails with that value.
type gated struct {
	bytes.Buffer
	gate   chan error
	closed bool
}

func (g *gated) Write(p []byte) (int, error) {
	if err := <-g.gate; err != nil {
		return 0, err
	}
	return g.Buffer.Write(p)
}

func (g *gated) Close() error {
	g.closed = true
	return nil
}

func TestWritingGoesOnWhileTheStreamWaits(t *testing.T) {
	stream := &gated{gate: make(chan error)}
	b := writeBehind(stream)
	want := bytes.Repeat([]byte("abc"), behindBufferBytes)
	reused := bytes.Clone(want)
	n, err := b.Write(reused)
	require.NoError(t, err)
	require.Equal(t, len(want), n)

	clear(reused)
	close(stream.gate)
	require.NoError(t, b.Close())
	require.True(t, bytes.Equal(want, stream.Bytes()))
}

func TestALateErrorIsNeverLost(t *testing.T) {
	broken := errors.New("broken")
	for _, size := range []int{1, (behindBuffers + 1) * behindBufferBytes} {
		stream := &gated{gate: make(chan error, 1)}
		stream.gate <- broken
		b := writeBehind(stream)
		_, err := b.Write(make([]byte, size))
		require.Equal(t, size > 1, errors.Is(err, broken))
		require.ErrorIs(t, b.Close(), broken)
		require.True(t, stream.closed)
	}
}
