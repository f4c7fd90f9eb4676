package hiveddl

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// Spec makes the Spec of one of the table's partitions from a value for each key, whatever the keys' case.
// The values come back as Hive will register them: 07 in an int key is 7.
func (t *Table) Spec(values map[string]string) (Spec, error) {
	spec := make(Spec, len(t.PartitionKeys))
	keys := join(t.PartitionKeys, ", ", func(c Column) string { return c.Name })
	for name, value := range values {
		i := slices.IndexFunc(t.PartitionKeys, func(c Column) bool { return strings.EqualFold(c.Name, name) })
		if i < 0 {
			return nil, fmt.Errorf("%v has no partition key %s: its keys are (%s)", t.Name, name, keys)
		}
		key := t.PartitionKeys[i]
		canonical, ok := canonicalValue(key.Type, value)
		if !ok {
			return nil, fmt.Errorf("the partition key %s of %v has the type %v, which cannot hold %q as it is", key.Name, t.Name, key.Type, value)
		}
		spec[i] = KeyValue{key.Name, canonical}
	}
	if len(values) != len(spec) || slices.Contains(spec, KeyValue{}) {
		return nil, fmt.Errorf("a partition of %v needs one value for each of its keys (%s)", t.Name, keys)
	}
	return spec, spec.Validate()
}

// CheckTwins refuses spec if an existing partition has the same values in another spelling. MSCK registers
// hour=07 as it finds it, but statements can only name hour=7, and a query would read the rows of both.
func (t *Table) CheckTwins(spec Spec, existing []Spec) error {
	for _, other := range existing {
		if len(other) != len(t.PartitionKeys) || slices.Equal(other, spec) {
			continue
		}
		canonical := slices.Clone(other)
		for i, key := range t.PartitionKeys {
			canonical[i].Value, _ = canonicalValue(key.Type, other[i].Value)
		}
		if slices.Equal(canonical, spec) {
			return unsupportedf("%v has a partition %v, which Hive would read together with %v: drop it, or rename it to %[3]v",
				t.Name, other, spec)
		}
	}
	return nil
}

var integerBits = map[Kind]int{TinyInt: 8, SmallInt: 16, Int: 32, BigInt: 64}

// canonicalValue spells value as Hive does after casting it to t.
func canonicalValue(t Type, value string) (canonical string, ok bool) {
	switch t.Kind {
	case String:
		return value, true
	case Varchar:
		return value, utf8.RuneCountInString(value) <= t.Length
	case Char: // Hive pads a shorter value with spaces
		return value, utf8.RuneCountInString(value) == t.Length
	case TinyInt, SmallInt, Int, BigInt:
		n, err := strconv.ParseInt(value, 10, integerBits[t.Kind])
		return strconv.FormatInt(n, 10), err == nil
	case Boolean:
		return value, value == "true" || value == "false"
	case Date:
		day, err := time.Parse("2006-1-2", value)
		return day.Format(time.DateOnly), err == nil
	case Timestamp:
		moment, err := time.Parse(time.DateTime, value)
		return moment.Format(time.DateTime), err == nil && moment.Nanosecond() == 0
	}
	return "", false
}
