package main

import (
	"context"
	"fmt"
	"strings"
)

func restoreRace(ctx context.Context, t *track) ([]contender, error) {
	if _, err := t.readers(ctx); err != nil {
		return nil, err
	}
	contenders := t.eachPort(func(name, port string, to target) contender {
		into := to.table() + "_restored"
		return t.restorer(name, into, func(ctx context.Context) (cost, error) {
			return t.ch2hive(ctx, port, ours, "restore", "--date", t.days[0], "--into", into)
		})
	})
	if t.shapeName == "nested" && t.formatName == "text" {
		return contenders, nil // ClickHouse cannot read Hive's nested text
	}
	const into = database + ".hdfs_restored"
	insert, err := t.insertFromHDFS(ctx, into)
	return append(contenders, t.restorer("INSERT … SELECT FROM hdfs()", into, func(ctx context.Context) (cost, error) {
		return t.inClickHouse(ctx, insert)
	})), err
}

// restorer is a contender that fills an empty ClickHouse table.
func (t *track) restorer(name, into string, run func(context.Context) (cost, error)) contender {
	drop := "DROP TABLE IF EXISTS " + into + " SYNC"
	return contender{
		name: name,
		run: func(ctx context.Context) (cost, error) {
			used, err := run(ctx)
			if err != nil {
				return used, err
			}
			// Or they would run in the next contender's time.
			return used, t.execClickHouse(ctx, "SYSTEM STOP MERGES "+into)
		},
		reset: func(ctx context.Context) error { return t.execClickHouse(ctx, drop, t.shape.createSource(into)) },
		check: func(ctx context.Context) (int64, error) {
			if err := t.checkClickHouse(ctx, into); err != nil {
				return 0, err
			}
			return 0, t.execClickHouse(ctx, drop)
		},
	}
}

func (t *track) insertFromHDFS(ctx context.Context, into string) (string, error) {
	dir := ours.dir(t.days[0])
	names, _, err := t.files(ctx, dir)
	if err != nil {
		return "", err
	}
	described, err := t.ClickHouse(ctx, "DESCRIBE ("+t.selectDay()+")")
	var structure []string
	for _, row := range described {
		structure = append(structure, "`"+*row[0]+"` "+*row[1])
	}
	return fmt.Sprintf("INSERT INTO %s SELECT *, toDate('%s') FROM hdfs('%s%s/{%s}', '%s', '%s') SETTINGS use_hive_partitioning = 0",
		into, t.days[0], t.nameNode, dir, strings.Join(names, ","), t.format.clickHouse, strings.Join(structure, ", ")), err
}
