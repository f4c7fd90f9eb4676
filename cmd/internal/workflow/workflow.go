// Package workflow builds a daily workflow that DolphinScheduler 2.0.5 and 3.x import.
package workflow

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"time"

	"ch2hive/export/fault"
)

// The date is a parameter of the workflow. Written in a script or as a task's parameter,
// it is off in a backfill on one version or another.
const (
	dateParameter  = "ch2hive_date"
	dateExpression = "$[yyyy-MM-dd-1]"
)

const maxWorkers = 256

// Job is one job to run each day.
type Job struct {
	// Name is the name of its task.
	Name string
	// Args follow "sync" in each of its tasks, and must hold no secret: the scheduler logs every script.
	Args []string
	// Lookback, unless nil, is passed to the task that publishes.
	Lookback *int
}

// Options describe a workflow.
type Options struct {
	Name   string
	Jobs   []Job
	Binary string
	// Workers above 1 gives each job that many tasks that stage a piece, and then one that publishes.
	Workers     int
	WorkerGroup string
	// At is the time of day, as 02:00, in Timezone or else in the scheduler's own zone.
	At       string
	Timezone string
	// From is the day on which the schedule starts.
	From          time.Time
	Retries       int
	RetryInterval time.Duration
	Timeout       time.Duration
}

// Write prints the workflow as JSON. Errors in the options are of the kind fault.Usage.
func Write(out io.Writer, o Options) error {
	at, err := time.Parse("15:04", o.At)
	if err != nil {
		return fault.Usage.Errorf("--at is %q, need a time of day such as 02:00", o.At)
	}
	if err := o.check(); err != nil {
		return err
	}
	g := graph{options: o}
	for _, job := range o.Jobs {
		g.addJob(job)
	}
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode([]object{{
		"processDefinition":       definition(o.Name, g.locations),
		"taskDefinitionList":      g.tasks,
		"processTaskRelationList": g.relations,
		"schedule":                schedule(o, at),
	}})
}

func (o Options) check() error {
	switch {
	case len(o.Jobs) == 0:
		return fault.Usage.Errorf("a workflow needs at least one job")
	case o.Name == "" || o.Binary == "" || o.WorkerGroup == "":
		return fault.Usage.Errorf("--name, --binary and --worker-group cannot be empty")
	case o.Workers < 1 || o.Workers > maxWorkers:
		return fault.Usage.Errorf("--workers is %d, need 1 to %d", o.Workers, maxWorkers)
	case o.Retries < 0:
		return fault.Usage.Errorf("--retries is %d, need 0 or more", o.Retries)
	case o.Timeout < time.Minute || o.RetryInterval < time.Minute:
		return fault.Usage.Errorf("DolphinScheduler counts in minutes, so --timeout and --retry-interval need at least 1m")
	}
	return nil
}

// graph collects tasks, what each waits for, and where it is drawn.
type graph struct {
	options                     Options
	tasks, relations, locations []object
	rows                        int
}

func (g *graph) addJob(job Job) {
	var flags []string
	var pieces []int
	firstRow := g.rows
	if workers := g.options.Workers; workers > 1 {
		flags = []string{"--pieces", strconv.Itoa(workers)}
		for piece := 1; piece <= workers; piece++ {
			name := fmt.Sprintf("%s piece %d of %d", job.Name, piece, workers)
			script := g.script(job, append(flags, "--piece", strconv.Itoa(piece)))
			pieces = append(pieces, g.addTask(name, script, nil, firstRow+piece-1))
		}
	}
	if job.Lookback != nil {
		flags = append(flags, "--lookback", strconv.Itoa(*job.Lookback))
	}
	g.addTask(job.Name, g.script(job, flags), pieces, firstRow)
	g.rows += g.options.Workers
}

// script is one command, so that the task's exit code is that of the run.
func (g *graph) script(job Job, flags []string) string {
	return fmt.Sprintf("exec %s sync %s --date '${%s}'\n",
		quote(g.options.Binary), quote(slices.Concat(job.Args, flags)...), dateParameter)
}

// addTask returns the new task's code.
func (g *graph) addTask(name, script string, after []int, row int) int {
	code, column := len(g.tasks)+1, 1
	if len(after) == 0 {
		after, column = []int{start}, 0
	}
	g.tasks = append(g.tasks, task(g.options, code, name, script))
	g.locations = append(g.locations, object{"taskCode": code, "x": 100 + 400*column, "y": 100 + 80*row})
	for _, before := range after {
		g.relations = append(g.relations, relation(before, code))
	}
	return code
}
