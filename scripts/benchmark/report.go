package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
)

// result is one race. Its first score is ch2hive's.
type result struct {
	Title  string  `json:"title"`
	Runs   int     `json:"runs"`
	Scores []score `json:"scores"`
}

// printTable prints Markdown. Each ratio is to the first row.
func printTable(w io.Writer, r result) {
	fmt.Fprintf(w, "\n**%s** (median of %d, on %d cores)\n\n", r.Title, r.Runs, runtime.NumCPU())
	fmt.Fprintln(w, "| Way | Seconds | Range | ClickHouse CPU s | Client CPU s | Peak memory | Output |")
	fmt.Fprintln(w, "|---|--:|--:|--:|--:|--:|--:|")
	for i, s := range r.Scores {
		name := strings.ReplaceAll(s.Name, "|", `\|`)
		if s.Failed {
			fmt.Fprintf(w, "| %s | failed | | | | | |\n", name)
			continue
		}
		var base score
		if i > 0 {
			base = r.Scores[0]
		}
		fmt.Fprintf(w, "| %s | %.2f%s | %.2f–%.2f | %.2f%s | %s | %s | %s |\n", name,
			s.Seconds, ratio(s.Seconds, base.Seconds), s.Fastest, s.Slowest,
			s.ClickHouseCPU, ratio(s.ClickHouseCPU, base.ClickHouseCPU),
			unlessZero(s.ClientCPU, fmt.Sprintf("%.2f", s.ClientCPU)),
			unlessZero(s.Memory, humanize.IBytes(uint64(s.Memory))),
			unlessZero(s.Bytes, humanize.Bytes(uint64(s.Bytes))+ratio(float64(s.Bytes), float64(base.Bytes))))
	}
}

func ratio(value, base float64) string { return unlessZero(base, fmt.Sprintf(" (%.2fx)", value/base)) }

func unlessZero[N int64 | float64](n N, text string) string {
	if n == 0 {
		return ""
	}
	return text
}

func saveResult(path string, r result) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(file).Encode(r), file.Close())
}

// loadResults returns the last result of each title.
func loadResults(path string) ([]result, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var results []result
	for line := range strings.Lines(string(text)) {
		var r result
		if err := json.Unmarshal([]byte(line), &r); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		results = append(slices.DeleteFunc(results, func(old result) bool { return old.Title == r.Title }), r)
	}
	return results, nil
}
