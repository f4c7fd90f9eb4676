// Benchmark times ch2hive beside the other ways to do its job. scripts/bench builds and starts it.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strings"
)

type options struct {
	commands, shapes, formats, ports, peers []string
	rows, runs                              int
	out, chart                              string
}

func main() {
	log.SetFlags(0)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if err := run(ctx, parseFlags()); err != nil {
		log.Fatal("bench: ", err)
	}
}

func parseFlags() *options {
	o := &options{}
	listFlag(&o.commands, "command", "sync", slices.Sorted(maps.Keys(races)))
	listFlag(&o.shapes, "shape", "statistics", slices.Sorted(maps.Keys(shapes)))
	listFlag(&o.formats, "format", "text", slices.Sorted(maps.Keys(formats)))
	listFlag(&o.ports, "port", "native", []string{"native", "http"})
	listFlag(&o.peers, "peers", "hdfs,igzip,gzip,curl", []string{"hdfs", "igzip", "gzip", "curl", "spark", "floor", "none"})
	flag.IntVar(&o.rows, "rows", 0, "rows a day (default 10000000, but 10000 for backfill and status, which take 30 days)")
	flag.IntVar(&o.runs, "runs", 3, "runs of each contender, of which the median counts")
	flag.StringVar(&o.out, "out", "", "add the results to this `file`, as lines of JSON")
	flag.StringVar(&o.chart, "chart", "", "measure nothing, but print an SVG chart of the results in this `file`")
	flag.Parse()
	if flag.NArg() > 0 || o.rows < 0 || o.runs < 1 {
		flag.Usage()
		os.Exit(2)
	}
	return o
}

// listFlag defines a flag that takes some of the choices with commas between, or "all".
func listFlag(list *[]string, name, initial string, choices []string) {
	*list = strings.Split(initial, ",")
	help := fmt.Sprintf("a `list` of %s; or all (default %s)", strings.Join(choices, ", "), initial)
	flag.Func(name, help, func(text string) error {
		if *list = strings.Split(text, ","); text == "all" {
			*list = choices
		}
		for _, item := range *list {
			if !slices.Contains(choices, item) {
				return fmt.Errorf("%q is not one of %s", item, strings.Join(choices, ", "))
			}
		}
		return nil
	})
}

func run(ctx context.Context, o *options) error {
	if o.chart != "" {
		results, err := loadResults(o.chart)
		if err != nil {
			return err
		}
		drawChart(os.Stdout, results)
		return nil
	}
	servers, err := connect()
	if err != nil {
		return err
	}
	defer servers.Close()
	var failures []error
	for _, command := range o.commands {
		for _, shape := range o.shapes {
			for _, format := range o.formats {
				failures = append(failures, runRace(ctx, newTrack(servers, o, command, shape, format)))
			}
		}
	}
	return errors.Join(failures...)
}

func runRace(ctx context.Context, t *track) error {
	if err := t.load(ctx); err != nil {
		return err
	}
	defer t.clear(context.WithoutCancel(ctx))
	contenders, err := races[t.command](ctx, t)
	if err != nil {
		return err
	}
	result := result{Title: t.title(), Runs: t.runs}
	result.Scores, err = takeTurns(ctx, t.servers, contenders, t.runs)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	printTable(os.Stdout, result)
	if t.out != "" {
		err = errors.Join(err, saveResult(t.out, result))
	}
	return err
}
