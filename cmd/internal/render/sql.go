package render

import (
	"strings"

	"ch2hive/export"
)

// SQL prints the result of ddl as a script: all that is not a statement is a comment.
func (c *Console) SQL(r export.Result) {
	if r.Err != nil {
		return
	}
	comments := r.Notes
	switch r.Status {
	case export.UpToDate:
		comments = append([]string{"the table needs no change"}, comments...)
	case export.Applied:
		comments = append([]string{"applied"}, comments...)
	}
	for _, comment := range comments {
		// Older versions of beeline end a statement at a semicolon even in a comment.
		c.Printf("-- %s\n", strings.NewReplacer(";", ",", "\n", " ").Replace(r.Job+": "+comment))
	}
	for _, step := range r.Steps {
		c.Printf("%s;\n", strings.Join(step.Lines, ";\n"))
	}
}
