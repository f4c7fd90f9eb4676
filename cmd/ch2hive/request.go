package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"ch2hive/export"
	"ch2hive/export/fault"
	"ch2hive/export/job"
)

// request reads the flags that describe this run and not its job. A command lacks some of them, which stay unset.
func request(c *cli.Context) (r export.Request, err error) {
	r = export.Request{Force: c.Bool("force"), DryRun: c.Bool("dry-run")}
	for name, date := range map[string]*job.Date{"date": &r.Date, "from": &r.From, "to": &r.To} {
		if !c.IsSet(name) {
			continue
		}
		if *date, err = job.ParseDate(c.String(name)); err != nil {
			return r, fmt.Errorf("--%s: %w", name, err)
		}
	}
	for name, count := range map[string]*int{"piece": &r.Piece, "parallel": &r.Parallel} {
		if *count = c.Int(name); c.IsSet(name) && *count < 1 {
			return r, fault.Usage.Errorf("--%s is %d, but counts from 1", name, *count)
		}
	}
	if c.IsSet("date") && (c.IsSet("from") || c.IsSet("to")) {
		return r, fault.Usage.Errorf("give either --date, or --from and --to")
	}
	return r, nil
}
