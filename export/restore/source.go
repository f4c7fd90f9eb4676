package restore

import (
	"cmp"
	"context"
	"errors"

	"ch2hive/export/batch"
	"ch2hive/export/fault"
	"ch2hive/export/format"
	"ch2hive/export/format/parquet"
	"ch2hive/export/format/text"
	"ch2hive/export/publish"
	"ch2hive/hiveddl"
)

// source is one whole version of a partition.
type source struct {
	layout hiveddl.Layout
	// fields are all the Hive table's.
	fields []batch.Field
	// State is empty for a partition whose files only Hive keeps track of.
	publish.State
	// whyHive, unless nil, is the reason not to read the files directly.
	whyHive error
}

func (r *run) findPartition(ctx context.Context) (err error) {
	if len(r.Spec) == 0 {
		return nil
	}
	if r.partition, err = r.Catalog.Partition(ctx, r.Table.Name, r.Spec); err == nil && r.partition == nil {
		return fault.Refused.Errorf("%v has no partition %v. Fix: see `ch2hive status` for the days that it has, or register this one with MSCK REPAIR TABLE", r.Table.Name, r.Spec)
	}
	if err == nil && len(r.partition.Columns) < len(r.Table.Columns) {
		r.ReverseDay, err = r.Within(len(r.partition.Columns))
	}
	return err
}

// open fails with a passing error while the partition's files are being swapped.
func (r *run) open(ctx context.Context) (s source, err error) {
	var layoutErr, fieldsErr, placeErr error
	s.layout, layoutErr = r.Table.Layout(r.partition)
	s.fields, fieldsErr = format.Fields(r.Table.Columns)
	if !s.layout.Transactional {
		if s.State, err = r.HDFS.Snapshot(ctx, r.Spec, r.partition); fault.KindOf(err) == fault.Refused {
			placeErr = errors.New("its files are in an unusual place")
		} else if err != nil {
			return s, err
		}
	}
	if s.Intact && !r.Force {
		if err := r.CheckMapping(s.Manifest.Mapping.Columns); err != nil {
			return s, err
		}
	}
	s.whyHive = cmp.Or(layoutErr, fieldsErr, placeErr, s.obstacle())
	r.Files, r.Bytes = len(s.Files), 0
	for _, file := range s.Files {
		r.Bytes += file.Size
	}
	return s, nil
}

func (s source) obstacle() error {
	switch l := s.layout; {
	case l.Format == hiveddl.Other:
		return errors.New(l.Reason)
	case l.Format != hiveddl.Text && l.Format != hiveddl.Parquet:
		return errors.New("it is stored as " + l.Format.String())
	case l.Positional:
		return errors.New("its columns go by position")
	case len(l.Missing) > 0:
		return errors.New("the partition has fewer columns than the table")
	case len(s.Subdirs) > 0:
		return errors.New("it has subdirectories")
	}
	return nil
}

func needsHive(err error) bool {
	return errors.Is(err, text.ErrIrregular) || errors.Is(err, text.ErrCodec) || errors.Is(err, parquet.ErrUnsupported)
}

// confirm fails if a swap overlapped the read, which then proves nothing, whether it failed or not.
func (r *run) confirm(ctx context.Context, s source) error {
	if s.Dir == "" {
		return nil
	}
	return r.HDFS.Confirm(ctx, s.State)
}

// expected is the number of rows that a manifest promises, or 0.
func (s source) expected() int64 {
	if !s.Intact {
		return 0
	}
	return s.Manifest.Rows
}
