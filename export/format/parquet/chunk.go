package parquet

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	meta "github.com/parquet-go/parquet-go/format"

	"ch2hive/export/batch"
	"ch2hive/export/format/internal/columnar"
)

// A page ends after the step in which it reaches either limit, so always between rows.
const (
	pageBytes = 128 << 10
	pageSlots = 16 << 10
)

// dictionaryEncoding is the one that Hive and Spark themselves name in pages of version 1.
const dictionaryEncoding = meta.PlainDictionary //nolint:staticcheck // old readers know no other

// chunk is one leaf column of a row group. Its first page decides whether all of it uses a dictionary:
// Hive 3.1's vectorized reader misreads a list whose pages are of both kinds.
type chunk struct {
	place
	index    int
	scratch  *scratch
	physical meta.Type
	values   values

	reps, defs []byte
	pending    pending

	pages                    [][]byte
	slots, present           int64
	compressed, uncompressed int64
	plain                    bool
}

// pending holds the values of the unfinished page: dictionary numbers, or else PLAIN bytes.
type pending struct {
	ids   []int32
	plain []byte
}

func newChunk(t batch.Type, at place, index int, s *scratch) *chunk {
	c := &chunk{place: at, index: index, scratch: s, physical: element(t).Type.V, values: newValues(t, s)}
	if !s.trials.Due(index) {
		c.plain = !c.values.keepDictionary(&c.pending) // with no values it never pays
	}
	return c
}

func (c *chunk) add(column *batch.Column, s slots) error {
	if c.rep > 0 {
		c.reps = append(c.reps, s.reps...)
	}
	c.defs = append(c.defs, s.defs...)
	c.slots += int64(len(s.defs))
	c.present += int64(len(s.rows))
	c.values.add(&c.pending, column, s.rows)
	overgrown := len(c.pages) == 0 && c.values.size() >= 4*columnar.MaxTrialBytes
	if len(c.defs) >= pageSlots || len(c.pending.plain) >= pageBytes || overgrown {
		return c.endPage()
	}
	return nil
}

func (c *chunk) size() int {
	return int(c.compressed) + cap(c.reps) + cap(c.defs) + 4*cap(c.pending.ids) + cap(c.pending.plain) + c.values.size()
}

func (c *chunk) encoding() meta.Encoding {
	if c.plain {
		return meta.Plain
	}
	return dictionaryEncoding
}

func (c *chunk) endPage() error {
	if len(c.pages) == 0 && !c.plain {
		if c.plain = !c.values.keepDictionary(&c.pending); c.plain && c.present > 0 {
			c.scratch.trials.Lost(c.index)
		}
	}
	body, err := c.encodePage()
	if err != nil {
		return err
	}
	page, err := c.frame(body, meta.PageHeader{Type: meta.DataPage, DataPageHeader: thrift.New(meta.DataPageHeader{
		NumValues:               int32(len(c.defs)),
		Encoding:                c.encoding(),
		DefinitionLevelEncoding: meta.RLE,
		RepetitionLevelEncoding: meta.RLE,
		Statistics:              meta.Statistics{NullCount: int64(len(c.defs) - bytes.Count(c.defs, []byte{c.def}))},
	})})
	c.pages = append(c.pages, page)
	c.reps, c.defs, c.pending = c.reps[:0], c.defs[:0], pending{c.pending.ids[:0], c.pending.plain[:0]}
	return err
}

func (c *chunk) encodePage() (body []byte, err error) {
	s := c.scratch
	s.page = s.page[:0]
	if c.rep > 0 {
		if err := s.appendLevels(c.reps, c.rep); err != nil {
			return nil, err
		}
	}
	if err := s.appendLevels(c.defs, c.def); err != nil {
		return nil, err
	}
	switch {
	case c.physical == meta.Boolean:
		s.page = appendBits(s.page, c.pending.plain)
	case c.plain:
		s.page = append(s.page, c.pending.plain...)
	default:
		width := max(1, bits.Len(uint(c.values.distinct()-1)))
		s.packed, err = (&rle.Encoding{BitWidth: width}).EncodeInt32(s.packed, c.pending.ids)
		s.page = append(append(s.page, byte(width)), s.packed...)
	}
	return s.page, err
}

func (s *scratch) appendLevels(levels []byte, highest byte) (err error) {
	s.packed, err = (&rle.Encoding{BitWidth: bits.Len8(highest)}).EncodeLevels(s.packed, levels)
	s.page = append(binary.LittleEndian.AppendUint32(s.page, uint32(len(s.packed))), s.packed...)
	return err
}

func appendBits(dst, flags []byte) []byte {
	for eight := range slices.Chunk(flags, 8) {
		var b byte
		for i, flag := range eight {
			b |= flag << i
		}
		dst = append(dst, b)
	}
	return dst
}

// frame compresses a page and puts its header before it.
func (c *chunk) frame(body []byte, h meta.PageHeader) ([]byte, error) {
	packed, err := c.scratch.compress(body)
	if err != nil {
		return nil, err
	}
	h.UncompressedPageSize, h.CompressedPageSize = int32(len(body)), int32(len(packed))
	h.CRC = int32(crc32.ChecksumIEEE(packed))
	header, err := thrift.Marshal(&thrift.CompactProtocol{}, &h)
	c.uncompressed += int64(len(header) + len(body))
	c.compressed += int64(len(header) + len(packed))
	return bytes.Join([][]byte{header, packed}, nil), err
}

// finish completes the pages and describes them, with offsets from the chunk's start.
func (c *chunk) finish() (meta.ColumnMetaData, error) {
	m := meta.ColumnMetaData{Type: c.physical, PathInSchema: c.path, NumValues: c.slots}
	if len(c.defs) > 0 {
		if err := c.endPage(); err != nil {
			return m, err
		}
	}
	if !c.plain {
		page, err := c.frame(c.values.dictionaryPage(), meta.PageHeader{
			Type:                 meta.DictionaryPage,
			DictionaryPageHeader: thrift.New(meta.DictionaryPageHeader{NumValues: int32(c.values.distinct()), Encoding: dictionaryEncoding}),
		})
		if err != nil {
			return m, err
		}
		c.pages, m.DataPageOffset = slices.Insert(c.pages, 0, page), int64(len(page))
	}
	m.Encoding = []meta.Encoding{c.encoding(), meta.RLE}
	m.TotalCompressedSize, m.TotalUncompressedSize = c.compressed, c.uncompressed
	m.Statistics = c.values.bounds()
	m.Statistics.NullCount = c.slots - c.present
	return m, nil
}
