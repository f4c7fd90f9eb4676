package hiveddl

import (
	"fmt"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Spec names one partition, by its keys in the table's order. An empty Spec stands for an unpartitioned table.
type Spec []KeyValue

// KeyValue is one level of a Spec.
type KeyValue struct{ Key, Value string }

// reservedValues may not occur anywhere in a partition value.
var reservedValues = []string{
	"__HIVE_DEFAULT_PARTITION__", "__HIVE_DEFAULT_ZOOKEEPER_PARTITION__", "HIVE_DEFAULT_LIST_BUCKETING_DIR_NAME",
	"HIVE_DEFAULT_LIST_BUCKETING_KEY", "_INTERMEDIATE_ORIGINAL", "_INTERMEDIATE_ARCHIVED", "_INTERMEDIATE_EXTRACTED",
}

// maxPathElement is the longest file name that HDFS takes by default.
const maxPathElement = 255

// ParseSpec reads a line of SHOW PARTITIONS, which is also the form that Path gives.
func ParseSpec(path string) (Spec, error) {
	var spec Spec
	for level := range strings.SplitSeq(path, "/") {
		escapedKey, escapedValue, found := strings.Cut(level, "=")
		key, keyErr := url.PathUnescape(escapedKey)
		value, valueErr := url.PathUnescape(escapedValue)
		// Hive escapes { in a name, so it means that the session prints JSON.
		if !found || key == "" || strings.Contains(level, "{") || keyErr != nil || valueErr != nil {
			return nil, fmt.Errorf("%q is not a partition name like day=2024-10-16/region=east", path)
		}
		spec = append(spec, KeyValue{strings.ToLower(key), value})
	}
	return spec, nil
}

// Path is the partition's usual directory below the table's, escaped as Hive escapes it.
func (s Spec) Path() string { return join(s, "/", KeyValue.directory) }

func (s Spec) String() string { return s.Path() }

// SQL is the PARTITION clause, or nothing for an empty Spec.
func (s Spec) SQL() string {
	if len(s) == 0 {
		return ""
	}
	return "PARTITION (" + join(s, ", ", func(kv KeyValue) string {
		return QuoteName(kv.Key) + "=" + quotePartitionValue(kv.Value)
	}) + ")"
}

// Where is the condition that selects the partition's rows.
func (s Spec) Where() string {
	if len(s) == 0 {
		return "TRUE"
	}
	return join(s, " AND ", func(kv KeyValue) string { return QuoteName(kv.Key) + " = " + QuoteString(kv.Value) })
}

// Validate refuses values that Hive would reject, or register as something else.
func (s Spec) Validate() error {
	for _, kv := range s {
		if problem := kv.problem(); problem != "" {
			return fmt.Errorf("%.80q cannot be a value of the partition key %s: it %s", kv.Value, kv.Key, problem)
		}
	}
	return nil
}

func (kv KeyValue) problem() string {
	for _, reserved := range reservedValues {
		if strings.Contains(kv.Value, reserved) {
			return "holds " + reserved + ", which Hive reserves"
		}
	}
	switch {
	case kv.Value == "":
		return "is empty"
	case kv.Value != strings.TrimSpace(kv.Value):
		return "starts or ends with a space"
	case !utf8.ValidString(kv.Value) || strings.ContainsFunc(kv.Value, unicode.IsControl):
		return "is not printable UTF-8"
	case !fitsPartitionClause(kv.Value):
		return `holds \, ${ or both kinds of quote, which a PARTITION clause cannot spell`
	case len(kv.directory()) > maxPathElement:
		return fmt.Sprintf("makes a directory name of more than %d bytes", maxPathElement)
	}
	return ""
}

func (kv KeyValue) directory() string {
	return escapePath(strings.ToLower(kv.Key)) + "=" + escapePath(kv.Value)
}

func escapePath(text string) string {
	var b strings.Builder
	for _, c := range []byte(text) {
		if c < ' ' || strings.IndexByte("\"#%'*/:=?\\\x7f{[]^", c) >= 0 {
			fmt.Fprintf(&b, "%%%02X", c)
		} else {
			b.WriteByte(c)
		}
	}
	return b.String()
}
