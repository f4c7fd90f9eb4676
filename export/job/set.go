package job

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"ch2hive/export/fault"
	"ch2hive/export/timeformat"
)

// Limits that are far above real use, and catch a date or a row count given to the wrong key.
const (
	maxLookback = 3660
	maxPieces   = 4096
	maxThreads  = 1024
)

// KeyError is a mistake in one of a job's keys. The job file adds its line.
type KeyError struct {
	Key string
	Err error
}

// Error names the key and the mistake.
func (e *KeyError) Error() string { return e.Key + ": " + e.Err.Error() }

// Unwrap returns the mistake.
func (e *KeyError) Unwrap() error { return e.Err }

func keyErrorf(key, format string, args ...any) error {
	return fault.Usage.Wrap(&KeyError{key, fmt.Errorf(format, args...)})
}

type setter func(text string) error

// setters has a parser for each key that one piece of text can give, whether in a flag or in the job file.
func (j *Job) setters() map[string]setter {
	return map[string]setter{
		"clickhouse":               into(&j.ClickHouse, parseText),
		"hive":                     into(&j.Hive, parseText),
		"clickhouse_password_file": into(&j.ClickHousePasswordFile, parseText),
		"hive_password_file":       into(&j.HivePasswordFile, parseText),
		"source":                   into(&j.Sources, parseOne),
		"query":                    into(&j.Query, parseSQL),
		"where":                    into(&j.Where, parseSQL),
		"date_column":              into(&j.DateColumn, parseDateColumn),
		"final":                    into(&j.Final, parseFinal),
		"ready":                    into(&j.Ready, parseSQL),
		"min_rows":                 into(&j.MinRows, between[int64](0, math.MaxInt64)),
		"target":                   into(&j.Target, parseText),
		"ignore_columns":           into(&j.IgnoreColumns, parseOne),
		"timestamp_format":         into(&j.TimestampFormat, timeformat.Compile),
		"null_string":              func(text string) error { j.NullString = &text; return nil },
		"staging_database":         into(&j.StagingDatabase, parseText),
		"register":                 into(&j.Register, parseRegister),
		"timezone":                 into(&j.Timezone, parseTimezone),
		"lookback":                 into(&j.Lookback, between(0, maxLookback)),
		"since":                    into(&j.Since, ParseDate),
		"allow_empty":              into(&j.AllowEmpty, parseBool),
		"allow_shrink":             into(&j.AllowShrink, parseBool),
		"alter":                    into(&j.Alter, parseBool),
		"verify":                   into(&j.Verify, parseBool),
		"pieces":                   into(&j.Pieces, between(1, maxPieces)),
		"threads":                  into(&j.Threads, between(0, maxThreads)),
		"max_rate":                 into(&j.MaxRate, parseRate),
		"metrics_dir":              into(&j.MetricsDir, parseText),
	}
}

// TextKeys returns the keys that Set takes, in order.
func TextKeys() []string { return slices.Sorted(maps.Keys(new(Job).setters())) }

// Set gives a key, spelled as in the job file, the value that text stands for.
func (j *Job) Set(key, text string) error {
	set, ok := j.setters()[key]
	if !ok {
		return keyErrorf(key, "no such key takes a single value")
	}
	if err := set(text); err != nil {
		return keyErrorf(key, "%w", err)
	}
	return nil
}

// into refuses empty text, since that is what a shell makes of a variable that is not set.
func into[T any](field *T, parse func(string) (T, error)) setter {
	return func(text string) error {
		if text = strings.TrimSpace(text); text == "" {
			return errors.New("the value is empty; give one, or leave the key out")
		}
		value, err := parse(text)
		if err == nil {
			*field = value
		}
		return err
	}
}

func parseText[T ~string](text string) (T, error) { return T(text), nil }

func parseOne(text string) ([]string, error) { return []string{text}, nil }

func parseDateColumn(text string) (string, error) {
	if strings.EqualFold(text, NoDateColumn) {
		return NoDateColumn, nil
	}
	return text, nil
}

func parseBool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	}
	return false, fmt.Errorf("found %q, need true or false", text)
}

func parseFinal(text string) (*bool, error) {
	if strings.EqualFold(text, "auto") {
		return nil, nil
	}
	final, err := parseBool(text)
	if err != nil {
		return nil, fmt.Errorf("found %q, need auto, true or false", text)
	}
	return &final, nil
}

func parseRegister(text string) (Register, error) {
	way := Register(strings.ToLower(text))
	if way != RegisterAdd && way != RegisterMSCK {
		return "", fmt.Errorf("found %q, need %s or %s", text, RegisterAdd, RegisterMSCK)
	}
	return way, nil
}

func parseTimezone(text string) (string, error) {
	// "Local" would be the worker's zone, which differs from one worker to the next.
	if _, err := time.LoadLocation(text); err != nil || text == "Local" {
		return "", fmt.Errorf("found %q, need a zone's name such as Asia/Shanghai or UTC", text)
	}
	return text, nil
}

func between[T int | int64](least, most T) func(string) (T, error) {
	return func(text string) (T, error) {
		n, err := strconv.ParseInt(strings.ReplaceAll(text, "_", ""), 10, 64)
		switch {
		case err != nil:
			return 0, fmt.Errorf("found %q, need a whole number in plain digits", text)
		case n < int64(least):
			return 0, fmt.Errorf("found %d, need at least %d", n, least)
		case n > int64(most):
			return 0, fmt.Errorf("found %d, and the limit is %d", n, most)
		}
		return T(n), nil
	}
}

func parseRate(text string) (int64, error) {
	rate, err := humanize.ParseBytes(strings.TrimSuffix(text, "/s"))
	// The library drops commas, and would read 1,5MB as 15 MB.
	if err != nil || rate > math.MaxInt64 || strings.Contains(text, ",") {
		return 0, fmt.Errorf("found %q, need bytes a second such as 50MB or 1.5GiB", text)
	}
	return int64(rate), nil
}
