package main

import (
	"cmp"
	"os"
	"path/filepath"
	"time"

	"github.com/urfave/cli/v2"

	"ch2hive/cmd/internal/jobfile"
	"ch2hive/cmd/internal/workflow"
	"ch2hive/export/job"
)

const defaultLookback = 3

func workflowCommand() *cli.Command {
	const which, when, tasks = "Which job:", "Schedule:", "Tasks:"
	return &cli.Command{
		Name:      "workflow",
		Usage:     "print a daily DolphinScheduler workflow to import",
		ArgsUsage: "[JOB...]",
		Description: `It suits DolphinScheduler 2.0.5 and 3.x, needs no server and holds no secret.
Every worker needs the binary and the job file, at the same paths.

ch2hive workflow --all > workflow.json
ch2hive workflow orders --at 01:30 --workers 4 --worker-group etl > workflow.json`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "name", Value: "ch2hive", Usage: "the workflow's `NAME`"},
			&cli.StringFlag{Category: which, Name: "source", Usage: "the ClickHouse table, as `DB.TABLE`"},
			&cli.StringFlag{Category: which, Name: "target", Usage: "the Hive table, as `DB.TABLE`"},
			&cli.StringFlag{Category: which, Name: "config", Usage: "the job `FILE`", DefaultText: "$CH2HIVE_CONFIG, else " + jobfile.DefaultPath},
			&cli.BoolFlag{Category: which, Name: "all", Usage: "every job in the job file"},
			&cli.StringFlag{Category: when, Name: "at", Value: "02:00", Usage: "the `TIME` of day"},
			&cli.StringFlag{Category: when, Name: "timezone", Usage: "the `ZONE` of that time", DefaultText: "the scheduler's"},
			&cli.StringFlag{Category: tasks, Name: "lookback", Usage: "also repair the `N` days before", DefaultText: "the job's, else 3"},
			&cli.IntFlag{Category: tasks, Name: "workers", Value: 1, Usage: "share each day among `N` tasks, and publish it in one more"},
			&cli.StringFlag{Category: tasks, Name: "worker-group", Value: "default", Usage: "the `GROUP` that runs the tasks"},
			&cli.StringFlag{Category: tasks, Name: "binary", Value: "ch2hive", Usage: "the program's `PATH` on the workers"},
			&cli.IntFlag{Category: tasks, Name: "retries", Value: 3, Usage: "retry a failed task `N` times"},
			&cli.DurationFlag{Category: tasks, Name: "retry-interval", Value: 5 * time.Minute, Usage: "wait `DURATION` before a retry"},
			&cli.DurationFlag{Category: tasks, Name: "timeout", Value: 2 * time.Hour, Usage: "fail a task after `DURATION`"},
		},
		Action: printWorkflow,
	}
}

func printWorkflow(c *cli.Context) error {
	// The flags that are also keys of a job are read as those are.
	var given job.Job
	for key, text := range overrides(c) {
		if err := given.Set(key, text); err != nil {
			return err
		}
	}
	jobs, err := workflowJobs(c, given)
	if err != nil {
		return err
	}
	return workflow.Write(c.App.Writer, workflow.Options{
		Name: c.String("name"), Jobs: jobs, Binary: c.String("binary"), Workers: c.Int("workers"), WorkerGroup: c.String("worker-group"),
		At: c.String("at"), Timezone: given.Timezone, From: time.Now(),
		Retries: c.Int("retries"), RetryInterval: c.Duration("retry-interval"), Timeout: c.Duration("timeout"),
	})
}

// workflowJobs reads no value of a job that needs a variable, since those are set on the workers and not here.
func workflowJobs(c *cli.Context, given job.Job) ([]workflow.Job, error) {
	file, err := loadJobFile(c)
	if err != nil {
		return nil, err
	}
	names, err := selectJobs(c, file, false)
	if err != nil {
		return nil, err
	}
	flags, err := taskFlags(c)
	if err != nil {
		return nil, err
	}
	jobs := make([]workflow.Job, len(names))
	for i, name := range names {
		jobs[i] = workflow.Job{Name: cmp.Or(name, given.Target), Args: flags}
		if name != "" {
			jobs[i].Args = append([]string{name}, flags...)
		}
		if c.IsSet("lookback") {
			jobs[i].Lookback = &given.Lookback
		} else if needsLookback(file, name) {
			jobs[i].Lookback = new(defaultLookback)
		}
	}
	return jobs, nil
}

// taskFlags gives the job file by its whole path, since each task runs in a directory of its own.
func taskFlags(c *cli.Context) (flags []string, err error) {
	if config := cmp.Or(c.String("config"), os.Getenv("CH2HIVE_CONFIG")); config != "" {
		if config, err = filepath.Abs(config); err != nil {
			return nil, err
		}
		flags = []string{"--config", config}
	}
	for _, name := range []string{"source", "target"} {
		if c.IsSet(name) {
			flags = append(flags, "--"+name, c.String(name))
		}
	}
	return flags, nil
}

// needsLookback is false for a job that has its own, and for a snapshot, whose past is gone.
func needsLookback(file *jobfile.File, name string) bool {
	_, hasOwn := file.Text(name, "lookback")
	var j job.Job
	for _, key := range []string{"date_column", "query", "where"} {
		if text, ok := file.Text(name, key); ok {
			_ = j.Set(key, text) // the run reports a bad value
		}
	}
	return !hasOwn && !j.Snapshot()
}
