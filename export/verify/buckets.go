package verify

import (
	"context"
	"fmt"
	"math/big"
	"slices"
	"strconv"
)

// bucketBits sets the number of buckets in one pass. A difference then points to a small share of the rows.
const bucketBits = 12

// bucket holds both sides' digests of the rows whose key has certain bits.
type bucket struct{ source, target Digest }

// bucketing divides rows by some bits of a key. Each depth takes the next bits as well.
type bucketing struct {
	key   key
	depth int
}

func (b bucketing) sql(d dialect) string {
	return fmt.Sprintf("(%s %% %d)", b.key(d), int64(1)<<(bucketBits*(b.depth+1)))
}

// in picks the rows of some buckets.
func (b bucketing) in(ids []int64) condition {
	texts := make([]string, len(ids))
	for i, id := range ids {
		texts[i] = strconv.FormatInt(id, 10)
	}
	return func(d dialect) string { return fmt.Sprintf("%s IN (%s)", b.sql(d), list(texts)) }
}

type buckets map[int64]bucket

func (s sides) buckets(ctx context.Context, where condition, split bucketing) (buckets, error) {
	source, target, err := s.ask(ctx, query{
		list:  func(d dialect) []string { return []string{split.sql(d), "count(*)", d.sum(rowHashColumn)} },
		where: where, groupBy: split.sql,
	})
	if err != nil {
		return nil, err
	}
	all := buckets{}
	for i, row := range slices.Concat(source, target) {
		numbers, err := parseNumbers(row)
		if err != nil {
			return nil, err
		}
		b := all[int64(numbers[0])]
		side := &b.source
		if i >= len(source) {
			side = &b.target
		}
		side.Rows, side.Sum = side.Rows+int64(numbers[1]), side.Sum+numbers[2]
		all[int64(numbers[0])] = b
	}
	return all, nil
}

// parseNumbers reads whole numbers modulo 2^64.
func parseNumbers(row []string) ([]uint64, error) {
	numbers := make([]uint64, len(row))
	modulus := new(big.Int).Lsh(big.NewInt(1), 64)
	for i, text := range row {
		n, ok := new(big.Int).SetString(text, 10)
		if !ok {
			return nil, fmt.Errorf("a digest came back as %q, which is no number", text)
		}
		numbers[i] = n.Mod(n, modulus).Uint64()
	}
	return numbers, nil
}

func (all buckets) rows() (source, target int64) {
	for _, b := range all {
		source, target = source+b.source.Rows, target+b.target.Rows
	}
	return source, target
}

// differing returns the ids of the buckets that differ, in order.
func (all buckets) differing() []int64 {
	var ids []int64
	for id, b := range all {
		if b.source != b.target {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

// size is the most rows that either side has in some buckets.
func (all buckets) size(ids []int64) int64 {
	var rows int64
	for _, id := range ids {
		rows += max(all[id].source.Rows, all[id].target.Rows)
	}
	return rows
}
