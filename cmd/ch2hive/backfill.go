package main

import (
	"strconv"

	"github.com/urfave/cli/v2"

	"ch2hive/export"
	"ch2hive/export/fault"
)

func backfillCommand() *cli.Command {
	return &cli.Command{
		Name:      "backfill",
		Usage:     "write the days of a range that are missing or changed",
		ArgsUsage: "[JOB...]",
		Description: `It goes on past a day that fails, and a rerun does only what is left.

ch2hive backfill orders --from 2024-10-01 --to 2024-10-16
ch2hive backfill --source shop.orders --target dwd.orders --from 20241001 --to yesterday --force`,
		Flags: writeFlags(rangeFlags(
			&cli.IntFlag{Name: "parallel", Usage: "write `N` days at once", DefaultText: strconv.Itoa(export.DefaultParallel) + ", or --threads if that is fewer"},
		)...),
		Action: func(c *cli.Context) error {
			if !c.IsSet("from") || !c.IsSet("to") {
				return fault.Usage.Errorf("backfill needs --from and --to, such as --from 2024-10-01 --to yesterday")
			}
			return write(c, (*export.Runner).Backfill)
		},
	}
}
