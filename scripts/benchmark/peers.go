package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strconv"
)

// exportPeers returns the chosen ways to export a day that apply to the track's format.
func (t *track) exportPeers(ctx context.Context) ([]contender, error) {
	var peers []contender
	chosen := func(name string) bool { return slices.Contains(t.peers, name) }
	text := t.formatName == "text"
	if chosen("hdfs") {
		peers = append(peers, t.peer("ClickHouse's hdfs()", "hdfs", t.insertIntoHDFS))
	}
	if chosen("igzip") && text {
		if _, err := exec.LookPath("igzip"); err != nil {
			return nil, errors.New("igzip is missing; install it, on Debian or Ubuntu with: sudo apt-get install isal")
		}
		peers = append(peers, t.peer("curl | igzip -1 | hdfs put", "igzip", t.pipeline("| igzip -1 -c")))
	}
	if chosen("gzip") && text {
		peers = append(peers, t.peer("curl | gzip | hdfs put", "gzip", t.pipeline("| gzip")))
	}
	if chosen("curl") && !text {
		peers = append(peers, t.peer("curl | hdfs put", "curl", t.pipeline("")))
	}
	if chosen("spark") && t.shapeName != "nested" { // Spark reads no nested type through JDBC
		if _, err := t.execute(ctx, sparkSubmit); err != nil {
			return nil, err
		}
		peers = append(peers, t.peer("Spark JDBC", "spark", t.spark))
	}
	if chosen("floor") {
		peers = append(peers, t.floor())
	}
	return peers, nil
}

// peer is a contender that writes files into a directory, and then registers it. Its Hive and HDFS connections
// are open already, where a real script would pay for starting beeline and hdfs mkdir.
func (t *track) peer(name string, to target, write func(ctx context.Context, dir string) (cost, error)) contender {
	return t.writer(name, to, func(ctx context.Context) (cost, error) {
		dir := to.dir(t.days[0])
		if err := t.HDFS.Mkdir(ctx, dir); err != nil {
			return cost{}, err
		}
		used, err := write(ctx, dir)
		if err != nil {
			return used, err
		}
		return used, t.Hive.Exec(ctx, fmt.Sprintf("ALTER TABLE %s ADD PARTITION (day = '%s')", to.table(), t.days[0]))
	})
}

func (t *track) insertIntoHDFS(ctx context.Context, dir string) (cost, error) {
	return t.inClickHouse(ctx, fmt.Sprintf("INSERT INTO FUNCTION hdfs('%s%s/data%s', '%s') %s SETTINGS %s",
		t.nameNode, dir, t.format.suffix, t.format.clickHouse, t.selectDay(), t.format.settings))
}

// inClickHouse runs a statement that needs no client, and returns the memory that the server reports for it.
func (t *track) inClickHouse(ctx context.Context, sql string) (cost, error) {
	header, err := t.Post(ctx, "?wait_end_of_query=1", sql, io.Discard)
	if err != nil {
		return cost{}, err
	}
	var summary struct {
		Memory int64 `json:"memory_usage,string"`
	}
	err = json.Unmarshal([]byte(header.Get("X-ClickHouse-Summary")), &summary)
	return cost{memory: summary.Memory}, err
}

func (t *track) pipeline(compress string) func(context.Context, string) (cost, error) {
	return func(ctx context.Context, dir string) (cost, error) {
		script := `curl -sSf --noproxy '*' "$1" --data-binary "$2" ` + compress + ` | scripts/stack dfs -put -d - "$3"`
		query := fmt.Sprintf("%s SETTINGS %s FORMAT %s", t.selectDay(), t.format.settings, t.format.clickHouse)
		return t.execute(ctx, "bash", "-o", "pipefail", "-c", script, "bash", t.HTTPURL, query, dir+"/data"+t.format.suffix)
	}
}

const sparkSubmit = "scripts/benchmark/spark/submit"

func (t *track) spark(ctx context.Context, dir string) (cost, error) {
	args := []string{t.HTTPURL, t.source, strconv.Itoa(t.dayRows), t.nameNode + dir}
	return t.execute(ctx, sparkSubmit, append(args, t.format.spark...)...)
}

// floor is what the servers need with no work between them: ClickHouse sends the day's Native blocks to nowhere,
// and then HDFS takes as many bytes as ch2hive last wrote.
func (t *track) floor() contender {
	const file = hdfsRoot + "/floor"
	var size int64
	return contender{
		name: "floor: only read, then only write",
		reset: func(ctx context.Context) (err error) {
			_, size, err = t.files(ctx, ours.dir(t.days[0]))
			return errors.Join(err, t.HDFS.RemoveAll(ctx, file))
		},
		run: func(ctx context.Context) (cost, error) {
			if _, err := t.Post(ctx, "", t.selectDay()+" FORMAT Native", io.Discard); err != nil {
				return cost{}, err
			}
			return cost{}, t.writeNoise(ctx, file, size)
		},
	}
}

func (t *track) writeNoise(ctx context.Context, file string, size int64) error {
	noise := make([]byte, 1<<20)
	_, _ = rand.Read(noise) // it never fails
	w, err := t.HDFS.Create(ctx, file)
	if err != nil {
		return err
	}
	for left := size; left > 0 && err == nil; left -= int64(len(noise)) {
		_, err = w.Write(noise[:min(left, int64(len(noise)))])
	}
	return errors.Join(err, w.Close())
}
