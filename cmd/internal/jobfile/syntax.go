package jobfile

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// decode returns the file's one document, or nil if it has none.
func decode(data []byte) (*yaml.Node, error) {
	var root *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, explain(err)
		case isBlank(document.Content[0]):
		case root != nil:
			return nil, errorAt(document.Line, "a second YAML document starts here; remove the --- and join the two")
		default:
			root = document.Content[0]
		}
	}
}

func isBlank(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && node.Style == 0 && node.Value == ""
}

var syntaxError = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)

// hints go with the library's messages, which have no types, for the slips that people really make.
var hints = []struct{ symptom, fix string }{
	{"UTF-", "save the file as UTF-8"},
	{"control characters", "save the file as UTF-8"},
	{"tab character", "indent with spaces"},
	{"cannot start any token", "indent with spaces, not tabs, and put a value that starts with `, @ or % in quotes"},
	{"expected ',' or", `close the bracket, and quote a value inside it that holds a brace, as in "${VAR}"`},
	{"mapping values are not allowed", "check the indentation and the colon of this key and the one above, and quote a value that holds a colon and a space"},
	{"expected ':'", "end each key with an ASCII colon and a space"},
	{"expected key", "line up the keys below this line, and quote the whole of a value that starts with a quote or a brace"},
}

func explain(err error) error {
	match := syntaxError.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(match[1])
	problem := match[2]
	if strings.Contains(problem, "anchor") { // The library's message repeats the text, which may be a password.
		return errorAt(line, "a value starts with * but names no anchor; put it in quotes")
	}
	for _, hint := range hints {
		if strings.Contains(problem, hint.symptom) {
			return errorAt(line, "not valid YAML (%s); %s", problem, hint.fix)
		}
	}
	return errorAt(line, "not valid YAML (%s)", problem)
}

// lookAlike matches a no-break or full-width space that indents a line or follows a key.
var lookAlike = regexp.MustCompile(`(?m)^ *(?:\w+:)?[\x{A0}\x{3000}]`)

// findLookAlike explains a failure that nobody could see, in text from a web page or a Chinese keyboard.
func findLookAlike(data []byte) error {
	at := lookAlike.FindIndex(data)
	if at == nil {
		return nil
	}
	return errorAt(1+bytes.Count(data[:at[0]], []byte("\n")), "a no-break or full-width space is here; type a plain one")
}
