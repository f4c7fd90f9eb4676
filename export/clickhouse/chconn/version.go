package chconn

import (
	"fmt"
)

// Version is a server's release, such as 21.9.4.35.
type Version string

// AtLeast reports whether the release is year.month or later.
func (v Version) AtLeast(year, month int) bool {
	var y, m int
	_, _ = fmt.Sscanf(string(v), "%d.%d", &y, &m)
	return y > year || y == year && m >= month
}
