package hs2

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"io"
	"slices"
)

// The first byte of each message in Thrift's SASL negotiation.
const (
	saslStart byte = iota + 1
	saslOK
	saslBad
	saslError
	saslComplete
)

const (
	maxNegotiation = 1 << 20   // bytes in one message of the login
	maxMessageSize = 256 << 20 // bytes in one reply
)

// saslStream is a stream in Thrift's SASL framing: a negotiation, then frames that each start with their length.
type saslStream struct {
	conn   io.ReadWriter
	unread bytes.Reader

	wrapper  *wrapper // protects each frame, if the login agreed on that
	maxWrite int      // bytes in one protected frame
}

func (s *saslStream) loginPlain(user, password string) error {
	if err := s.send(saslStart, []byte("PLAIN")); err != nil {
		return err
	}
	_, err := s.exchange(saslComplete, []byte("\x00"+user+"\x00"+password), saslComplete)
	return err
}

func (s *saslStream) send(status byte, payload []byte) error {
	_, err := s.conn.Write(slices.Concat([]byte{status}, lengthOf(payload), payload))
	return err
}

// exchange sends one message of the negotiation and returns the answer, which must have the status want.
func (s *saslStream) exchange(status byte, payload []byte, want byte) ([]byte, error) {
	// A server that refuses hangs up, so its reason may be waiting behind a failed write.
	sendErr := s.send(status, payload)
	var got [1]byte
	if _, err := io.ReadFull(s.conn, got[:]); err != nil {
		return nil, cmp.Or(sendErr, err)
	}
	if got[0] < saslStart || got[0] > saslComplete {
		return nil, setupErrorf("the server does not speak SASL: %s", checkTransport)
	}
	answer, err := s.readFrame(maxNegotiation)
	switch {
	case err != nil:
		return nil, err
	case got[0] == saslBad || got[0] == saslError:
		return nil, loginRefused(oneLine(string(answer)))
	case got[0] != want:
		return nil, setupErrorf("the server broke off the login with SASL status %d", got[0])
	}
	return answer, nil
}

func (s *saslStream) readFrame(limit uint32) ([]byte, error) {
	var size uint32
	if err := binary.Read(s.conn, binary.BigEndian, &size); err != nil {
		return nil, err
	}
	if size > limit {
		return nil, setupErrorf("the server sent %d bytes at once, and the limit is %d", size, limit)
	}
	frame := make([]byte, size)
	_, err := io.ReadFull(s.conn, frame)
	return frame, err
}

func (s *saslStream) Read(p []byte) (int, error) {
	for s.unread.Len() == 0 {
		frame, err := s.readFrame(maxMessageSize)
		if err == nil && s.wrapper != nil {
			frame, err = s.wrapper.unwrap(frame)
		}
		if err != nil {
			return 0, err
		}
		s.unread.Reset(frame)
	}
	return s.unread.Read(p)
}

func (s *saslStream) Write(p []byte) (written int, err error) {
	for part := range slices.Chunk(p, cmp.Or(s.maxWrite, maxMessageSize)) {
		frame := part
		if s.wrapper != nil {
			if frame, err = s.wrapper.wrap(part); err != nil {
				return written, err
			}
		}
		if _, err := s.conn.Write(append(lengthOf(frame), frame...)); err != nil {
			return written, err
		}
		written += len(part)
	}
	return written, nil
}

func lengthOf(payload []byte) []byte { return binary.BigEndian.AppendUint32(nil, uint32(len(payload))) }
