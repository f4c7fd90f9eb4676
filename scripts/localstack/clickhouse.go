package localstack

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"

	"ch2hive/hiveddl/hs2"
)

// ClickHouse runs one statement over HTTP and returns its rows, with nil for NULL.
func (s *Stack) ClickHouse(ctx context.Context, sql string) ([]hs2.Row, error) {
	var answer strings.Builder
	// wait_end_of_query makes a late error an HTTP status too.
	if _, err := s.Post(ctx, "?wait_end_of_query=1", sql, &answer); err != nil {
		return nil, err
	}
	return parseTabSeparated(answer.String()), nil
}

// Post sends a statement to ClickHouse's HTTP port, copies the answer to out, and returns its headers.
func (s *Stack) Post(ctx context.Context, query, sql string, out io.Writer) (http.Header, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.HTTPURL+"/"+query, strings.NewReader(sql))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept-Encoding", "identity") // Go would ask for gzip, at ClickHouse's cost
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		message, _ := io.ReadAll(response.Body)
		return nil, fmt.Errorf("ClickHouse: %s", strings.TrimSpace(string(message)))
	}
	_, err = io.Copy(out, response.Body)
	return response.Header, err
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
