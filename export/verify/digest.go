package verify

import (
	"context"
	"fmt"
)

// Digest stands for a set of rows in any order. Two are equal if Hive reads the same values.
type Digest struct {
	Rows int64
	Sum  uint64
}

// String is the form that manifests store.
func (d Digest) String() string { return fmt.Sprintf("%d:%016x", d.Rows, d.Sum) }

// Digest has Hive read every row.
func (r Relation) Digest(ctx context.Context) (Digest, error) {
	rows, err := hiveRows{r}.query(ctx, query{where: everyRow, list: func(d dialect) []string {
		return []string{"count(*)", "coalesce(" + d.sum(rowHashColumn) + ", 0)"}
	}})
	if err != nil {
		return Digest{}, err
	}
	if len(rows) != 1 {
		return Digest{}, fmt.Errorf("the digest of %v came back as %d rows", r.Table, len(rows))
	}
	numbers, err := parseNumbers(rows[0])
	if err != nil {
		return Digest{}, err
	}
	return Digest{int64(numbers[0]), numbers[1]}, nil
}

// DifferingColumns names the columns in which two relations of the same fields hold other values. Neither may be empty.
func (r Relation) DifferingColumns(ctx context.Context, other Relation) (names []string, err error) {
	columns, err := sides{sources: []engine{hiveRows{r}}, target: hiveRows{other}, fields: r.Fields}.differingColumns(ctx)
	for _, i := range columns {
		names = append(names, r.Fields[i].Name)
	}
	return names, err
}
