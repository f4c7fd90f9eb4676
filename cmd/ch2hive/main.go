// Command ch2hive copies days of ClickHouse rows into Hive partitions.
package main

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	_ "time/tzdata" // a worker may have no zone files

	"github.com/urfave/cli/v2"

	"ch2hive/cmd/internal/render"
	"ch2hive/export/fault"
)

// version is set when a release is built.
var version string

func main() {
	stoppers := []os.Signal{os.Interrupt, syscall.SIGTERM}
	// Listening for a hang-up would undo nohup.
	if !signal.Ignored(syscall.SIGHUP) {
		stoppers = append(stoppers, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), stoppers...)
	// The first signal cleans up and waits for a swap under way. A second one kills, which is safe too.
	context.AfterFunc(ctx, stop)
	// The heap is mostly buffers with no pointers, so collecting often costs little, and keeps the peak near what is in use.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(25)
	}
	stopProfile := startProfile()
	code := run(ctx, os.Args, os.Stdout, os.Stderr)
	stopProfile()
	os.Exit(code)
}

// run is the one place where errors become exit codes.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	app := newApp(stdout, stderr)
	err := app.RunContext(ctx, flagsFirst(app, args))
	if err == nil {
		return 0
	}
	if !errors.Is(err, errShown) {
		render.NewConsole(stdout, stderr).Error(app.Name, err)
	}
	return int(fault.KindOf(err))
}

// errShown stands for failures that have already been printed.
var errShown = errors.New("see above")

func newApp(stdout, stderr io.Writer) *cli.App {
	app := &cli.App{
		Name:    "ch2hive",
		Usage:   "copy days of ClickHouse rows into Hive partitions, exactly or not at all",
		Version: buildVersion(),
		Description: `export CH2HIVE_CLICKHOUSE=clickhouse://user@ch1:9000
export CH2HIVE_HIVE=hive2://user@hs2:10000
ch2hive sync --source shop.orders --target dwd.orders

Exit codes: 0 done; 1 failed, a retry may help; 2 usage or configuration; 3 refused, to protect data;
4 another run holds the partition; 5 Hive and ClickHouse differ.`,
		Commands: []*cli.Command{
			syncCommand(),
			backfillCommand(),
			statusCommand(),
			verifyCommand(),
			rollbackCommand(),
			restoreCommand(),
			ddlCommand(),
			importKettleCommand(),
			workflowCommand(),
		},
		Action:               noCommand,
		Writer:               stdout,
		ErrWriter:            stderr,
		OnUsageError:         usageError,
		ExitErrHandler:       func(*cli.Context, error) {},
		EnableBashCompletion: true,
	}
	for _, command := range app.Commands {
		command.OnUsageError, command.HideHelpCommand = usageError, true
	}
	return app
}

func noCommand(c *cli.Context) error {
	if !c.Args().Present() {
		c.App.Writer = c.App.ErrWriter
		_ = cli.ShowAppHelp(c) // it only writes
		return fault.Usage.Wrap(errShown)
	}
	return fault.Usage.Errorf("there is no such command. See ch2hive --help")
}

func usageError(c *cli.Context, err error, _ bool) error {
	return fault.Usage.Errorf("%w. See %s --help", err, c.Command.HelpName)
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
