package wire

import (
	"encoding/binary"

	"google.golang.org/protobuf/encoding/protowire"
)

// A frame of Hadoop RPC is a 32-bit length and then protobuf messages, each after its own length.
const lengthSize = 4

// split returns a frame's messages, or nil for anything that is not one whole frame.
func split(frame []byte) [][]byte {
	if len(frame) < lengthSize || int(binary.BigEndian.Uint32(frame)) != len(frame)-lengthSize {
		return nil
	}
	var messages [][]byte
	for rest := frame[lengthSize:]; len(rest) > 0; {
		message, n := protowire.ConsumeBytes(rest)
		if n < 0 {
			return nil
		}
		messages, rest = append(messages, message), rest[n:]
	}
	return messages
}

func join(messages ...[]byte) []byte {
	frame := make([]byte, lengthSize)
	for _, message := range messages {
		frame = protowire.AppendBytes(frame, message)
	}
	binary.BigEndian.PutUint32(frame, uint32(len(frame)-lengthSize))
	return frame
}

// field returns the encoded value of a message's field, or nil if it has none.
func field(message []byte, want protowire.Number) []byte {
	for len(message) > 0 {
		number, _, n := protowire.ConsumeField(message)
		if n < 0 {
			return nil
		}
		if number == want {
			return message[protowire.SizeTag(number):n]
		}
		message = message[n:]
	}
	return nil
}

func bytesField(message []byte, number protowire.Number) []byte {
	value, _ := protowire.ConsumeBytes(field(message, number))
	return value
}

func uintField(message []byte, number protowire.Number) uint64 {
	value, _ := protowire.ConsumeVarint(field(message, number))
	return value
}

func appendBytesField(message []byte, number protowire.Number, value []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(message, number, protowire.BytesType), value)
}

func appendUintField(message []byte, number protowire.Number, value uint64) []byte {
	return protowire.AppendVarint(protowire.AppendTag(message, number, protowire.VarintType), value)
}
