package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"path"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"

	"ch2hive/hdfsio"
)

// Everything is in these databases and this directory. Only ClickHouse's loaded rows outlast a run.
const (
	database = "bench"
	hdfsRoot = "/bench"
)

// track is what the contenders of one race share: the source's rows, and the kind of table to fill.
type track struct {
	*servers
	*options
	command, shapeName, formatName string

	shape   shape
	format  format
	days    []string
	dayRows int
	source  string
}

func newTrack(s *servers, o *options, command, shapeName, formatName string) *track {
	t := &track{
		servers: s, options: o, command: command, shapeName: shapeName, formatName: formatName,
		shape: shapes[shapeName], format: formats[formatName],
	}
	if shapeName == "statistics" && formatName == "text" {
		t.format = statisticsText
	}
	days, rows := 1, 10_000_000
	if command == "backfill" || command == "status" {
		days, rows = 30, 10_000
	}
	for i := range days {
		t.days = append(t.days, time.Date(2024, 10, 1+i, 0, 0, 0, 0, time.UTC).Format(time.DateOnly))
	}
	t.dayRows = cmp.Or(o.rows, rows)
	t.source = fmt.Sprintf("%s.%s_%dx%d", database, shapeName, days, t.dayRows)
	return t
}

func (t *track) title() string {
	size := humanize.Comma(int64(t.dayRows)) + " rows"
	if len(t.days) > 1 {
		size = fmt.Sprintf("%d days of %s", len(t.days), size)
	}
	return fmt.Sprintf("%s: %s, %s, %s", t.command, t.shapeName, size, t.formatName)
}

// load fills the source, unless an earlier run did, and leaves Hive with an empty database.
func (t *track) load(ctx context.Context) error {
	t.clear(ctx)
	if err := t.Hive.Exec(ctx, fmt.Sprintf("CREATE DATABASE %s LOCATION '%s'", database, hdfsRoot)); err != nil {
		return err
	}
	if t.checkClickHouse(ctx, t.source) == nil {
		return nil
	}
	log.Printf("loading %s", t.source)
	loading := t.source + "_loading"
	statements := []string{"CREATE DATABASE IF NOT EXISTS " + database, "DROP TABLE IF EXISTS " + loading, t.shape.createSource(loading)}
	for _, day := range t.days {
		statements = append(statements, t.shape.fill(loading, day, t.dayRows))
	}
	// With one part a day, no merge runs during a race.
	return t.execClickHouse(ctx, append(statements, "OPTIMIZE TABLE "+loading+" FINAL",
		"DROP TABLE IF EXISTS "+t.source, "RENAME TABLE "+loading+" TO "+t.source)...)
}

func (t *track) clear(ctx context.Context) {
	if err := t.Hive.Exec(ctx, "DROP DATABASE IF EXISTS "+database+" CASCADE"); err != nil {
		log.Print(err)
	}
}

// selectDay is the query that the peers export.
func (t *track) selectDay() string {
	return fmt.Sprintf("SELECT * EXCEPT day FROM %s WHERE day = '%s'", t.source, t.days[0])
}

// target is a Hive table, by its name within the database. Each contender has its own.
type target string

func (t target) table() string         { return database + "." + string(t) }
func (t target) dir(day string) string { return path.Join(hdfsRoot, string(t), "day="+day) }

// empty leaves a target as a daily job finds it: the table exists, and the days do not.
func (t *track) empty(ctx context.Context, to target) error {
	err := t.Hive.Exec(ctx, "DROP TABLE IF EXISTS "+to.table())
	for _, day := range t.days {
		err = errors.Join(err, t.HDFS.RemoveAll(ctx, to.dir(day)))
	}
	return errors.Join(err, t.Hive.Exec(ctx, t.shape.createTarget(to.table())+"\n"+t.format.storage))
}

// files returns the names and the total size of a day's data files.
func (t *track) files(ctx context.Context, dir string) (names []string, size int64, err error) {
	entries, err := t.HDFS.List(ctx, dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, 0, fmt.Errorf("nothing was written to %s", dir)
	}
	for _, entry := range entries {
		if !hdfsio.Hidden(entry.Name) {
			names, size = append(names, entry.Name), size+entry.Size
		}
	}
	return names, size, err
}

// checkHive has Hive count a target's rows in its files, and returns their size.
func (t *track) checkHive(ctx context.Context, to target) (int64, error) {
	var total int64
	for _, day := range t.days {
		_, size, err := t.files(ctx, to.dir(day))
		if err != nil {
			return 0, err
		}
		total += size
	}
	rows, err := t.Hive.Query(ctx, "SELECT count(*) FROM "+to.table(), scanFiles)
	if err != nil {
		return 0, err
	}
	return total, t.checkCount(*rows[0][0])
}

const scanFiles = "hive.compute.query.using.stats=false"

func (t *track) checkClickHouse(ctx context.Context, table string) error {
	rows, err := t.ClickHouse(ctx, "SELECT count() FROM "+table)
	if err != nil {
		return err
	}
	return t.checkCount(*rows[0][0])
}

func (t *track) checkCount(count string) error {
	if want := strconv.Itoa(t.dayRows * len(t.days)); count != want {
		return fmt.Errorf("the table has %s rows, not %s", count, want)
	}
	return nil
}
