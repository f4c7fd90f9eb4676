package batch

import (
	"bytes"
	"time"
)

// sameDay reads yyyy-MM-dd HH:mm:ss with no calendar work, while the day is that of the last time that it was shown.
// Most of a partition's times share their day.
type sameDay struct {
	day      []byte
	midnight int64
}

const dayPrefix = len("2006-01-02 ")

// learn takes text that was read as these seconds.
func (d *sameDay) learn(text []byte, seconds int64) {
	if len(text) >= len(time.DateTime) {
		d.day, d.midnight = append(d.day[:0], text[:dayPrefix]...), seconds-(seconds%secondsPerDay+secondsPerDay)%secondsPerDay
	}
}

func (d *sameDay) parse(text []byte) (seconds int64, ok bool) {
	if len(text) != len(time.DateTime) || !bytes.Equal(text[:dayPrefix], d.day) {
		return 0, false
	}
	clock := text[dayPrefix:]
	for i, limit := range [...]int64{24, 60, 60} {
		tens, ones := int64(clock[3*i]-'0'), int64(clock[3*i+1]-'0')
		if ones > 9 || 10*tens+ones >= limit || i > 0 && clock[3*i-1] != ':' {
			return 0, false
		}
		seconds = 60*seconds + 10*tens + ones
	}
	return d.midnight + seconds, true
}
