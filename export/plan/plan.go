// Package plan works out what a job reads and where it goes, and refuses all that can be refused without reading rows.
// It changes nothing on any server.
package plan

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"time"

	"ch2hive/export/batch"
	"ch2hive/export/clickhouse"
	"ch2hive/export/fault"
	"ch2hive/export/format"
	"ch2hive/export/job"
	"ch2hive/hiveddl"
)

// Plan is a job fitted to its tables. It holds for every day.
type Plan struct {
	Job job.Job
	*Target
	// Columns are the target's, and then any DeletedColumn. Fields are the values that they hold.
	Columns []hiveddl.Column
	Fields  []batch.Field
	Sources []Source
	// Key names the columns by which a merge matches rows.
	Key []string
	// Zone is that of day boundaries.
	Zone *time.Location
}

// New maps the source tables, from DescribeSources, to the target.
func New(ctx context.Context, ch *clickhouse.Client, j job.Job, tables []*clickhouse.Table, target *Target) (p *Plan, err error) {
	p = &Plan{Job: j, Target: target, Columns: target.Table.Columns}
	if j.Merge != nil {
		if err := p.fitMerge(); err != nil {
			return nil, err
		}
	}
	if p.Fields, err = format.Fields(p.Columns); err != nil {
		return nil, fault.Refused.Wrap(err)
	}
	for _, table := range tables {
		source, err := p.newSource(ctx, ch, table)
		if err != nil {
			return nil, err
		}
		if p.Zone != nil && p.Zone.String() != source.zone.String() {
			return nil, fault.Usage.Errorf("the sources' days are in two zones, %s and %s. Fix: choose one with `timezone`", p.Zone, source.zone)
		}
		p.Sources, p.Zone = append(p.Sources, source), source.zone
	}
	return p, nil
}

// Options returns the spellings that the job asks for.
func (p *Plan) Options() batch.Options {
	return batch.Options{TimestampFormat: p.Job.TimestampFormat, NullString: p.Job.NullString}
}

// Mapping lists each Hive column beside what fills it, and then all else in the job that decides what a day holds.
// Manifests store its hash, so a change of wording here makes every stored day look remapped.
func (p *Plan) Mapping() []string {
	var lines []string
	add := func(name string, value any) { lines = append(lines, fmt.Sprintf("%s: %v", name, value)) }
	for _, source := range p.Sources {
		add("source", source.Selection.Table.Name.String()+p.Job.Query)
		for i, column := range source.Selection.Columns {
			add(p.Fields[i].Name+" "+p.Fields[i].Type.Name, spelling(column))
		}
		if source.Date != nil {
			add("date_column", source.Date.Name)
		}
	}
	add("timezone", p.Zone)
	if layout, _ := p.Table.Layout(nil); layout.Format == hiveddl.Text { // DescribeTarget has checked it
		add("text", fmt.Sprintf("delimiter %q, NULL %q, header %d, footer %d", layout.Text.Separators[0], layout.Text.Null, layout.Header, layout.Footer))
	}
	if p.Key != nil {
		add("merge", p.Key)
	}
	if p.Job.Where != "" {
		add("where", p.Job.Where)
	}
	if p.Job.TimestampFormat != nil {
		add("timestamp_format", p.Job.TimestampFormat)
	}
	if p.Job.NullString != nil {
		add("null_string", *p.Job.NullString)
	}
	return lines
}

// MappingHash changes whenever Mapping does.
func (p *Plan) MappingHash() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", p.Mapping()))
	return hex.EncodeToString(sum[:8])
}
