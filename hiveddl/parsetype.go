package hiveddl

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// maxTypeDepth is above the deepest nesting that Hive's text format can hold.
const maxTypeDepth = 200

var (
	// A type starts with its name, and perhaps one or two numbers. Hive 4 adds the zone to a TimestampLocal.
	typeHead  = regexp.MustCompile(`^\s*([A-Za-z]+(?: [A-Za-z]+)*)\s*(?:\(\s*(\d{1,5})\s*(?:,\s*(\d{1,5})\s*)?\)|\('[^']*'\))?`)
	fieldHead = regexp.MustCompile("^\\s*(?:`((?:[^`]|``)+)`|([^`:,<>\\s][^`:,<>]*?))\\s*:")
)

// ParseType reads a type as Hive prints it, such as map<string,array<decimal(10,2)>>.
func ParseType(text string) (Type, error) {
	p := typeParser{text}
	t, err := p.parse(0)
	if err == nil && strings.TrimSpace(p.rest) != "" {
		err = p.expected("the end")
	}
	if err != nil {
		return Type{}, fmt.Errorf("cannot read the Hive type %.100q: %w", text, err)
	}
	return t, nil
}

type typeParser struct{ rest string }

func (p *typeParser) parse(depth int) (Type, error) {
	if depth > maxTypeDepth {
		return Type{}, fmt.Errorf("it is nested more than %d deep", maxTypeDepth)
	}
	head := p.match(typeHead)
	if head == nil {
		return Type{}, p.expected("a type")
	}
	kind := slices.Index(kindNames[:], strings.ToLower(head[1]))
	if kind < 0 {
		return Type{}, fmt.Errorf("%.40q is not a type", head[1])
	}
	t := Type{Kind: Kind(kind)}
	if err := t.setSize(head[2], head[3]); err != nil {
		return Type{}, err
	}
	if slices.Contains([]Kind{Array, Map, Struct, Union}, t.Kind) {
		return p.parseElems(t, depth)
	}
	return t, nil
}

func (t *Type) setSize(firstText, secondText string) error {
	first, _ := strconv.Atoi(firstText) // digits or empty
	second, _ := strconv.Atoi(secondText)
	var valid bool
	switch t.Kind {
	case Decimal:
		if firstText == "" {
			first = 10
		}
		t.Precision, t.Scale, valid = first, second, first >= 1 && first <= 38 && second <= first
	case Varchar:
		t.Length, valid = first, first >= 1 && first <= 65535 && secondText == ""
	case Char:
		t.Length, valid = first, first >= 1 && first <= 255 && secondText == ""
	default:
		valid = firstText == ""
	}
	if !valid {
		return fmt.Errorf("%v cannot have that size", t.Kind)
	}
	return nil
}

func (p *typeParser) parseElems(t Type, depth int) (Type, error) {
	if !p.skip("<") {
		return Type{}, p.expected("<")
	}
	for more := true; more; more = p.skip(",") {
		var field Field
		if t.Kind == Struct {
			name := p.match(fieldHead)
			if name == nil {
				return Type{}, p.expected("a field name")
			}
			field.Name = strings.ReplaceAll(name[1], "``", "`") + name[2]
		}
		var err error
		if field.Type, err = p.parse(depth + 1); err != nil {
			return Type{}, err
		}
		t.Elems = append(t.Elems, field)
	}
	if !p.skip(">") {
		return Type{}, p.expected(">")
	}
	if t.Kind == Array && len(t.Elems) != 1 || t.Kind == Map && len(t.Elems) != 2 {
		return Type{}, errors.New("an array takes one type, and a map two")
	}
	return t, nil
}

func (p *typeParser) match(pattern *regexp.Regexp) []string {
	groups := pattern.FindStringSubmatch(p.rest)
	if groups != nil {
		p.rest = p.rest[len(groups[0]):]
	}
	return groups
}

func (p *typeParser) skip(token string) (found bool) {
	p.rest, found = strings.CutPrefix(strings.TrimSpace(p.rest), token)
	return found
}

func (p *typeParser) expected(what string) error {
	return fmt.Errorf("expected %s at %.20q", what, p.rest)
}
