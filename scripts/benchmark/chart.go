package main

import (
	"fmt"
	"html"
	"io"
	"slices"
	"strings"
)

// The chart's measures, in pixels.
const (
	lineHeight = 24
	labelWidth = 230
	barWidth   = 220 // of the longest bar
	panelWidth = 300
)

// drawChart writes an SVG with two panels of bars for each result: wall time, and ClickHouse's CPU time.
func drawChart(w io.Writer, results []result) {
	var body strings.Builder
	y := 0
	for _, r := range results {
		scores := slices.DeleteFunc(slices.Clone(r.Scores), func(s score) bool { return s.Failed })
		y += lineHeight
		fmt.Fprintf(&body, `<text x="12" y="%d" font-weight="bold">%s</text>`+"\n", y, html.EscapeString(r.Title))
		y += lineHeight
		for i, s := range scores {
			fmt.Fprintf(&body, `<text x="%d" y="%d" text-anchor="end">%s</text>`+"\n",
				labelWidth-10, y+(i+1)*lineHeight, html.EscapeString(s.Name))
		}
		drawPanel(&body, labelWidth, y, "Wall time", scores, func(s score) float64 { return s.Seconds })
		drawPanel(&body, labelWidth+panelWidth, y, "ClickHouse CPU", scores, func(s score) float64 { return s.ClickHouseCPU })
		y += (len(scores) + 1) * lineHeight
	}
	fmt.Fprintf(w, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d"`+
		` font-family="sans-serif" font-size="13" fill="#1f2328">`+"\n"+`<rect width="100%%" height="100%%" fill="#fff"/>`+"\n%s</svg>\n",
		labelWidth+2*panelWidth, y, &body)
}

func drawPanel(w io.Writer, x, y int, heading string, scores []score, seconds func(score) float64) {
	longest := 0.01
	for _, s := range scores {
		longest = max(longest, seconds(s))
	}
	fmt.Fprintf(w, `<text x="%d" y="%d" fill="#59636e">%s, less is better</text>`+"\n", x, y, heading)
	for _, s := range scores {
		y += lineHeight
		colour, length := "#afb8c1", max(1, int(barWidth*seconds(s)/longest))
		if strings.HasPrefix(s.Name, "ch2hive") {
			colour = "#0969da"
		}
		fmt.Fprintf(w, `<rect x="%d" y="%d" width="%d" height="16" fill="%s"/><text x="%d" y="%d">%.1f s</text>`+"\n",
			x, y-13, length, colour, x+length+6, y, seconds(s))
	}
}
