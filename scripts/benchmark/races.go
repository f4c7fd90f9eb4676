package main

import (
	"context"
	"fmt"
)

// races gives each command's contenders, ch2hive first.
var races = map[string]func(context.Context, *track) ([]contender, error){
	"sync": syncRace, "backfill": backfillRace, "status": statusRace, "verify": verifyRace, "restore": restoreRace,
}

// ours is the table that ch2hive fills through the first of the chosen ports.
const ours target = "ch2hive_0"

// ch2hive runs the binary. Its arguments get the job and the URL of one of ClickHouse's ports.
func (t *track) ch2hive(ctx context.Context, port string, to target, args ...string) (cost, error) {
	url := map[string]string{"native": t.ClickHouseURL, "http": t.HTTPURL}[port]
	return t.execute(ctx, ".build/ch2hive", append(args, "--clickhouse", url, "--source", t.source, "--target", to.table())...)
}

// eachPort returns a contender for each chosen port, with a target of its own.
func (t *track) eachPort(build func(name, port string, to target) contender) []contender {
	var contenders []contender
	for i, port := range t.ports {
		name := map[string]string{"native": "ch2hive", "http": "ch2hive over HTTP"}[port]
		contenders = append(contenders, build(name, port, target(fmt.Sprint("ch2hive_", i))))
	}
	return contenders
}

// writer is a contender that fills an empty target.
func (t *track) writer(name string, to target, run func(context.Context) (cost, error)) contender {
	return contender{
		name: name, run: run,
		reset: func(ctx context.Context) error { return t.empty(ctx, to) },
		check: func(ctx context.Context) (int64, error) { return t.checkHive(ctx, to) },
	}
}

// writers is ch2hive filling an empty target through each port.
func (t *track) writers(args ...string) []contender {
	return t.eachPort(func(name, port string, to target) contender {
		return t.writer(name, to, func(ctx context.Context) (cost, error) { return t.ch2hive(ctx, port, to, args...) })
	})
}

// readers fills our table once, and returns ch2hive working on it through each port.
func (t *track) readers(ctx context.Context, args ...string) ([]contender, error) {
	if err := t.empty(ctx, ours); err != nil {
		return nil, err
	}
	_, err := t.ch2hive(ctx, t.ports[0], ours, t.allDays("backfill")...)
	return t.eachPort(func(name, port string, _ target) contender {
		return contender{name: name, run: func(ctx context.Context) (cost, error) { return t.ch2hive(ctx, port, ours, args...) }}
	}), err
}

func (t *track) allDays(command string) []string {
	return []string{command, "--from", t.days[0], "--to", t.days[len(t.days)-1]}
}

func syncRace(ctx context.Context, t *track) ([]contender, error) {
	peers, err := t.exportPeers(ctx)
	return append(t.writers("sync", "--date", t.days[0]), peers...), err
}

func backfillRace(_ context.Context, t *track) ([]contender, error) {
	const to = "daily"
	daily := t.writer("ch2hive sync, day by day", to, func(ctx context.Context) (total cost, _ error) {
		for _, day := range t.days {
			used, err := t.ch2hive(ctx, t.ports[0], to, "sync", "--date", day)
			if err != nil {
				return total, err
			}
			total = cost{total.cpu + used.cpu, max(total.memory, used.memory)}
		}
		return total, nil
	})
	return append(t.writers(t.allDays("backfill")...), daily), nil
}

func statusRace(ctx context.Context, t *track) ([]contender, error) {
	contenders, err := t.readers(ctx, t.allDays("status")...)
	return append(contenders, t.counting()), err
}

func verifyRace(ctx context.Context, t *track) ([]contender, error) {
	contenders, err := t.readers(ctx, "verify", "--date", t.days[0])
	return append(contenders, t.counting()), err
}

// counting is the check that people make by hand. It compares no values.
func (t *track) counting() contender {
	return contender{name: "count(*) on each side", run: func(ctx context.Context) (cost, error) {
		const count = "SELECT day, count(*) FROM %s GROUP BY day"
		if _, err := t.ClickHouse(ctx, fmt.Sprintf(count, t.source)); err != nil {
			return cost{}, err
		}
		_, err := t.Hive.Query(ctx, fmt.Sprintf(count, ours.table()), scanFiles)
		return cost{}, err
	}}
}
