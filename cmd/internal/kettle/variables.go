package kettle

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"ch2hive/export/job"
)

var (
	variable      = regexp.MustCompile(`\$\{[^{}]+\}|%%[\w.]+%%`)
	variableOrBad = regexp.MustCompile(variable.String() + `|\$\{`)
	dateName      = regexp.MustCompile(`(?i)(day|date|time|(^|[_.])(dt|ds|pt|rq|ymd)|日期|时间)(_?(str|id))?$`)
	comparedWith  = regexp.MustCompile(`([\pL\pN_]+)[\s)]*[<=>]+\s*(?:\w+\s*\(\s*)?$`)
	secretName    = regexp.MustCompile(`(?i)pass|pwd|secret|token|key|url|密码`)
	notInVariable = regexp.MustCompile(`^\d|\W`)
)

// lookUp returns the name in a use of a variable, and its default if it is one of the transformation's parameters.
func (tr *translator) lookUp(use string) (name, fallback string) {
	name = strings.Trim(use, "${}%")
	for _, p := range tr.Parameters {
		if p.Name == name {
			fallback = p.Default
		}
	}
	return name, fallback
}

// holdsDate goes by a variable's default, else by its name or that of the column that the SQL before it compares it with.
func (tr *translator) holdsDate(use, before string) bool {
	name, fallback := tr.lookUp(use)
	if day, _, _ := strings.Cut(fallback, " "); day != "" {
		_, err := job.ParseDate(day)
		return err == nil && len(day) >= len("yyyyMMdd")
	}
	column := comparedWith.FindStringSubmatch(before[max(0, len(before)-200):])
	return dateName.MatchString(name) || column != nil && dateName.MatchString(column[1])
}

// carryVariables rewrites Kettle's variables as the job file's. A parameter keeps its default, unless that may be secret.
func (tr *translator) carryVariables(text string) string {
	return variableOrBad.ReplaceAllStringFunc(text, func(use string) string {
		if use == "${" {
			return escapeVariables(use)
		}
		name, fallback := tr.lookUp(use)
		if fallback == "" || secretName.MatchString(name) || strings.ContainsAny(fallback, "}@") {
			return tr.requireVariable(name)
		}
		return "${" + variableName(name) + ":-" + fallback + "}"
	})
}

func (tr *translator) requireVariable(name string) string {
	tr.notef("Set the environment variable %s, for Kettle's variable %s.", variableName(name), name)
	return "${" + variableName(name) + "}"
}

// variableName spells a name as the shell needs it, and keeps names in other scripts apart.
func variableName(name string) string {
	return cmp.Or(notInVariable.ReplaceAllStringFunc(name, func(c string) string {
		if c == "." || c == "-" {
			return "_"
		}
		return fmt.Sprintf("_%X", c)
	}), "_")
}

func escapeVariables(text string) string { return strings.ReplaceAll(text, "${", "$${") }
