package verify

import (
	"fmt"
	"strings"

	"ch2hive/export/batch"
)

// numberPattern matches a number in any of the spellings that may fill a numeric column.
const numberPattern = `^[+-]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][+-]?[0-9]{1,9})?$`

// numberForm gives all of a number's digits, whether or not the Hive type has room for them.
func (s *sourceRows) numberForm(v value) string {
	switch v.Kind {
	case batch.Bool:
		return "toString(toUInt8(" + v.sql + "))"
	case batch.String:
		return writeOut(s.text(v))
	case batch.Float:
		// A large float stands for its exact value, which its shortest digits are not.
		size := "abs(toFloat64(" + v.sql + "))"
		isLarge := with(size, "@ >= 16777216 AND @ < 1e38 AND @ = floor(@)")
		exact := with(fmt.Sprintf("if(%s, %s, 0)", isLarge, size),
			"toDecimal128(toUInt64(@ / exp2(63)), 0) * toDecimal128('9223372036854775808', 0) + toDecimal128(toUInt64(@ - floor(@ / exp2(63)) * exp2(63)), 0)")
		return fmt.Sprintf("if(%s, concat(if(%s < 0, '-', ''), toString(%s)), %s)", isLarge, v.sql, exact, writeOut(s.text(v)))
	}
	return s.text(v)
}

// numberParts takes a number's text apart: its value is sign, digits, times ten to the power.
func numberParts(text string) (sign, digits, power string) {
	fraction := extract(text, `[.]([0-9]*)`)
	return extract(text, `^(-?)`),
		concat(extract(text, `^[+-]?([0-9]*)`), fraction),
		fmt.Sprintf("(toInt64OrZero(%s) - toInt64(length(%s)))", extract(text, `[eE][+]?(-?[0-9]+)`), fraction)
}

// writeOut turns text such as +1.50e3 into 1500. It moves the point in the text, since any cast could round.
func writeOut(text string) string {
	const room = 40 // more places than a Hive number has on either side of its point
	zeros := "'" + strings.Repeat("0", room) + "'"
	sign, digits, power := numberParts(text)
	padded := concat(zeros, digits, zeros)
	point := fmt.Sprintf("least(greatest(toInt64(length(%s)) + %s + %d, 1), toInt64(length(%[1]s)) + %[4]d)", digits, power, room, 2*room)
	plain := concat(sign, fmt.Sprintf("substring(%[1]s, 1, %[2]s), '.', substring(%[1]s, %[2]s + 1, length(%[1]s))", padded, point))
	plain = replace(replace(trimZeros(plain), `^(-?)0*([0-9])`, `\1\2`), `^-0$`, "0")
	return fmt.Sprintf("if(%s, %s, %s)", matches(text, numberPattern), plain, unfit)
}

// floatForm reproduces Hive's hash() of the float that a value should have become.
func (s *sourceRows) floatForm(v value, bits int) string {
	float, fits := fmt.Sprintf("toFloat%d(%s)", bits, v.sql), "1"
	switch {
	case v.Kind == batch.String || v.Kind == batch.Decimal:
		float, fits = parseFloat(s.text(v))
		float = fmt.Sprintf("toFloat%d(%s)", bits, float)
	case v.Kind == batch.Int || v.Bits > bits:
		fits = fmt.Sprintf("%[1]s = %[2]s OR isNaN(%[1]s)", float, v.sql)
	}
	const (
		floatBits  = "reinterpretAsInt32(reinterpretAsString(@))"
		doubleBits = "reinterpretAsUInt64(reinterpretAsString(@))"
	)
	// Java gives every NaN the same bits.
	hash, nan := "toString("+with(float, floatBits)+")", "'2143289344'"
	if bits == 64 {
		folded := with(with(float, doubleBits), "toString(toInt32(bitXor(@, bitShiftRight(@, 32))))")
		hash, nan = concat(folded, "' '", "toString("+with("toFloat32(abs("+float+"))", floatBits)+")"), "'2146959360 2143289344'"
	}
	return fmt.Sprintf("multiIf(NOT (%s), %s, isNaN(%s), %s, %[3]s = 0, '0', %[5]s)", fits, unfit, float, nan, hash)
}

// parseFloat reads text as the nearest Float64, and says whether it is a number at all.
// toFloat64 may miss the last digit, but the JSON parser does not.
func parseFloat(text string) (float, isNumber string) {
	sign, digits, power := numberParts(text)
	json := concat(sign, replace(digits, `^0*([0-9])`, `\1`), "'e'", "toString("+power+")")
	isNaN, isInfinite := matches(text, `^(?i)nan$`), matches(text, `^(?i)[+-]?inf(inity)?$`)
	return fmt.Sprintf("multiIf(%s, nan, %s, if(%s = '-', -inf, inf), JSONExtractFloat(%s))", isNaN, isInfinite, sign, json),
		strings.Join([]string{isNaN, isInfinite, matches(text, numberPattern)}, " OR ")
}
