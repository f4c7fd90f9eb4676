// Package localstack talks to the servers that scripts/stack runs, for the demo, the benchmark and the tests.
package localstack

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"ch2hive/hiveddl/hs2"
)

// Zone is the servers' time zone, Asia/Shanghai.
var Zone = time.FixedZone("Asia/Shanghai", 8*60*60)

// DaysAgo returns the servers' date n days ago, such as 2024-10-16.
func DaysAgo(n int) string { return time.Now().In(Zone).AddDate(0, 0, -n).Format(time.DateOnly) }

// Stack is a running ClickHouse, HDFS and Hive.
type Stack struct {
	ClickHouseURL string // of the native port
	HTTPURL       string // of ClickHouse's HTTP port
	HiveURL       string
	HadoopConf    string // a directory

	Hive *hs2.Pool
}

// Connect finds the stack by the variables that "scripts/stack env" prints.
func Connect() (*Stack, error) {
	s := &Stack{}
	for name, field := range map[string]*string{
		"CH2HIVE_CLICKHOUSE": &s.ClickHouseURL, "CLICKHOUSE_HTTP": &s.HTTPURL,
		"CH2HIVE_HIVE": &s.HiveURL, "HADOOP_CONF_DIR": &s.HadoopConf,
	} {
		if *field = os.Getenv(name); *field == "" {
			return nil, fmt.Errorf(`%s is not set; run: scripts/stack up && eval "$(scripts/stack env)"`, name)
		}
	}
	url, err := hs2.ParseURL(s.HiveURL)
	if err != nil {
		return nil, err
	}
	s.Hive = hs2.NewPool(hs2.Config{URL: url})
	return s, nil
}

// Close ends the Hive sessions.
func (s *Stack) Close() { s.Hive.Close() }

// ClickHouse runs one statement over HTTP and returns its rows, with nil for NULL.
func (s *Stack) ClickHouse(ctx context.Context, sql string) ([]hs2.Row, error) {
	// wait_end_of_query makes a late error an HTTP status too.
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.HTTPURL+"/?wait_end_of_query=1", strings.NewReader(sql))
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("ClickHouse: %s", strings.TrimSpace(string(body)))
	}
	return parseTabSeparated(string(body)), nil
}

var unescaper = strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\t`, "\t", `\n`, "\n", `\r`, "\r", `\0`, "\x00", `\b`, "\b", `\f`, "\f")

func parseTabSeparated(text string) []hs2.Row {
	var rows []hs2.Row
	for line := range strings.Lines(text) {
		var row hs2.Row
		for cell := range strings.SplitSeq(strings.TrimSuffix(line, "\n"), "\t") {
			if cell == `\N` {
				row = append(row, nil)
			} else {
				row = append(row, new(unescaper.Replace(cell)))
			}
		}
		rows = append(rows, row)
	}
	return rows
}

// Text returns rows as plain strings, with null in place of NULL.
func Text(rows []hs2.Row, null string) [][]string {
	text := make([][]string, len(rows))
	for i, row := range rows {
		for _, cell := range row {
			if cell == nil {
				cell = &null
			}
			text[i] = append(text[i], *cell)
		}
	}
	return text
}
