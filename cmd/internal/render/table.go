package render

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// table aligns cells by their text alone, where text/tabwriter would count their colour codes too.
type table struct {
	header       []string
	rightAligned []int
	rows         [][]cell
}

type cell struct {
	text   string
	colour colour
}

func (c *Console) printTable(t table) {
	if len(t.rows) == 0 {
		return
	}
	header := make([]cell, len(t.header))
	for i, title := range t.header {
		header[i] = cell{title, faint}
	}
	rows, widths := append([][]cell{header}, t.rows...), make([]int, len(header))
	for _, row := range rows {
		for i, value := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(value.text))
		}
	}
	for _, row := range rows {
		texts := make([]string, len(row))
		for i, value := range row {
			padding, text := strings.Repeat(" ", widths[i]-utf8.RuneCountInString(value.text)), c.paint(value.colour, value.text)
			if texts[i] = text + padding; slices.Contains(t.rightAligned, i) {
				texts[i] = padding + text
			}
		}
		c.Printf("%s\n", strings.TrimRight(strings.Join(texts, "  "), " "))
	}
}
