// Package orc writes ORC files (version 0.12) that Hive 3.1 and 4 read alike, and counts the rows of any ORC file.
package orc

import (
	"io"
	"math"
	"strings"

	"github.com/klauspost/compress/flate"
	"github.com/pierrec/lz4/v4"

	"ch2hive/export/batch"
	"ch2hive/export/fault"
	"ch2hive/export/format"
	"ch2hive/export/format/internal/columnar"
)

const magic = "ORC"

// The values of CompressionKind.
const (
	codecNone = iota
	codecZlib
	codecSnappy
	codecLZO
	codecLZ4
	codecZstd
)

var codecs = map[string]uint64{"": codecZlib, "NONE": codecNone, "ZLIB": codecZlib, "SNAPPY": codecSnappy, "LZ4": codecLZ4}

// compressors returns the ways to make a block of this codec, of which each stream picks the best.
func compressors(codec uint64) []columnar.Compressor {
	switch codec {
	case codecZlib:
		// On ids and measurements the matches are chance ones, and Huffman codes alone are both smaller and faster.
		// Level 2 gives up on a block whose start has no matches, as with a large vocabulary, and level 3 does not.
		var all []columnar.Compressor
		for _, level := range []int{flate.HuffmanOnly, columnar.DeflateLevel, 3} {
			w, _ := flate.NewWriter(nil, level) // only a bad level fails
			all = append(all, columnar.Streaming(w))
		}
		return all
	case codecSnappy:
		return []columnar.Compressor{columnar.Snappy()}
	case codecLZ4:
		var c lz4.Compressor
		out := make([]byte, lz4.CompressBlockBound(blockBytes))
		return []columnar.Compressor{func(block []byte) ([]byte, error) {
			n, err := c.CompressBlock(block, out)
			return out[:n], err
		}}
	default:
		return nil
	}
}

type layout struct {
	table columnar.Table
	root  batch.Type
	codec uint64
}

// New returns the format of a table with these columns and this value of its orc.compress property.
func New(fields []batch.Field, codec string) (format.Format, error) {
	id, ok := codecs[strings.ToUpper(strings.TrimSpace(codec))]
	if !ok {
		return nil, fault.Usage.Errorf("the table's orc.compress is %q, but ch2hive writes only ZLIB, SNAPPY, LZ4 and NONE, which every Hive reads. "+
			"Fix: ALTER TABLE ... SET TBLPROPERTIES ('orc.compress'='ZLIB'); existing files stay readable", codec)
	}
	return &layout{columnar.Table{Fields: fields, Gap: lastSecond}, batch.Type{Kind: batch.Struct, Elems: fields}, id}, nil
}

func (*layout) Extension() string { return ".orc" }

func (l *layout) Create(w io.Writer) (format.File, error) {
	out, err := columnar.NewOutput(w, magic)
	if err != nil {
		return nil, err
	}
	types := flatten(nil, l.root)
	return &file{layout: l, out: out, types: types, stats: make([]stats, len(types))}, nil
}

type file struct {
	*layout
	out   *columnar.Output
	types []batch.Type

	// Each stripe adds to these under out's lock.
	rows        uint64
	stats       []stats
	stripes     message // of Footer
	stripeStats message // of Metadata
}

func (f *file) NewWriter(writers int) format.Writer {
	s := &scratch{compressors: compressors(f.codec), trials: columnar.Trials{}}
	return f.table.NewWriter(writers, func() columnar.Group { return newStripe(f, s) })
}

// Fields that CountRows reads too.
const (
	footerRows       = 6
	postFooterLength = 1
	postCodec        = 2
)

func (f *file) Close() error {
	s := &scratch{compressors: compressors(f.codec)}
	metadata, footer := s.streamOf(f.stripeStats), s.streamOf(f.footer())
	if s.err != nil {
		return s.err
	}
	const (
		blockSize, version, metadataLength, writerVersion, magicField = 3, 4, 5, 6, 8000
		// firstForeignVersion is where the versions of every writer but Java's start.
		firstForeignVersion = 6
	)
	post := message{}.uint(postFooterLength, footer.length).uint(postCodec, f.codec).uint(blockSize, blockBytes).
		packed(version, 0, 12).uint(metadataLength, metadata.length).uint(writerVersion, firstForeignVersion).
		bytes(magicField, []byte(magic))
	return f.out.Finish(append(append(metadata.blocks, footer.blocks...), post, []byte{byte(len(post))})...)
}

func (f *file) footer() message {
	const (
		headerLength, contentLength, types, statistics, stride, writer, calendar = 1, 2, 4, 7, 8, 9, 11

		unregistered       = math.MaxInt32
		prolepticGregorian = 2 // without it Hive 4 takes dates before 1582 as Julian
	)
	m := append(message{}.uint(headerLength, uint64(len(magic))).uint(contentLength, uint64(f.out.Len())), f.stripes...)
	for id, t := range f.types {
		m = m.bytes(types, describe(t, id))
	}
	m = m.uint(footerRows, f.rows)
	for id, t := range f.types {
		m = m.bytes(statistics, f.stats[id].encode(t))
	}
	return m.uint(stride, indexStride).uint(writer, unregistered).uint(calendar, prolepticGregorian)
}
