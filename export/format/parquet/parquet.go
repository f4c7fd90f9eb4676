// Package parquet writes Parquet files that Hive 3.1 and 4 read alike, and reads Parquet files as Hive would.
//
// The writer lays out pages itself, from parquet-go's encoders and metadata types,
// because that library's own writers take values one at a time.
package parquet

import (
	"encoding/binary"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	meta "github.com/parquet-go/parquet-go/format"

	"ch2hive/export/batch"
	"ch2hive/export/fault"
	"ch2hive/export/format"
	"ch2hive/export/format/internal/columnar"
)

const (
	magic = "PAR1"
	// Hive reads these keys of the footer. They say how to show timestamps and dates.
	zoneKey       = "writer.time.zone"
	prolepticKey  = "writer.date.proleptic"
	legacyZoneKey = "writer.zone.conversion.legacy"
)

type codec struct {
	id  meta.CompressionCodec
	new func() columnar.Compressor
}

var codecs = map[string]codec{
	"":             {meta.Uncompressed, uncompressed},
	"UNCOMPRESSED": {meta.Uncompressed, uncompressed},
	"SNAPPY":       {meta.Snappy, columnar.Snappy},
	"GZIP":         {meta.Gzip, gzipped},
}

func uncompressed() columnar.Compressor {
	return func(block []byte) ([]byte, error) { return block, nil }
}

func gzipped() columnar.Compressor {
	w, _ := gzip.NewWriterLevel(nil, columnar.DeflateLevel) // only a bad level fails
	return columnar.Streaming(w)
}

// julianTimes are those that Hive 4 reads from an INT96 by the Julian calendar, whatever the footer says, and Hive 3.1 by ours.
var julianTimes = columnar.Gap{
	Has:     func(seconds int64, _ int32) bool { return seconds < columnar.GregorianStart*secondsPerDay },
	Problem: "is before 1582-10-15, and Hive 3 and 4 would read it from Parquet as different days",
	Fix:     "use an ORC or text table or a string column, or say in `columns` what such values become",
}

type layout struct {
	table columnar.Table
	codec codec
}

// New returns the format of a table with these columns and this value of its parquet.compression property.
func New(fields []batch.Field, codec string) (format.Format, error) {
	c, ok := codecs[strings.ToUpper(strings.TrimSpace(codec))]
	if !ok {
		return nil, fault.Usage.Errorf("the table's parquet.compression is %q, but every Hive reads only SNAPPY, GZIP and UNCOMPRESSED. "+
			"Fix: ALTER TABLE ... SET TBLPROPERTIES ('parquet.compression'='SNAPPY'); existing files stay readable", codec)
	}
	return &layout{columnar.Table{Fields: fields, Gap: julianTimes}, c}, nil
}

func (*layout) Extension() string { return ".parquet" }

func (l *layout) Create(w io.Writer) (format.File, error) {
	out, err := columnar.NewOutput(w, magic)
	if err != nil {
		return nil, err
	}
	return &file{layout: l, out: out}, nil
}

type file struct {
	*layout
	out    *columnar.Output
	groups []meta.RowGroup
}

func (f *file) NewWriter(writers int) format.Writer {
	s := &scratch{compress: f.codec.new(), trials: columnar.Trials{}}
	return f.table.NewWriter(writers, func() columnar.Group { return newRowGroup(f, s) })
}

func (f *file) Close() error {
	footer := meta.FileMetaData{
		Version:   1,
		Schema:    schema(f.table.Fields),
		RowGroups: f.groups,
		CreatedBy: "ch2hive version 1.0.0 (build 0)", // the form that Java's reader parses before it trusts statistics
		// Timestamps are stored as if their wall clock were UTC. With these keys no Hive shifts them.
		KeyValueMetadata: []meta.KeyValue{
			{Key: zoneKey, Value: "UTC"},
			{Key: prolepticKey, Value: "true"},
			{Key: legacyZoneKey, Value: "false"},
		},
	}
	for _, g := range f.groups {
		footer.NumRows += g.NumRows
	}
	for _, e := range footer.Schema {
		if e.Type.Valid {
			footer.ColumnOrders = append(footer.ColumnOrders, meta.ColumnOrder{Value: &meta.TypeDefinedOrder{}})
		}
	}
	encoded, err := thrift.Marshal(&thrift.CompactProtocol{}, &footer)
	if err != nil {
		return err
	}
	return f.out.Finish(encoded, binary.LittleEndian.AppendUint32(nil, uint32(len(encoded))), []byte(magic))
}
