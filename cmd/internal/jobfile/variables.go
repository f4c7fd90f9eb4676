package jobfile

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"strings"
)

// variable matches an escaped $${, then ${NAME} and ${NAME:-default}, and last any other ${.
var variable = regexp.MustCompile(`\$\$\{|\$\{([A-Za-z_]\w*)(:-[^}]*)?\}|\$\{`)

var (
	urlStart    = regexp.MustCompile(`://[^/?;#]*$`)
	optionStart = regexp.MustCompile(`[?&;#][^?&;#=]+=[^?&;#]*$`)
)

func expandText(text string) (string, error) {
	return expand(text, func(value, _, _ string) string { return value })
}

// expandURL escapes a variable that stands for a user, a password or an option's value, so that it may hold any
// character. One that stands for hosts or for the whole URL is left as it is.
func expandURL(text string) (string, error) {
	return expand(text, func(value, before, after string) string {
		inLogin := urlStart.MatchString(before) && strings.Contains(after[:strings.IndexAny(after+"/", "/?;#")], "@")
		if inLogin || optionStart.MatchString(before) {
			return strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
		}
		return value
	})
}

// expand replaces variables by what place makes of their values, given the text around them.
// A value is never expanded again.
func expand(text string, place func(value, before, after string) string) (string, error) {
	const maxVariables = 1000
	matches := variable.FindAllStringSubmatchIndex(text, maxVariables+1)
	if len(matches) > maxVariables {
		return "", fmt.Errorf("the value has more than the limit of %d variables", maxVariables)
	}
	var out strings.Builder
	done := 0
	for _, at := range matches {
		out.WriteString(text[done:at[0]])
		done = at[1]
		if text[at[0]:at[1]] == "$${" {
			out.WriteString("${")
			continue
		}
		value, err := valueOf(text[at[0]:at[1]])
		if err != nil {
			return "", err
		}
		out.WriteString(place(value, out.String(), text[done:]))
	}
	return out.String() + text[done:], nil
}

func valueOf(reference string) (string, error) {
	if reference == "${" {
		return "", errors.New("a variable is written ${NAME}, in letters, digits and _; write $${ for ${ itself")
	}
	name, fallback, hasFallback := strings.Cut(reference[2:len(reference)-1], ":-")
	value, set := os.LookupEnv(name)
	switch {
	case value == "" && hasFallback:
		return fallback, nil
	case !set:
		return "", fmt.Errorf("the variable %s is not set; export it for the user that runs the job", name)
	}
	return value, nil
}
