package main

import (
	"cmp"
	"errors"
	"io/fs"
	"os"

	"github.com/urfave/cli/v2"

	"ch2hive/cmd/internal/jobfile"
	"ch2hive/export/fault"
)

// loadJobFile reads the file that was asked for. Only the default one may be missing.
func loadJobFile(c *cli.Context) (*jobfile.File, error) {
	asked := cmp.Or(c.String("config"), os.Getenv("CH2HIVE_CONFIG"))
	file, err := jobfile.Load(cmp.Or(asked, jobfile.DefaultPath))
	if asked == "" && errors.Is(err, fs.ErrNotExist) {
		if !c.IsSet("source") || !c.IsSet("target") || c.Args().Present() {
			return nil, fault.Usage.Errorf("there is no job: give --source and --target, or a job file with --config (%s does not exist)", jobfile.DefaultPath)
		}
		return new(jobfile.File), nil
	}
	return file, err
}

// selectJobs returns the names of the jobs to run. The job of --source and --target has the empty name.
func selectJobs(c *cli.Context, file *jobfile.File, allByDefault bool) ([]string, error) {
	unnamed := !c.Args().Present() && !c.Bool("all")
	if unnamed && c.IsSet("source") && c.IsSet("target") {
		return []string{""}, nil
	}
	names, err := file.Select(c.Args().Slice(), c.Bool("all") || unnamed && allByDefault)
	if len(names) > 1 && (c.IsSet("source") || c.IsSet("target")) {
		return nil, fault.Usage.Errorf("--source and --target describe one job, but %d are chosen. Fix: name one", len(names))
	}
	return names, err
}
