package restore

import (
	"context"
	"strings"

	"ch2hive/export/clickhouse"
	"ch2hive/export/clickhouse/chconn"
	"ch2hive/export/clickhouse/chsql"
	"ch2hive/export/fault"
	"ch2hive/export/job"
	"ch2hive/export/plan"
)

const codeUnknownTable = 60

// Open plans the job's way back into its source or, unless that is empty, into the table named by into.
// It creates that one if it is missing, except for a dry run. Close the Restorer afterwards.
func (r *Restorer) Open(ctx context.Context, j job.Job, target *plan.Target, into string, dryRun bool) (*plan.Reverse, error) {
	table, err := r.describe(ctx, j, into)
	missing := into != "" && chconn.HasCode(err, codeUnknownTable)
	if missing {
		table, err = r.model(ctx, j)
	}
	if err != nil {
		return nil, err
	}
	elsewhere := missing || into != "" && !isSource(j, table.Name)
	if !elsewhere && (len(j.Sources) != 1 || j.Merge != nil) {
		return nil, fault.Refused.Errorf("Hive holds what the job's query, merge or several sources made of ClickHouse's rows, which cannot be reversed. %s", intoFix)
	}
	p, err := plan.NewReverse(ctx, r.ClickHouse, j, table, target, elsewhere)
	if err != nil {
		return nil, err
	}
	if r.Into = table.Name; !missing {
		return p, r.connect(ctx, table)
	}
	if r.Into, _ = chsql.ParseName(into); dryRun { // describe has checked the name
		r.notes = []string{r.Into.String() + " would be created like " + table.Name.String() + ", without a TTL"}
		return p, nil
	}
	r.Log.Info("creating the table, without a TTL", "table", r.Into, "like", table.Name)
	if err := r.ClickHouse.CreateLike(ctx, table, r.Into); err != nil {
		return nil, err
	}
	return r.Open(ctx, j, target, into, dryRun)
}

func (r *Restorer) describe(ctx context.Context, j job.Job, into string) (*clickhouse.Table, error) {
	if into == "" {
		return r.model(ctx, j)
	}
	return r.ClickHouse.DescribeTable(ctx, into)
}

// model describes the job's first source.
func (r *Restorer) model(ctx context.Context, j job.Job) (*clickhouse.Table, error) {
	if len(j.Sources) == 0 {
		return nil, fault.Refused.Errorf("the job has a query, which cannot be reversed. Fix: create a table for its rows, and name it with --into")
	}
	tables, err := plan.DescribeSources(ctx, r.ClickHouse, j)
	if err != nil {
		return nil, err
	}
	return tables[0], nil
}

func isSource(j job.Job, table chsql.Name) bool {
	for _, source := range j.Sources {
		name, err := chsql.ParseName(source)
		if err == nil && name.Table == table.Table && (name.Database == "" || name.Database == table.Database) {
			return true
		}
	}
	return false
}

func (r *Restorer) connect(ctx context.Context, table *clickhouse.Table) (err error) {
	if r.destination, err = r.ClickHouse.Destination(ctx, table); err != nil {
		return err
	}
	views, err := r.destination.Views(ctx)
	if len(views) > 0 {
		r.notes = []string{"these materialized views do not get the restored rows: " + strings.Join(views, ", ")}
	}
	return err
}

// Close ends the connections to the table's shards.
func (r *Restorer) Close() {
	if r.destination != nil {
		r.destination.Close()
	}
}
