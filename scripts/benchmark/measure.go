package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"slices"
	"time"
)

// contender is one way to do a job. Only run is timed.
type contender struct {
	name  string
	reset func(context.Context) error // before each run; may be nil
	run   func(context.Context) (cost, error)
	// check judges the last run, and returns the size of its files. It may be nil.
	check func(context.Context) (int64, error)
}

// score is a contender's medians.
type score struct {
	Name          string  `json:"name"`
	Seconds       float64 `json:"seconds"`
	Fastest       float64 `json:"fastest"`
	Slowest       float64 `json:"slowest"`
	ClickHouseCPU float64 `json:"clickhouse_cpu"`
	ClientCPU     float64 `json:"client_cpu"`
	Memory        int64   `json:"memory"`
	Bytes         int64   `json:"bytes"`
	Failed        bool    `json:"failed,omitempty"`
}

// takeTurns runs the contenders in rounds, each begun by the next of them, so that a drift in the machine's speed
// favours none. One that fails drops out.
func takeTurns(ctx context.Context, s *servers, contenders []contender, rounds int) ([]score, error) {
	samples := make([][]score, len(contenders))
	failures := make([]error, len(contenders))
	for round := range rounds {
		for turn := range contenders {
			i := (round + turn) % len(contenders)
			if failures[i] != nil {
				continue
			}
			var sample score
			sample, failures[i] = measure(ctx, s, contenders[i])
			samples[i] = append(samples[i], sample)
			log.Printf("round %d: %s: %.2f s", round+1, contenders[i].name, sample.Seconds)
		}
	}
	scores := make([]score, len(contenders))
	for i, c := range contenders {
		scores[i] = summarize(c.name, samples[i])
		if failures[i] == nil && c.check != nil {
			scores[i].Bytes, failures[i] = c.check(ctx)
		}
		if failures[i] != nil {
			scores[i], failures[i] = score{Name: c.name, Failed: true}, fmt.Errorf("%s: %w", c.name, failures[i])
		}
	}
	return scores, errors.Join(failures...)
}

func measure(ctx context.Context, s *servers, c contender) (score, error) {
	if c.reset != nil {
		if err := c.reset(ctx); err != nil {
			return score{}, err
		}
	}
	before, errBefore := s.clickHouseCPU()
	start := time.Now()
	used, err := c.run(ctx)
	seconds := time.Since(start).Seconds()
	after, errAfter := s.clickHouseCPU()
	return score{Seconds: seconds, ClickHouseCPU: after - before, ClientCPU: used.cpu, Memory: used.memory},
		errors.Join(err, errBefore, errAfter)
}

func summarize(name string, samples []score) score {
	var seconds, serverCPU, clientCPU, memory []float64
	for _, s := range samples {
		seconds, serverCPU = append(seconds, s.Seconds), append(serverCPU, s.ClickHouseCPU)
		clientCPU, memory = append(clientCPU, s.ClientCPU), append(memory, float64(s.Memory))
	}
	return score{
		Name: name, Seconds: median(seconds), Fastest: slices.Min(seconds), Slowest: slices.Max(seconds),
		ClickHouseCPU: median(serverCPU), ClientCPU: median(clientCPU), Memory: int64(median(memory)),
	}
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
