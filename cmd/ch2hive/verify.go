package main

import (
	"github.com/urfave/cli/v2"

	"ch2hive/export"
	"ch2hive/export/fault"
)

func verifyCommand() *cli.Command {
	return &cli.Command{
		Name:      "verify",
		Usage:     "compare what Hive reads with what ClickHouse holds (default: yesterday)",
		ArgsUsage: "[JOB...]",
		Description: `It works on any tool's files, changes nothing, and exits 5 on a difference.
For a day that ClickHouse has forgotten, it checks the files against the manifest.

ch2hive verify orders --date 2024-10-16
ch2hive verify --all --from 2024-10-10 --to yesterday --json`,
		Flags:  jobFlags(rangeFlags(dateFlag())...),
		Action: verify,
	}
}

func verify(c *cli.Context) error {
	if c.IsSet("to") && !c.IsSet("from") {
		return fault.Usage.Errorf("--to needs --from, such as --from 2024-10-01 --to yesterday")
	}
	s, err := newSession(c)
	if err != nil {
		return err
	}
	return s.run((*export.Runner).Verify)
}
