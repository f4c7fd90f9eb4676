package main

import (
	"encoding/xml"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTableGivesMediansAndRatiosToTheFirstRow(t *testing.T) {
	first := summarize("ch2hive", []score{{Seconds: 9, ClickHouseCPU: 1}, {Seconds: 1, ClickHouseCPU: 1}, {Seconds: 2, ClickHouseCPU: 4}})
	second := summarize("a | b", []score{{Seconds: 4, ClickHouseCPU: 5}, {Seconds: 6, ClickHouseCPU: 5}})
	first.Bytes, second.Bytes = 100e6, 110e6

	var table strings.Builder
	printTable(&table, result{Scores: []score{first, second, {Name: "c", Failed: true}}})
	require.Contains(t, table.String(), `| ch2hive | 2.00 | 1.00–9.00 | 1.00 |  |  | 100 MB |
| a \| b | 5.00 (2.50x) | 4.00–6.00 | 5.00 (5.00x) |  |  | 110 MB (1.10x) |
| c | failed |`)
}

func TestChartShowsTheLastResultOfEachTitle(t *testing.T) {
	path := filepath.Join(t.TempDir(), "results.jsonl")
	for _, seconds := range []float64{7.5, 3.5} {
		require.NoError(t, saveResult(path, result{Title: "a < b", Scores: []score{{Name: "ch2hive", Seconds: seconds}}}))
	}
	results, err := loadResults(path)
	require.NoError(t, err)

	var svg strings.Builder
	drawChart(&svg, results)
	var chart struct {
		Texts []string `xml:"text"`
	}
	require.NoError(t, xml.Unmarshal([]byte(svg.String()), &chart))
	require.Subset(t, chart.Texts, []string{"a < b", "ch2hive", "3.5 s"})
	require.NotContains(t, chart.Texts, "7.5 s")
}
