package kettle

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// The types of step that can be translated.
const (
	systemInfo   = "SystemInfo"
	javaScript   = "ScriptValueMod"
	selectValues = "SelectValues"
	dummy        = "Dummy"
	tableInput   = "TableInput"
	textOutput   = "TextFileOutput"
	hadoopOutput = "HadoopFileOutputPlugin"
)

var knownTypes = []string{systemInfo, javaScript, selectValues, dummy, tableInput, textOutput, hadoopOutput}

func (s *step) String() string { return fmt.Sprintf("step %q (%s)", s.Name, oneLine(s.Type)) }

func (s *step) isOutput() bool { return s.Type == textOutput || s.Type == hadoopOutput }

// blame puts the step's name before an error, and keeps nil as nil.
func (s *step) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", s, err)
}

// chain is the one shape that can be translated: steps that work out dates, a query, steps that rearrange its fields,
// and a file.
type chain struct {
	dates  []*step
	input  *step
	fields []*step
	output *step
}

func (t transformation) chain() (chain, error) {
	if max(len(t.Steps), len(t.Hops), len(t.Parameters)) > maxSteps {
		return chain{}, fmt.Errorf("it has more than the limit of %d steps, hops or parameters", maxSteps)
	}
	running := slices.DeleteFunc(slices.Clone(t.Steps), func(s *step) bool { return !t.runs(s) })
	if unknown := slices.DeleteFunc(slices.Clone(running), isKnown); len(unknown) > 0 {
		return chain{}, fmt.Errorf("cannot translate %s; write the job by hand, with that work as SQL", describe(unknown))
	}
	last := slices.IndexFunc(running, (*step).isOutput)
	if last < 0 {
		return chain{}, fmt.Errorf("it has no file output; it runs %s", describe(running))
	}
	line, err := t.lineTo(running[last], running)
	if err != nil {
		return chain{}, err
	}
	if aside := slices.DeleteFunc(running, func(s *step) bool { return slices.Contains(line, s) }); len(aside) > 0 {
		return chain{}, fmt.Errorf("%s is not on the way to %s; a job has one query and one target, so split it",
			describe(aside), line[len(line)-1])
	}
	input := slices.IndexFunc(line, func(s *step) bool { return s.Type == tableInput })
	if input < 0 {
		return chain{}, line[len(line)-1].blame(errors.New("its rows come from no table input"))
	}
	return chain{line[:input], line[input], line[input+1 : len(line)-1], line[len(line)-1]}, nil
}

func isKnown(s *step) bool { return slices.Contains(knownTypes, s.Type) }

// runs follows Kettle, which starts the steps on enabled hops, and those on the canvas that have no hop at all.
func (t transformation) runs(s *step) bool {
	alone := true
	for _, hop := range t.Hops {
		if hop.From == s.Name || hop.To == s.Name {
			if alone = false; !hop.Enabled.no() {
				return true
			}
		}
	}
	return alone && !s.Drawn.no() && s.Type != dummy
}

// lineTo returns the steps that lead to last, in order.
func (t transformation) lineTo(last *step, running []*step) ([]*step, error) {
	line := []*step{last}
	for {
		var before []*step
		for _, hop := range t.Hops {
			if hop.Enabled.no() || hop.To != line[0].Name {
				continue
			}
			i := slices.IndexFunc(running, func(s *step) bool { return s.Name == hop.From })
			if i < 0 {
				return nil, line[0].blame(fmt.Errorf("it reads from %q, which is not in the file", hop.From))
			}
			before = append(before, running[i])
		}
		switch {
		case len(before) == 0:
			return line, nil
		case len(before) > 1 || slices.Contains(line, before[0]):
			return nil, line[0].blame(errors.New("it reads from several steps or from a loop; write the job by hand, with a list as its source"))
		}
		line = append(before, line...)
	}
}

func describe(steps []*step) string {
	const most = 10
	var names []string
	for _, s := range steps[:min(len(steps), most)] {
		names = append(names, s.String())
	}
	if len(steps) > most {
		names = append(names, fmt.Sprintf("%d more", len(steps)-most))
	}
	return cmp.Or(strings.Join(names, ", "), "no step")
}
