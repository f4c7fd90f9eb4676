package main

import (
	"github.com/urfave/cli/v2"

	"ch2hive/export"
)

func statusCommand() *cli.Command {
	return &cli.Command{
		Name:      "status",
		Usage:     "show which days Hive has, and how soon ClickHouse forgets them",
		ArgsUsage: "[JOB...]",
		Description: `It shows the last 14 days of one job, or a line for each of several. It changes nothing, and exits 5 if a day needs attention.

ch2hive status
ch2hive status orders --from 2024-10-01 --to 2024-10-16 --json`,
		Flags:  jobFlags(rangeFlags(dateFlag())...),
		Action: status,
	}
}

func status(c *cli.Context) error {
	s, err := newSession(c)
	if err != nil {
		return err
	}
	s.show = func(export.Result) {}
	err = s.run((*export.Runner).Status)
	switch {
	case c.Bool("json"):
	case len(s.names) > 1:
		s.console.JobTable(s.results)
	default:
		s.console.DayTable(s.results)
	}
	return err
}
