package export

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestDaysAtOnceStayWithinThreadsUnlessAskedFor(t *testing.T) {
	for _, c := range []struct{ pending, parallel, threads, want int }{
		{pending: 9, want: DefaultParallel},
		{pending: 9, threads: 1, want: 1},
		{pending: 9, threads: 16, want: DefaultParallel},
		{pending: 9, parallel: 6, threads: 1, want: 6},
		{pending: 2, parallel: 6, want: 2},
		{want: 1},
	} {
		require.Equal(t, c.want, daysAtOnce(c.pending, c.parallel, c.threads), "%+v", c)
	}
}
