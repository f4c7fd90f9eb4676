package main

import (
	"strings"

	"github.com/urfave/cli/v2"

	"ch2hive/cmd/internal/kettle"
	"ch2hive/cmd/internal/render"
	"ch2hive/export/fault"
)

func importKettleCommand() *cli.Command {
	return &cli.Command{
		Name:      "import-kettle",
		Usage:     "turn Kettle transformations into a job file",
		ArgsUsage: "FILE|FOLDER...",
		Description: `Reads .ktr files, folders of them or a repository export, and needs no server. Comments in the job file say what
will differ from Kettle. A transformation that cannot be translated whole is left out, and the exit code is then 2.

ch2hive import-kettle repository.xml > jobs.yaml
ch2hive import-kettle orders.ktr --target dwd.orders > jobs.yaml`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "target", Usage: "the Hive table, as `DB.TABLE`", DefaultText: "the one in the output's path"},
		},
		Action: importKettle,
	}
}

func importKettle(c *cli.Context) error {
	if !c.Args().Present() {
		return fault.Usage.Errorf("import-kettle needs a .ktr file, a folder of them or a repository export")
	}
	if c.IsSet("target") && strings.TrimSpace(c.String("target")) == "" {
		return fault.Usage.Errorf("--target is empty. Fix: name the Hive table as DB.TABLE")
	}
	outcomes, err := kettle.Import(c.Args().Slice(), c.String("target"))
	if err != nil {
		return err
	}
	if err := kettle.Write(c.App.Writer, outcomes); err != nil {
		return err
	}
	console, failed := render.NewConsole(c.App.Writer, c.App.ErrWriter), 0
	for _, outcome := range outcomes {
		for _, note := range outcome.Notes {
			console.Logger(outcome.Name).Info(note)
		}
		if outcome.Err != nil {
			console.Error(outcome.Name, outcome.Err)
			failed++
		}
	}
	if failed > 0 {
		return fault.Usage.Errorf("%d of %d were not imported", failed, len(outcomes))
	}
	return nil
}
