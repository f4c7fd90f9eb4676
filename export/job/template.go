package job

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"ch2hive/export/timeformat"
)

var (
	barePattern   = regexp.MustCompile(`^(?i:yyyy([-/_.]?MM([-/_.]?dd([-/_. ]?HH)?)?)?)$`)
	schedulerMark = regexp.MustCompile(`\$[\[{]`)
)

// template is the value of one partition key: fixed text, or text with time patterns in braces.
type template struct {
	text string
	// format is nil for fixed text.
	format *timeformat.Format
}

func parseTemplate(text string) (template, error) {
	switch {
	case text == "":
		return template{}, errors.New("the value is empty, and Hive has no such partition")
	case barePattern.MatchString(text):
		return template{}, fmt.Errorf(`%s would be the partition's very name; write "{%s}" for the date`, text, text)
	case schedulerMark.MatchString(text):
		return template{}, fmt.Errorf(`%q is a scheduler's placeholder; write "{yyyyMMdd}", and pass the day as --date`, text)
	case !strings.ContainsAny(text, "{}"):
		return template{text: text}, nil
	}
	format, err := timeformat.CompileTemplate(text)
	if err == nil && format.Finest() > Hour {
		err = fmt.Errorf("%q shows the %s, but the shortest period is an hour; write the rest as fixed text", text, format.Finest())
	}
	return template{text, format}, err
}

func (t template) value(wall int64) string {
	if t.format == nil {
		return t.text
	}
	return string(t.format.Append(nil, wall, 0))
}

func (t template) shows(unit Unit) bool { return t.format != nil && t.format.Shows(unit) }
