package main

import (
	"github.com/urfave/cli/v2"

	"ch2hive/export"
	"ch2hive/export/fault"
)

func rollbackCommand() *cli.Command {
	return &cli.Command{
		Name:      "rollback",
		Usage:     "put back the version of a day that the last rewrite replaced",
		ArgsUsage: "[JOB...]",
		Description: `The replaced version is kept for 7 days. Rolling back twice is rolling back once.

ch2hive rollback orders --date 2024-10-16
ch2hive rollback orders --date 2024-10-16 --undo`,
		Flags:  jobFlags(dateFlag(), dryRunFlag(), &cli.BoolFlag{Name: "undo", Usage: "reverse a rollback"}),
		Action: rollback,
	}
}

func rollback(c *cli.Context) error {
	if !c.IsSet("date") {
		return fault.Usage.Errorf("rollback needs --date, such as --date yesterday")
	}
	s, err := newSession(c)
	if err != nil {
		return err
	}
	s.request.Undo = c.Bool("undo")
	return s.run((*export.Runner).Rollback)
}
