package batch

import (
	"fmt"
	"math"
)

// numberRange is what an Int or a Decimal type holds. Every value that enters such a type passes through fit.
type numberRange struct {
	to          Type
	least, most number
}

func rangeOf(t Type) numberRange {
	r := numberRange{to: t}
	switch {
	case t.Kind == Decimal:
		for range t.Precision {
			r.most, _ = r.most.pushDigit(9)
		}
		r.least = number{true, r.most.high, r.most.low}
	case t.Unsigned:
		r.most.low = math.MaxUint64 >> (64 - t.Bits)
	default:
		r.most.low = 1<<(t.Bits-1) - 1
		r.least = number{negative: true, low: r.most.low + 1}
	}
	return r
}

// fit moves the point of n, which has scale digits after it, to the type's place.
func (r *numberRange) fit(n number, scale int) (number, *ValueError) {
	if n.isZero() {
		return number{}, nil
	}
	for ; scale > r.to.Scale; scale-- {
		var dropped uint64
		if n, dropped = n.divide(10); dropped != 0 {
			return n, r.losesDigits()
		}
	}
	fits := true
	for ; fits && scale < r.to.Scale; scale++ {
		n, fits = n.pushDigit(0)
	}
	if !fits || n.negative && n.exceeds(r.least) || !n.negative && n.exceeds(r.most) {
		return n, r.overflows()
	}
	return n, nil
}

// holdsAll is the quick test for the usual column, whose values need no change.
func (r *numberRange) holdsAll(values []int64) bool {
	least, most := int64(math.MinInt64), int64(math.MaxInt64)
	if r.least.high == 0 && r.least.low <= math.MaxInt64 {
		least = -int64(r.least.low)
	}
	if r.most.high == 0 && r.most.low <= math.MaxInt64 {
		most = int64(r.most.low)
	}
	return allWithin(values, least, most)
}

func allWithin(values []int64, least, most int64) bool {
	for _, v := range values {
		if uint64(v-least) > uint64(most-least) {
			return false
		}
	}
	return true
}

func (r *numberRange) overflows() *ValueError {
	return &ValueError{
		Problem: fmt.Sprintf("is outside %s's range of %s to %s",
			r.to.Name, r.least.appendTo(nil, r.to.Scale), r.most.appendTo(nil, r.to.Scale)),
		Fix: "give the target column a wider type",
	}
}

func (r *numberRange) losesDigits() *ValueError {
	return &ValueError{
		Problem: fmt.Sprintf("has more digits after the point than the %d that %s keeps", r.to.Scale, r.to.Name),
		Fix:     fmt.Sprintf("give the target column more digits, or write the rounding out in `columns`, as round(x, %d)", r.to.Scale),
	}
}

// toNumbers fills a column of numbers from any kind of column. read gives a row and its digits after the point.
func toNumbers(to Type, read func(in *Column, row int) (number, int, *ValueError)) step {
	bounds := rangeOf(to)
	var low, high []int64
	return func(in, out *Column, rows int) *ValueError {
		low, high = Resize(low, rows), Resize(high, rows)
		out.Ints, out.High = low, high
		defer out.narrow()
		return eachValue(in, rows, func(row int) *ValueError {
			n, scale, err := read(in, row)
			if err == nil {
				n, err = bounds.fit(n, scale)
			}
			out.setNumber(row, n)
			return err
		})
	}
}

func numberToNumber(c pair) step {
	bounds := rangeOf(c.to)
	rescale := toNumbers(c.to, func(in *Column, row int) (number, int, *ValueError) { return in.number(row), c.from.Scale, nil })
	return func(in, out *Column, rows int) *ValueError {
		if c.from.Scale == c.to.Scale && len(in.High) == 0 && bounds.holdsAll(in.Ints) {
			return nil
		}
		return rescale(in, out, rows)
	}
}

func intToBool(pair) step {
	return func(in, _ *Column, rows int) *ValueError {
		return eachValue(in, rows, func(row int) *ValueError {
			if high, low := in.Wide(row); high != 0 || low > 1 {
				return &ValueError{Problem: "is neither 0 nor 1, so it is no boolean", Fix: "give the target column an integer type, or write x != 0 in `columns`"}
			}
			return nil
		})
	}
}
