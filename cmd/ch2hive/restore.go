package main

import (
	"strings"

	"github.com/urfave/cli/v2"

	"ch2hive/export"
	"ch2hive/export/clickhouse/chsql"
	"ch2hive/export/fault"
)

func restoreCommand() *cli.Command {
	const guards = "Guards:"
	return &cli.Command{
		Name:      "restore",
		Usage:     "bring days back from Hive into ClickHouse, replacing them there",
		ArgsUsage: "[JOB...]",
		Description: `Other days stay as they are, and running it again is always safe.

   ch2hive restore orders --date 2024-10-16
   ch2hive restore orders --from 2024-09-01 --to 2024-09-30 --into shop.orders_2024`,
		Flags: jobFlags(rangeFlags(
			dateFlag(),
			dryRunFlag(),
			&cli.StringFlag{Name: "into", Usage: "restore into `DB.TABLE`, which is created like the source, without its TTL, if it is missing", DefaultText: "the source"},
			&cli.StringFlag{Name: "threads", Usage: "parse on `N` cores", DefaultText: "all that the process may use"},
			&cli.BoolFlag{Category: guards, Name: "allow-shrink", Usage: "replace a day with fewer rows"},
			&cli.BoolFlag{Category: guards, Name: "force", Usage: "replace a day even with no rows, or with values that Hive holds less exactly"},
		)...),
		Action: restore,
	}
}

func restore(c *cli.Context) error {
	if !c.IsSet("date") && (!c.IsSet("from") || !c.IsSet("to")) {
		return fault.Usage.Errorf("restore needs --date, or --from and --to, such as --date 2024-10-16")
	}
	into := strings.TrimSpace(c.String("into"))
	// A bare name would land in the connection's database, which is seldom the source's.
	if name, err := chsql.ParseName(into); c.IsSet("into") && (err != nil || name.Database == "") {
		return fault.Usage.Errorf("--into is %q, but must be DB.TABLE. Fix: name both, or leave it out to restore into the job's source", into)
	}
	s, err := newSession(c)
	if err != nil {
		return err
	}
	if s.request.Into = into; into != "" && len(s.names) > 1 {
		return fault.Usage.Errorf("--into names one table, but %d jobs are chosen. Fix: name one", len(s.names))
	}
	err = s.run((*export.Runner).Restore)
	if len(s.results) > 1 && !c.Bool("json") {
		s.console.Summary(s.results)
	}
	return err
}
