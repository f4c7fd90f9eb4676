// Package progress counts work under way, for someone else to show.
package progress

import "sync/atomic"

// Counters follow one partition's rows on their way.
type Counters struct {
	// Expected is the number of rows that there should be in the end, or 0 if that is not known.
	Expected    int64
	Rows, Bytes atomic.Int64
}

// Watcher shows counters until stop is called.
type Watcher func(name string, counters *Counters) (stop func())
