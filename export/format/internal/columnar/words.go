package columnar

import (
	"math/bits"
	"math/rand/v2"
	"slices"
)

// WordDictionary is Dictionary for values of 64 bits. It takes a third of the memory of parquet-go's hash table,
// which decides how many rows of a wide table fit in a group.
type WordDictionary struct {
	Values []int64
	// slots is an open-addressed table of number+1.
	slots []int32
}

var wordSeed = rand.Uint64()

// Size returns the bytes of memory in use.
func (d *WordDictionary) Size() int { return 8*cap(d.Values) + 4*len(d.slots) }

// AppendIDs appends the number of each word.
func (d *WordDictionary) AppendIDs(ids []int32, words []int64) []int32 {
	if d.slots == nil {
		d.grow()
	}
	warm(d.slots, len(words))
	warm(d.Values, len(words))
	start := len(ids)
	ids = slices.Grow(ids, len(words))[:start+len(words)]
	for out := ids[start:]; len(words) > 0; {
		n := d.lookUp(out, words)
		if n < len(words) {
			d.add(words[n])
		}
		out, words = out[n:], words[n:]
	}
	return ids
}

// lookUp numbers the words before the first new one, and returns how many those are.
func (d *WordDictionary) lookUp(ids []int32, words []int64) int {
	slots, values, mask := d.slots, d.Values, uint64(len(d.slots)-1)
	ids = ids[:len(words)]
	for i, word := range words {
		for at := hashWord(uint64(word)); ; at++ {
			id := slots[at&mask] - 1
			if id < 0 {
				return i
			}
			if values[id] == word {
				ids[i] = id
				break
			}
		}
	}
	return len(words)
}

func (d *WordDictionary) add(word int64) {
	if 2*len(d.Values) >= len(d.slots) {
		d.grow()
	}
	d.Values = append(d.Values, word)
	d.place(len(d.Values) - 1)
}

func (d *WordDictionary) place(id int) {
	at, mask := hashWord(uint64(d.Values[id])), uint64(len(d.slots)-1)
	for d.slots[at&mask] != 0 {
		at++
	}
	d.slots[at&mask] = int32(id + 1)
}

// grow starts roomy, so that a column of few values seldom needs a second probe.
func (d *WordDictionary) grow() {
	d.slots = make([]int32, max(2048, 2*len(d.slots)))
	for id := range d.Values {
		d.place(id)
	}
}

func hashWord(word uint64) uint64 {
	high, low := bits.Mul64(word^wordSeed, 0x9E3779B97F4A7C15)
	return high ^ low>>32
}
