package text

import (
	"bytes"
	"encoding/base64"
	"time"

	"ch2hive/export/batch"
)

// parseValue appends the value that lies from start to end in the text, and reports whether it was plainly spelled.
func (p *Parser) parseValue(t *place, c *batch.Column, start, end int) bool {
	field := p.text[start:end]
	canBeEmpty := t.Kind == batch.String || t.Kind == batch.Binary || len(t.parts) > 0
	if bytes.Equal(field, p.Null) || len(field) == 0 && !canBeEmpty {
		appendNull(t, c)
		return true
	}
	c.Nulls = append(c.Nulls, 0)
	switch {
	case t.Kind == batch.String:
		appendSpan(c, start, p.unescape(field, t.Padded))
		return true
	case t.Kind == batch.Binary:
		var err error
		p.decoded, err = base64.StdEncoding.AppendDecode(p.decoded[:0], field)
		appendSpan(c, start, copy(field, p.decoded))
		return err == nil
	case t.Kind == batch.Struct:
		return p.parseStruct(t, c, start, end)
	case len(t.parts) > 0:
		return p.parseEntries(t, c, start, end)
	case staysText(&t.Type):
		appendSpan(c, start, len(field))
		return hasPlainShape(t.Kind, field)
	}
	return parseFixed(&t.Type, c, field)
}

func appendSpan(c *batch.Column, start, length int) {
	c.Spans = append(c.Spans, batch.Span{Start: uint32(start), End: uint32(start + length)})
}

func appendNull(t *place, c *batch.Column) {
	c.Nulls = append(c.Nulls, 1)
	switch {
	case t.Kind == batch.Struct:
		for i := range t.parts {
			appendNull(&t.parts[i], &c.Elems[i])
		}
	case len(t.parts) > 0:
		c.Offsets = append(c.Offsets, uint32(len(c.Elems[0].Nulls)))
	case t.Kind == batch.Float:
		c.Floats = append(c.Floats, 0)
	case t.Kind == batch.Bool || isNarrowNumber(&t.Type):
		c.Ints = append(c.Ints, 0)
	default:
		appendSpan(c, 0, 0)
	}
}

// unescape rewrites a string in place, and returns its length.
func (p *Parser) unescape(field []byte, padded bool) int {
	if p.unescapes {
		plain := field[:0]
		for i := 0; i < len(field); i++ {
			char := field[i]
			if char == p.Escape && i+1 < len(field) {
				i++
				switch char = field[i]; char {
				case 'n':
					char = '\n'
				case 'r':
					char = '\r'
				}
			}
			plain = append(plain, char)
		}
		field = plain
	}
	if padded {
		field = bytes.TrimRight(field, " ")
	}
	return len(field)
}

// hasPlainShape keeps out the spellings that a Converter takes and Hive may not.
func hasPlainShape(kind batch.Kind, field []byte) bool {
	switch kind {
	case batch.Date:
		return len(field) == len(time.DateOnly)
	case batch.Timestamp:
		return len(field) >= len(time.DateTime) && consistsOf(field, alphabets[kind])
	}
	return consistsOf(field, numberBytes)
}

func consistsOf(field []byte, chars string) bool { return len(bytes.TrimLeft(field, chars)) == 0 }

func (p *Parser) parseStruct(t *place, c *batch.Column, at, end int) bool {
	for i := range t.parts {
		if at > end {
			appendNull(&t.parts[i], &c.Elems[i])
			continue
		}
		stop := p.find(p.Separators[t.level], at, end)
		if !p.parseValue(&t.parts[i], &c.Elems[i], at, stop) {
			return false
		}
		at = stop + 1
	}
	return at > end
}

// parseEntries reads a List or a Map.
func (p *Parser) parseEntries(t *place, c *batch.Column, start, end int) bool {
	for at := start; at <= end && start < end; {
		stop := p.find(p.Separators[t.level], at, end)
		if t.Kind == batch.Map {
			keyEnd := p.find(p.Separators[t.level+1], at, stop)
			if keyEnd == stop || !p.parseValue(&t.parts[0], &c.Elems[0], at, keyEnd) {
				return false
			}
			at = keyEnd + 1
		}
		if last := len(t.parts) - 1; !p.parseValue(&t.parts[last], &c.Elems[last], at, stop) {
			return false
		}
		at = stop + 1
	}
	c.Offsets = append(c.Offsets, uint32(len(c.Elems[0].Nulls)))
	return true
}
