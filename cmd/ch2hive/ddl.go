package main

import (
	"strings"

	"github.com/urfave/cli/v2"

	"ch2hive/export"
	"ch2hive/export/fault"
	"ch2hive/hiveddl"
)

func ddlCommand() *cli.Command {
	return &cli.Command{
		Name:      "ddl",
		Usage:     "print the CREATE TABLE, new columns or escape character that the source calls for",
		ArgsUsage: "[JOB...]",
		Description: `Its output is SQL that beeline runs. It never drops or narrows anything.

ch2hive ddl --source shop.orders --target dwd.orders
ch2hive ddl orders --format parquet --apply`,
		Flags: jobFlags(
			&cli.StringFlag{Name: "format", Usage: "store a new table as `text`, parquet or orc", DefaultText: "text, or orc if a column is nested"},
			&cli.BoolFlag{Name: "apply", Usage: "run the statements too"},
			dryRunFlag(),
		),
		Action: ddl,
	}
}

var newFormats = map[string]hiveddl.Format{"text": hiveddl.Text, "parquet": hiveddl.Parquet, "orc": hiveddl.ORC}

func ddl(c *cli.Context) error {
	format, known := newFormats[strings.ToLower(c.String("format"))]
	if c.IsSet("format") && !known {
		return fault.Usage.Errorf("--format is %q, but must be text, parquet or orc", c.String("format"))
	}
	s, err := newSession(c)
	if err != nil {
		return err
	}
	s.request.Format, s.request.DryRun, s.show = format, s.request.DryRun || !c.Bool("apply"), s.console.SQL
	return s.run((*export.Runner).DDL)
}
