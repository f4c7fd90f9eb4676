package merge

import (
	"slices"

	"ch2hive/export/publish"
)

// remembered is how many of a job's periods a manifest keeps: two weeks of hours.
const remembered = 14 * 24

// History is the periods that one job has merged into one partition, oldest first. Their names sort by time.
type History []publish.Merge

// Last is the newest period, or the empty string.
func (h History) Last() string {
	if len(h) == 0 {
		return ""
	}
	return h[len(h)-1].Period
}

// Find returns the record of a period.
func (h History) Find(period string) (publish.Merge, bool) {
	i := slices.IndexFunc(h, func(m publish.Merge) bool { return m.Period == period })
	if i < 0 {
		return publish.Merge{}, false
	}
	return h[i], true
}

// With ends the history in m. Later periods drop out, since m may have undone them and they must be merged again.
func (h History) With(m publish.Merge) History {
	h = slices.DeleteFunc(slices.Clone(h), func(old publish.Merge) bool { return old.Period >= m.Period })
	return append(h[max(0, len(h)+1-remembered):], m)
}

func (h History) forgets(period string) bool { return len(h) == remembered && period < h[0].Period }
