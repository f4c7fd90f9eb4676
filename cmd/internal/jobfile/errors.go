package jobfile

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/xrash/smetrics"

	"ch2hive/export/fault"
)

// lineError is a mistake at a line of the file.
type lineError struct {
	error
	line int
}

func errorAt(line int, format string, args ...any) error {
	return lineError{fmt.Errorf(format, args...), line}
}

// locate puts the file's name and the line before err.
func (f *File) locate(err error) error {
	if at, ok := errors.AsType[lineError](err); ok && at.line > 0 {
		return fault.Usage.Errorf("%s:%d: %w", f.path, at.line, at.error)
	}
	return fault.Usage.Errorf("%s: %w", f.path, err)
}

var plainWord = regexp.MustCompile(`^[\pL\pN_. -]{1,60}$`)

// show quotes a key for a message, unless it may be a URL that lacked the space after its own key's colon.
func show(key string) string {
	if plainWord.MatchString(key) {
		return fmt.Sprintf("%q", key)
	}
	return "(not shown)"
}

func unknownKey(e entry, known []string) error {
	if strings.ContainsAny(e.key, ":：") {
		return errorAt(e.line, "a key must end in an ASCII colon and a space")
	}
	return errorAt(e.line, "unknown key %s; %s", show(e.key), suggest(e.key, known))
}

// suggest names the known word that is nearest to a wrong one, or else lists them.
func suggest(word string, known []string) string {
	const tooLong = 1000
	best, least := "", 2+len(word)/4
	for _, candidate := range known {
		if len(word) < tooLong {
			if d := smetrics.WagnerFischer(strings.ToLower(word), strings.ToLower(candidate), 1, 1, 1); d < least {
				best, least = candidate, d
			}
		}
	}
	if best != "" {
		return fmt.Sprintf("did you mean %q?", best)
	}
	return "there are: " + list(known)
}

func list(words []string) string {
	const most = 40
	if len(words) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(words[:most], ", "), len(words)-most)
	}
	return strings.Join(words, ", ")
}
