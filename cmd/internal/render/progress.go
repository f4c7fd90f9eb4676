package render

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"ch2hive/export/progress"
)

const (
	barEvery  = 200 * time.Millisecond
	lineEvery = 10 * time.Second
	barCells  = 20
)

type watched struct {
	name     string
	counters *progress.Counters
}

// Watch shows the counters until stop is called: as a bar on a terminal, and else as a log line now and then.
func (c *Console) Watch(name string, counters *progress.Counters) (stop func()) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	w := watched{name, counters}
	c.watched = append(c.watched, w)
	stopped := make(chan struct{})
	go c.keepShowing(w, stopped)
	return func() {
		close(stopped)
		c.mutex.Lock()
		defer c.mutex.Unlock()
		c.watched = slices.DeleteFunc(c.watched, func(other watched) bool { return other == w })
		c.clearBar()
	}
}

func (c *Console) keepShowing(w watched, stopped <-chan struct{}) {
	start, every := time.Now(), lineEvery
	if c.width > 0 {
		every = barEvery
	}
	for {
		select {
		case <-stopped:
			return
		case <-time.After(every):
			c.show(w, time.Since(start))
		}
	}
}

func (c *Console) show(w watched, elapsed time.Duration) {
	rows := w.counters.Rows.Load()
	share, done := 0.0, humanize.Comma(rows)
	if total := w.counters.Expected; total > 0 {
		share = min(1, float64(rows)/float64(total))
		done = fmt.Sprintf("%3.0f%%  %s of %s", 100*share, done, humanize.Comma(total))
	}
	text := fmt.Sprintf("%s rows, %s, %s rows/s", done,
		humanize.Bytes(uint64(w.counters.Bytes.Load())), humanize.Comma(int64(float64(rows)/elapsed.Seconds())))
	if c.width == 0 {
		c.Logger(w.name).Info(text)
		return
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	// Days that run at once share the line, which shows the one that started first.
	if len(c.watched) == 0 || c.watched[0] != w {
		return
	}
	filled := int(share * barCells)
	line := []rune(fmt.Sprintf("%s %s%s %s", w.name, strings.Repeat("█", filled), strings.Repeat("░", barCells-filled), text))
	c.clearBar()
	_, _ = io.WriteString(c.log, string(line[:min(len(line), c.width-1)]))
	c.barShown = true
}

func (c *Console) clearBar() {
	if c.barShown {
		_, _ = io.WriteString(c.log, "\r\x1b[K")
		c.barShown = false
	}
}
