package batch

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSameDayAgreesWithTheCalendar(t *testing.T) {
	for _, known := range []string{"2024-10-16 19:30:09", "1969-12-31T23:59:59"} {
		at, _ := parseTime(known)
		var d sameDay
		d.learn([]byte(known), at.Unix())
		for place := dayPrefix; place < len(known); place++ {
			for char := range 256 {
				text := []byte(known)
				text[place] = byte(char)
				want, valid := parseTime(string(text))
				if seconds, ok := d.parse(text); ok || string(text) == known {
					require.True(t, ok && valid && seconds == want.Unix(), "%q", text)
				}
			}
		}
	}
}
