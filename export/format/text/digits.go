package text

import "encoding/binary"

// fourDigits holds each number below 10,000 as four characters, the first in the lowest byte.
// Lengths vary at random in real data, so a table and a shift beat strconv's branches several times over.
var fourDigits = func() (table [10000]uint32) {
	for n := range table {
		table[n] = binary.LittleEndian.Uint32([]byte{'0' + byte(n/1000), '0' + byte(n/100%10), '0' + byte(n/10%10), '0' + byte(n%10)})
	}
	return table
}()

// appendLast writes the last count characters, from 1 to 4, of n's four.
func appendLast(dst []byte, n uint64, count int) []byte {
	return binary.LittleEndian.AppendUint32(dst, fourDigits[n]>>(32-8*count&63))[:len(dst)+count]
}

// appendSmall writes a number below 10,000. Each difference that wraps around counts one more digit.
func appendSmall(dst []byte, n uint64) []byte {
	return appendLast(dst, n, int(1+(9-n)>>63+(99-n)>>63+(999-n)>>63))
}

func appendUint(dst []byte, n uint64) []byte {
	switch {
	case n < 1e4:
		return appendSmall(dst, n)
	case n < 1e8:
		return binary.LittleEndian.AppendUint32(appendSmall(dst, n/1e4), fourDigits[n%1e4])
	}
	rest := n % 1e8
	return binary.LittleEndian.AppendUint64(appendUint(dst, n/1e8), uint64(fourDigits[rest/1e4])|uint64(fourDigits[rest%1e4])<<32)
}

func appendPadded(dst []byte, n uint64, width int) []byte {
	if width <= 4 {
		return appendLast(dst, n, width)
	}
	return appendLast(appendPadded(dst, n/1e4, width-4), n%1e4, 4)
}

// appendSign writes a minus sign if n needs one, and returns n's magnitude.
func appendSign(dst []byte, n int64) ([]byte, uint64) {
	if n < 0 {
		return append(dst, '-'), -uint64(n)
	}
	return dst, uint64(n)
}
