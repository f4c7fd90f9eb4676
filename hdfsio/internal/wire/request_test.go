package wire

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// send returns a call's arguments as the NameNode would get them.
func send(l *Link, method string, arguments []byte) []byte {
	_, frame := l.amend(join([]byte("call"), appendBytesField(nil, headerMethod, []byte(method)), arguments))
	return split(frame)[2]
}

func TestARepeatedCallNamesTheFinishedBlock(t *testing.T) {
	l := NewLink(nil, time.Minute)
	path := appendBytesField(nil, 1, []byte("/f"))
	withBlock := appendBytesField(path, finishedBlock, []byte("block"))

	require.Equal(t, path, send(l, "addBlock", path))
	require.Equal(t, withBlock, send(l, "complete", withBlock))
	require.Equal(t, withBlock, send(l, "complete", path))

	send(l, "create", path)
	require.Equal(t, path, send(l, "addBlock", path), "the next file starts with no block")
}

func FuzzFrames(f *testing.F) {
	f.Add([]byte("hrpc\x09\x00\x00"))
	f.Add(join([]byte{8, 1}, appendBytesField(nil, headerMethod, []byte("complete")), []byte{0x1a, 1, 0}))
	f.Fuzz(func(t *testing.T, frame []byte) {
		l := NewLink(nil, time.Minute)
		_, amended := l.amend(frame)
		require.Equal(t, len(split(frame)), len(split(amended)))
		l.reply = frame
		require.NotPanics(t, func() { l.LastReply() })
	})
}
