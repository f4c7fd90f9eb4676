package orc

import (
	"math"

	"google.golang.org/protobuf/encoding/protowire"
)

// message is an encoded Protocol Buffers message of the specification's orc_proto.proto. Each method appends a field.
type message []byte

func (m message) uint(field protowire.Number, v uint64) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), v)
}

func (m message) sint(field protowire.Number, v int64) message { return m.uint(field, zigzag(v)) }

func (m message) double(field protowire.Number, v float64) message {
	return protowire.AppendFixed64(protowire.AppendTag(m, field, protowire.Fixed64Type), math.Float64bits(v))
}

func (m message) bytes(field protowire.Number, v []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), v)
}

func (m message) packed(field protowire.Number, values ...uint64) message {
	if len(values) == 0 {
		return m
	}
	var list []byte
	for _, v := range values {
		list = protowire.AppendVarint(list, v)
	}
	return m.bytes(field, list)
}

func zigzag(v int64) uint64 { return protowire.EncodeZigZag(v) }
