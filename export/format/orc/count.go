package orc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	"google.golang.org/protobuf/encoding/protowire"
)

const (
	maxFooterBytes = 64 << 20
	// maxBlockBytes is the most that a block's header can state.
	maxBlockBytes = 1 << 23
)

var errDamaged = errors.New("not a whole ORC file")

// CountRows returns the number of rows that a file's footer states. It reads every codec but LZO.
func CountRows(r io.ReaderAt, size int64) (int64, error) {
	if size == 0 {
		return 0, nil // Hive leaves such files for empty buckets
	}
	tail, err := readBefore(r, size, min(size, 256))
	if err != nil {
		return 0, err
	}
	last := len(tail) - 1
	postLength := int(tail[last])
	if postLength > last || !bytes.HasSuffix(tail[:last], []byte(magic)) {
		return 0, errDamaged
	}
	post, err := varints(tail[last-postLength : last])
	if err != nil {
		return 0, err
	}
	end, length := size-1-int64(postLength), post[postFooterLength]
	if length == 0 || length > uint64(min(end, maxFooterBytes)) {
		return 0, fmt.Errorf("%w: its footer claims %d bytes", errDamaged, length)
	}
	footer, err := readBefore(r, end, int64(length))
	if err != nil {
		return 0, err
	}
	if footer, err = decompress(footer, post[postCodec]); err != nil {
		return 0, err
	}
	fields, err := varints(footer)
	if err != nil || fields[footerRows] > math.MaxInt64 {
		return 0, errDamaged
	}
	return int64(fields[footerRows]), nil
}

func readBefore(r io.ReaderAt, end, n int64) ([]byte, error) {
	buf := make([]byte, n)
	_, err := io.ReadFull(io.NewSectionReader(r, end-n, n), buf)
	return buf, err
}

// varints returns a message's integer fields.
func varints(m []byte) (map[protowire.Number]uint64, error) {
	fields := map[protowire.Number]uint64{}
	for len(m) > 0 {
		number, kind, n := protowire.ConsumeField(m)
		if n < 0 {
			return nil, errDamaged
		}
		if kind == protowire.VarintType {
			_, _, tag := protowire.ConsumeTag(m)
			fields[number], _ = protowire.ConsumeVarint(m[tag:])
		}
		m = m[n:]
	}
	return fields, nil
}

func decompress(data []byte, codec uint64) ([]byte, error) {
	if codec == codecNone {
		return data, nil
	}
	var out []byte
	for len(data) > 0 {
		if len(data) < 3 || len(out) > maxFooterBytes {
			return nil, errDamaged
		}
		header := int(data[0]) | int(data[1])<<8 | int(data[2])<<16
		if data = data[3:]; header>>1 > len(data) {
			return nil, errDamaged
		}
		block := data[:header>>1]
		data = data[len(block):]
		if header&1 == 0 {
			var err error
			if block, err = decompressBlock(block, codec); err != nil {
				return nil, fmt.Errorf("reading an ORC footer: %w", err)
			}
		}
		out = append(out, block...)
	}
	return out, nil
}

func decompressBlock(block []byte, codec uint64) ([]byte, error) {
	switch codec {
	case codecZlib:
		return io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(block)), maxBlockBytes))
	case codecSnappy:
		if n, err := s2.DecodedLen(block); err != nil || n > maxBlockBytes {
			return nil, errDamaged
		}
		return s2.Decode(nil, block)
	case codecLZ4:
		const maxRatio = 255
		out := make([]byte, min(maxRatio*len(block), maxBlockBytes))
		n, err := lz4.UncompressBlock(block, out)
		return out[:max(n, 0)], err
	case codecZstd:
		d, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxBlockBytes))
		if err != nil {
			return nil, err
		}
		defer d.Close()
		return d.DecodeAll(block, nil)
	case codecLZO:
		return nil, errors.New("it is compressed with LZO, which ch2hive cannot read")
	default:
		return nil, fmt.Errorf("its compression, number %d, is unknown", codec)
	}
}
