//go:build stack

package stacktest

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestFilesAreWhereHiveLooksAndGoWithTheTest(t *testing.T) {
	var dir string
	t.Run("owner", func(t *testing.T) {
		e := New(t)
		dir = e.Path("")
		e.Hive("CREATE EXTERNAL TABLE {db}.t (s string) PARTITIONED BY (day string)")
		e.WriteHDFS("t/day=1/file", []byte("text\n"))
		e.Hive("MSCK REPAIR TABLE {db}.t")
		require.Equal(t, Rows{{"text", "1"}}, e.Hive("SELECT * FROM {db}.t"))
		require.Equal(t, []string{"file"}, e.List("t/day=1"))
		require.Equal(t, "text\n", string(e.ReadHDFS("t/day=1/file")))
	})
	require.Empty(t, New(t).List(dir))
}
