package text

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"
	"sync"

	"github.com/klauspost/compress/flate"
)

// deflateLevel 2 is both faster and smaller than level 1 on rows like ours.
const deflateLevel = 2

var (
	gzipHeader = []byte{0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff}
	// lastBlock is an empty deflate block marked as the final one.
	lastBlock     = []byte{3, 0}
	byteOrderMark = []byte("\ufeff")
)

// segment is text deflated on its own. It ends on a byte boundary and refers to nothing before it,
// so segments from many cores join in any order into one deflate stream.
type segment struct {
	deflater *flate.Writer
	deflated bytes.Buffer
	crc      uint32
	size     int64
	marked   bool // whether the text starts with a byte order mark
}

func newSegment(level int) *segment {
	s := new(segment)
	s.deflater, _ = flate.NewWriter(&s.deflated, level) // the level is valid
	return s
}

// segmentOf is for a line or two, which are not worth a compressor's tables.
func segmentOf(text []byte) *segment {
	s := newSegment(flate.NoCompression)
	s.write(text)
	return s
}

func (s *segment) write(text []byte) {
	if s.size == 0 {
		s.marked = bytes.HasPrefix(text, byteOrderMark)
	}
	s.crc, s.size = crc32.Update(s.crc, crc32.IEEETable, text), s.size+int64(len(text))
	_, _ = s.deflater.Write(text) // a bytes.Buffer takes everything
}

// member is a gzip file of one member: some engines have lost the rows after a first member.
type member struct {
	mutex sync.Mutex
	out   io.Writer
	crc   uint32
	size  int64
}

func newMember(out io.Writer) (*member, error) {
	_, err := out.Write(gzipHeader)
	return &member{out: out}, err
}

// add moves the segment to the end of the file, and leaves it empty for more text.
func (m *member) add(s *segment) error {
	if s.size == 0 {
		return nil
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.size == 0 && s.marked {
		// Hadoop drops a byte order mark from the start of a file. Let it drop ours, and not a value's.
		if err := m.join(segmentOf(byteOrderMark)); err != nil {
			return err
		}
	}
	return m.join(s)
}

func (m *member) join(s *segment) error {
	_ = s.deflater.Flush() // a bytes.Buffer takes everything
	m.crc, m.size = joinCRC(m.crc, s.crc, s.size), m.size+s.size
	_, err := s.deflated.WriteTo(m.out)
	s.crc, s.size = 0, 0
	s.deflater.Reset(&s.deflated)
	return err
}

func (m *member) close() error {
	trailer := binary.LittleEndian.AppendUint32(bytes.Clone(lastBlock), m.crc)
	_, err := m.out.Write(binary.LittleEndian.AppendUint32(trailer, uint32(m.size)))
	return err
}

// joinCRC gives the CRC-32 of two texts in a row from the CRC of each: the first times x to the second's length in bits, plus the second.
func joinCRC(first, second uint32, secondSize int64) uint32 {
	const xToThe8 = 1 << 23
	for power := uint32(xToThe8); secondSize > 0; power, secondSize = multiplyCRC(power, power), secondSize>>1 {
		if secondSize&1 != 0 {
			first = multiplyCRC(first, power)
		}
	}
	return first ^ second
}

// multiplyCRC multiplies two polynomials modulo CRC-32's, with x to the 0 in the top bit.
func multiplyCRC(a, b uint32) (product uint32) {
	for ; a != 0; a <<= 1 {
		product ^= b * (a >> 31)
		b = b>>1 ^ crc32.IEEE*(b&1)
	}
	return product
}
