package batch

import (
	"strconv"
	"strings"
)

// shownBytes is how much of a long value a message shows.
const shownBytes = 60

// Show returns row i on one short line, for messages.
func (c *Column) Show(t Type, i int) string {
	if c.IsNull(i) {
		return "NULL"
	}
	switch t.Kind {
	case String, Binary:
		value := string(c.Bytes(i))
		if len(value) > shownBytes {
			return strconv.Quote(strings.ToValidUTF8(value[:shownBytes], "")) + "…"
		}
		return strconv.Quote(value)
	case Struct:
		return "(" + c.showParts(t, i, ", ") + ")"
	case List, Map:
		var entries []string
		length := 0
		for row := c.Offsets[i]; row < c.Offsets[i+1]; row++ {
			if length > shownBytes {
				entries = append(entries, "…")
				break
			}
			entry := c.showParts(t, int(row), ": ")
			entries, length = append(entries, entry), length+len(entry)+1
		}
		return "[" + strings.Join(entries, ", ") + "]"
	default:
		return string(appenderFor(t, Options{})(nil, c, i))
	}
}

func (c *Column) showParts(t Type, row int, separator string) string {
	parts := make([]string, len(t.Elems))
	for i, part := range t.Elems {
		parts[i] = c.Elems[i].Show(part.Type, row)
	}
	return strings.Join(parts, separator)
}
