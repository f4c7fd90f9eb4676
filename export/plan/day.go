package plan

import (
	"context"

	"ch2hive/export/batch"
	"ch2hive/export/clickhouse"
	"ch2hive/export/fault"
	"ch2hive/export/format"
	"ch2hive/export/format/orc"
	"ch2hive/export/format/parquet"
	"ch2hive/export/format/text"
	"ch2hive/export/job"
	"ch2hive/hiveddl"
)

// Day is the plan for one partition, whether its period is an hour, a day or a month.
type Day struct {
	*Plan
	Period job.Period
	Spec   hiveddl.Spec
	// Partition is nil if Hive has none for Spec, or the table has no partitions.
	Partition *hiveddl.Partition
	Layout    hiveddl.Layout
	// Selections has the period's rows in each of Sources.
	Selections []clickhouse.Selection
}

// Day plans one period.
func (p *Plan) Day(ctx context.Context, catalog *hiveddl.Catalog, period job.Period) (d *Day, err error) {
	d = &Day{Plan: p, Period: period, Selections: make([]clickhouse.Selection, len(p.Sources))}
	if d.Spec, err = p.Spec(period); err != nil {
		return nil, err
	}
	for i, source := range p.Sources {
		if d.Selections[i], err = source.On(period); err != nil {
			return nil, err
		}
	}
	if d.Partition, err = p.Partition(ctx, catalog, d.Spec); err != nil {
		return nil, err
	}
	d.Layout, err = p.Table.Layout(d.Partition)
	return d, err
}

// HiveWrites reports whether our files are only staged, for Hive to write the partition's own from.
func (d *Day) HiveWrites() bool { return d.Layout.Format == hiveddl.Other || d.Job.Merge != nil }

// Format returns the writer of the day's files.
func (d *Day) Format() (format.Format, error) {
	switch layout := d.Layout; {
	case d.HiveWrites():
		return orc.New(d.Fields, "snappy")
	case layout.Format == hiveddl.Parquet:
		return parquet.New(d.Fields, layout.Codec)
	case layout.Format == hiveddl.ORC:
		return orc.New(d.Fields, layout.Codec)
	case len(layout.Text.TimestampFormats) > 0 && d.holds(batch.Timestamp):
		return nil, fault.Refused.Errorf("%v sets timestamp.formats, which Hive's two readers apply differently. Fix: use a table without it", d.Table.Name)
	case layout.Text.RawBinary && d.holds(batch.Binary):
		return nil, fault.Refused.Errorf("%v keeps binary columns as raw bytes, which a line of text cannot hold. Fix: unset hive.serialization.decode.binary.as.base64", d.Table.Name)
	default:
		return text.New(d.Fields, layout), nil
	}
}

// Options leaves NULL alone where the table itself spells it as the job's null_string.
func (d *Day) Options() batch.Options {
	options := d.Plan.Options()
	if null := options.NullString; null != nil && d.Layout.Format == hiveddl.Text && *null == string(d.Layout.Text.Null) {
		options.NullString = nil
	}
	return options
}

// LacksEscape reports whether some string could stop the run, for want of an escape character.
func (d *Day) LacksEscape() bool {
	return d.Layout.Format == hiveddl.Text && !d.Layout.Text.Escaped && d.holds(batch.String)
}

func (p *Plan) holds(kind batch.Kind) bool { return anyOfKind(p.Fields, kind) }

func anyOfKind(fields []batch.Field, kind batch.Kind) bool {
	for _, field := range fields {
		if field.Type.Kind == kind || anyOfKind(field.Type.Elems, kind) {
			return true
		}
	}
	return false
}
