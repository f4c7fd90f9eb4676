package main

import (
	"github.com/urfave/cli/v2"

	"ch2hive/export"
)

func syncCommand() *cli.Command {
	return &cli.Command{
		Name:      "sync",
		Usage:     "write or rewrite one day (default: yesterday)",
		ArgsUsage: "[JOB...]",
		Description: `Readers get the whole old day, the whole new day or an error, and running it again is always safe.

ch2hive sync --source shop.orders --target dwd.orders
ch2hive sync orders --date 2024-10-16 --dry-run
ch2hive sync --all --lookback 3 --json`,
		Flags: writeFlags(
			dateFlag(),
			&cli.StringFlag{Name: "lookback", Usage: "also repair the `N` days before it that are missing or changed"},
			&cli.IntFlag{Name: "piece", Usage: "only stage piece `I`, from 1 to --pieces; the run without it publishes", DefaultText: "all"},
		),
		Action: func(c *cli.Context) error { return write(c, (*export.Runner).Sync) },
	}
}

// write runs a command that writes days, and sums up if there were several.
func write(c *cli.Context, do operation) error {
	s, err := newSession(c)
	if err != nil {
		return err
	}
	s.measured = true
	err = s.run(do)
	if len(s.results) > 1 && !c.Bool("json") {
		s.console.Summary(s.results)
	}
	return err
}
