package formattest

import (
	"encoding/json"
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"time"

	"ch2hive/export/batch"
)

// parseCell reads a cell as HiveServer2 sends it.
func parseCell(t batch.Type, text *string) (any, error) {
	if text == nil {
		return nil, nil
	}
	if len(t.Elems) == 0 {
		return parseScalar(t, *text)
	}
	p := parser{rest: *text}
	v := p.value(t)
	if p.err == nil && p.rest != "" {
		p.err = fmt.Errorf("%q is left over", p.rest)
	}
	return v, p.err
}

func parseScalar(t batch.Type, text string) (any, error) {
	switch t.Kind {
	case batch.Bool:
		v, err := strconv.ParseBool(text)
		return map[bool]int64{true: 1}[v], err
	case batch.Int:
		return strconv.ParseInt(text, 10, 64)
	case batch.Float:
		return strconv.ParseFloat(text, t.Bits)
	case batch.Decimal:
		n, ok := new(big.Rat).SetString(text)
		if !ok || !n.Mul(n, new(big.Rat).SetInt(powerOfTen(t.Scale))).IsInt() {
			return nil, fmt.Errorf("%q is no %s", text, t.Name)
		}
		return n.Num(), nil
	case batch.Date:
		return time.Parse(time.DateOnly, text)
	case batch.Timestamp:
		return time.Parse(timestampLayout, text)
	default:
		if t.Padded {
			return strings.TrimRight(text, " "), nil
		}
		return text, nil
	}
}

// parser reads Hive's spelling of nested values. It is JSON but for bare map keys, binaries and NaN.
type parser struct {
	rest string
	err  error
}

func (p *parser) skip(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

func (p *parser) expect(prefix string) {
	if !p.skip(prefix) && p.err == nil {
		p.err = fmt.Errorf("no %s before %q", prefix, p.rest)
	}
}

func (p *parser) value(t batch.Type) any {
	switch {
	case p.skip("null"):
		return nil
	case t.Kind == batch.List:
		return p.parts("[", "]", func(int) any { return p.value(t.Elems[0].Type) })
	case t.Kind == batch.Map:
		return p.parts("{", "}", func(int) any {
			key := p.value(t.Elems[0].Type)
			p.expect(":")
			return Row{key, p.value(t.Elems[1].Type)}
		})
	case t.Kind == batch.Struct:
		return p.parts("{", "}", func(i int) any {
			p.expect(strconv.Quote(t.Elems[i].Name) + ":")
			return p.value(t.Elems[i].Type)
		})
	}
	v, err := parseScalar(t, p.token())
	if p.err == nil {
		p.err = err
	}
	return v
}

func (p *parser) parts(open, end string, part func(i int) any) Row {
	parts := Row{}
	for p.expect(open); p.err == nil && !p.skip(end); p.skip(",") {
		parts = append(parts, part(len(parts)))
	}
	return parts
}

func (p *parser) token() (text string) {
	end := max(0, strings.IndexAny(p.rest, ",:]}"))
	if text = p.rest[:end]; strings.HasPrefix(p.rest, `"`) {
		decoder := json.NewDecoder(strings.NewReader(p.rest))
		if err := decoder.Decode(&text); err != nil {
			p.err = err
		}
		end = int(decoder.InputOffset())
	}
	p.rest = p.rest[end:]
	return text
}
