package restore

import (
	"fmt"
	"sync/atomic"
)

// guesses counts the values in Hive that stand for either of two in ClickHouse.
type guesses struct{ repeatedTimes, nullStrings atomic.Int64 }

func (g *guesses) notes() (notes []string) {
	if n := g.repeatedTimes.Load(); n > 0 {
		notes = append(notes, fmt.Sprintf("%d times lie in an hour that the clocks showed twice, and count as the first", n))
	}
	if n := g.nullStrings.Load(); n > 0 {
		notes = append(notes, fmt.Sprintf("%d strings equal null_string, and count as NULL", n))
	}
	return notes
}
