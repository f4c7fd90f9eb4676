package native

import (
	"fmt"
	"math/big"
	"strconv"
	"time"

	"ch2hive/export/batch"
)

// Null is how Text spells NULL.
const Null = `\N`

// Text returns the rows of a small block as strings. A Bool is 0 or 1.
func (b *Block) Text() ([][]string, error) {
	var values batch.Batch
	if err := b.Unpack(&values); err != nil {
		return nil, err
	}
	rows := make([][]string, b.rows)
	for i := range b.layouts {
		t := b.layouts[i].values
		if len(t.Elems) > 0 {
			return nil, fmt.Errorf("type %s must be converted in the query, as by toString", t.Name)
		}
		for row := range rows {
			rows[row] = append(rows[row], cellText(t, &values.Columns[i], row))
		}
	}
	return rows, nil
}

func cellText(t batch.Type, c *batch.Column, row int) string {
	if c.IsNull(row) {
		return Null
	}
	switch t.Kind {
	case batch.String:
		return string(c.Bytes(row))
	case batch.Float:
		return strconv.FormatFloat(c.Floats[row], 'g', -1, t.Bits)
	case batch.Date:
		return time.Unix(0, 0).UTC().AddDate(0, 0, int(c.Ints[row])).Format(time.DateOnly)
	case batch.Timestamp:
		return time.Unix(c.Ints[row], int64(c.Nano(row))).UTC().Format(time.DateTime + ".999999999")
	}
	high, low := c.Wide(row)
	number := big.NewInt(high)
	number.Lsh(number, 64).Add(number, new(big.Int).SetUint64(low))
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(t.Scale)), nil)
	return new(big.Rat).SetFrac(number, unit).FloatString(t.Scale)
}
