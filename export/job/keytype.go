package job

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"ch2hive/export/timeformat"
)

// samples are the times at which a template's values are shortest and longest.
var samples = []int64{
	time.Date(2001, 2, 3, 4, 0, 0, 0, time.UTC).Unix(),
	time.Date(2099, 12, 31, 23, 0, 0, 0, time.UTC).Unix(),
}

var integerBits = map[string]int{"tinyint": 8, "smallint": 16, "int": 32, "integer": 32, "bigint": 64}

// holds refuses a template whose values Hive would read as NULL, or would spell in another way than we do.
func (k Key) holds(t template) error {
	for _, wall := range samples {
		if value := t.value(wall); k.need(value) != "" {
			return fmt.Errorf("the key %s is of type %s, which cannot hold %q; it needs %s", k.Name, k.Type, value, k.need(value))
		}
	}
	return nil
}

// need says what the key's type asks for, or nothing if the value meets it.
func (k Key) need(value string) string {
	kind, size, _ := strings.Cut(strings.TrimSuffix(strings.ToLower(k.Type), ")"), "(")
	if bits, ok := integerBits[kind]; ok {
		if n, err := strconv.ParseInt(value, 10, bits); err != nil || strconv.FormatInt(n, 10) != value {
			return `a number in its range with no leading zero, such as "{yyyyMMdd}" or "{M}"`
		}
	}
	switch kind {
	case "date":
		if _, _, ok := timeformat.Date.Parse(value); !ok {
			return `"{yyyy-MM-dd}"`
		}
	case "timestamp":
		if _, _, ok := timeformat.DateTime.Parse(value); !ok {
			return `"{yyyy-MM-dd} 00:00:00" or "{yyyy-MM-dd HH}:00:00"`
		}
	case "char", "varchar":
		if most, err := strconv.Atoi(size); err == nil && utf8.RuneCountInString(value) > most {
			return fmt.Sprintf("at most %d characters", most)
		}
	}
	return ""
}
