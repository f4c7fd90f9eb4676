// Package render shows logs, progress and results to people and to programs.
package render

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"
)

// Console writes results to one stream and logs to another, and keeps both clear of the progress bar.
type Console struct {
	mutex    sync.Mutex
	out, log io.Writer
	// colour is for out; width is that of log's terminal, or 0 if it is none.
	colour   bool
	width    int
	barShown bool
	watched  []watched
}

// NewConsole looks at which of the two streams are terminals.
func NewConsole(out, log io.Writer) *Console {
	return &Console{out: out, log: log, colour: terminalWidth(out) > 0 && os.Getenv("NO_COLOR") == "", width: terminalWidth(log)}
}

func terminalWidth(w io.Writer) int {
	file, ok := w.(*os.File)
	if !ok || os.Getenv("TERM") == "dumb" {
		return 0
	}
	width, _, _ := term.GetSize(int(file.Fd())) // 0 for what is no terminal
	return width
}

// Printf writes to the stream of results.
func (c *Console) Printf(format string, args ...any) { c.write(c.out, fmt.Sprintf(format, args...)) }

// Error writes one line to the log.
func (c *Console) Error(subject string, err error) {
	c.write(c.log, fmt.Sprintf("%s: error: %s\n", subject, strings.ReplaceAll(err.Error(), "\n", "; ")))
}

func (c *Console) write(w io.Writer, text string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.clearBar()
	_, _ = io.WriteString(w, text) // there is nowhere left to report that
}

// Logger writes lines such as "02:00:01 statistics: message key=value".
func (c *Console) Logger(subject string) *slog.Logger {
	return slog.New(handler{console: c, subject: subject})
}

type handler struct {
	console *Console
	subject string
	attrs   []slog.Attr
}

func (h handler) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelInfo }
func (h handler) WithGroup(string) slog.Handler                    { return h }

func (h handler) WithAttrs(attrs []slog.Attr) slog.Handler {
	h.attrs = slices.Concat(h.attrs, attrs)
	return h
}

func (h handler) Handle(_ context.Context, record slog.Record) error {
	line := record.Time.Format(time.TimeOnly) + " " + h.subject + ": "
	if record.Level >= slog.LevelWarn {
		line += "warning: "
	}
	line += record.Message
	record = record.Clone()
	record.AddAttrs(h.attrs...)
	for attr := range record.Attrs {
		line += " " + attr.String()
	}
	h.console.write(h.console.log, line+"\n")
	return nil
}
