package plan

import (
	"context"
	"slices"
	"strings"
	"time"

	"ch2hive/export/fault"
	"ch2hive/export/job"
	"ch2hive/hiveddl"
)

// Target is the Hive table, and the way in which periods fall into its partitions.
type Target struct {
	Table        *hiveddl.Table
	Partitioning job.Partitioning
	// Existing are the partitions that were registered when the run began.
	Existing []hiveddl.Spec
}

// DescribeTarget asks Hive about the job's target. It needs no ClickHouse.
func DescribeTarget(ctx context.Context, catalog *hiveddl.Catalog, j job.Job) (*Target, error) {
	name, err := hiveddl.ParseName(j.Target)
	if err != nil {
		return nil, fault.Usage.Errorf("target: %w", err)
	}
	t := new(Target)
	if t.Table, err = catalog.Table(ctx, name); err != nil {
		return nil, err
	}
	if _, err := t.Table.Layout(nil); err != nil {
		return nil, err
	}
	var keys []job.Key
	for _, key := range t.Table.PartitionKeys {
		keys = append(keys, job.Key{Name: key.Name, Type: key.Type.String()})
	}
	if len(keys) > 0 {
		if t.Existing, err = catalog.Partitions(ctx, name); err != nil {
			return nil, err
		}
	}
	existing := make([][]string, len(t.Existing))
	for i, spec := range t.Existing {
		existing[i] = valuesOf(spec)
	}
	t.Partitioning, err = j.Partitioning(keys, existing)
	return t, err
}

func valuesOf(spec hiveddl.Spec) []string {
	values := make([]string, len(spec))
	for i, level := range spec {
		values[i] = level.Value
	}
	return values
}

// Spec returns the period's partition.
func (t *Target) Spec(period job.Period) (hiveddl.Spec, error) {
	values := map[string]string{}
	for i, value := range t.Partitioning.Values(period) {
		values[t.Table.PartitionKeys[i].Name] = value
	}
	spec, err := t.Table.Spec(values)
	if err != nil {
		return nil, fault.Usage.Wrap(err)
	}
	for _, other := range t.Existing {
		if !t.sameDate(spec, other) || t.has(spec) {
			continue
		}
		// Without padding, 2024-1-11 and 2024-11-1 are two days in one spelling.
		if _, ours := t.Partitioning.Period(valuesOf(other), period.Zone()); !ours {
			return nil, fault.Refused.Errorf("Hive has this period as %v, and %v would hold its rows a second time. Fix: spell `partition` as the table does", other, spec)
		}
	}
	return spec, fault.Refused.Wrap(t.Table.CheckTwins(spec, t.Existing))
}

// sameDate reports whether two partitions differ at most in their dates' punctuation.
func (t *Target) sameDate(a, b hiveddl.Spec) bool {
	return slices.EqualFunc(a, b, func(x, y hiveddl.KeyValue) bool {
		return x == y || punctuation.Replace(x.Value) == punctuation.Replace(y.Value) && slices.Contains(t.Partitioning.DateKeys(), x.Key)
	})
}

var punctuation = strings.NewReplacer("-", "", "/", "", ".", "", "_", "", " ", "", "T", "")

func (t *Target) has(spec hiveddl.Spec) bool {
	return slices.ContainsFunc(t.Existing, func(other hiveddl.Spec) bool { return slices.Equal(spec, other) })
}

// Partition describes a partition. For one that was not registered when the run began it returns nil, without asking Hive.
func (t *Target) Partition(ctx context.Context, catalog *hiveddl.Catalog, spec hiveddl.Spec) (*hiveddl.Partition, error) {
	if !t.has(spec) {
		return nil, nil
	}
	return catalog.Partition(ctx, t.Table.Name, spec)
}

// HasBefore reports whether the job has a partition for some period before this one.
func (t *Target) HasBefore(period job.Period, zone *time.Location) bool {
	return slices.ContainsFunc(t.Existing, func(spec hiveddl.Spec) bool {
		existing, ok := t.Partitioning.Period(valuesOf(spec), zone)
		return ok && existing.Before(period)
	})
}
