package render

import (
	"encoding/json"
	"strings"
	"time"

	"ch2hive/export"
	"ch2hive/export/state"
	"ch2hive/export/verify"
)

// object is a result as --json prints it. Its keys are a public contract: see docs/commands.md.
type object struct {
	Job        string              `json:"job"`
	Partition  string              `json:"partition"`
	Date       string              `json:"date,omitempty"`
	Status     export.Status       `json:"status"`
	State      state.State         `json:"state,omitempty"`
	Rows       *int64              `json:"rows"`
	Bytes      int64               `json:"bytes"`
	Files      int                 `json:"files"`
	Seconds    float64             `json:"seconds"`
	SourceRows int64               `json:"source_rows"`
	Expires    time.Time           `json:"expires,omitzero"`
	Notes      []string            `json:"notes,omitempty"`
	Plan       map[string][]string `json:"plan,omitempty"`
	Comparison *verify.Report      `json:"comparison,omitempty"`
	ExitCode   int                 `json:"exit_code"`
	Error      string              `json:"error,omitempty"`
}

// JSON prints a result on one line.
func (c *Console) JSON(r export.Result) {
	o := object{
		Job: r.Job, Partition: r.Partition, Status: r.Status, State: r.State, Bytes: r.Bytes, Files: r.Files,
		Seconds: r.Elapsed.Round(time.Millisecond).Seconds(), SourceRows: r.SourceRows, Expires: r.Expires,
		Notes: r.Notes, Comparison: r.Comparison, Plan: map[string][]string{}, ExitCode: int(r.Kind()),
	}
	if !r.Period.IsZero() {
		o.Date = r.Period.String()
	}
	if r.Rows != state.Uncounted {
		o.Rows = &r.Rows
	}
	for _, step := range r.Steps {
		o.Plan[step.Name] = step.Lines
	}
	if r.Err != nil {
		o.Error = r.Err.Error()
	}
	var line strings.Builder
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(o) // every field has a JSON form
	c.Printf("%s", &line)
}
