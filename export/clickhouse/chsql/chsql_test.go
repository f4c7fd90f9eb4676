package chsql

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ch2hive/export/fault"
)

func FuzzQuotingLeavesOneToken(f *testing.F) {
	for _, seed := range []string{"", "a", "it's", "a`b", `\`, `\x41`, "\x00\n\xff", "'); DROP TABLE t --", "``"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for kind, quoted := range map[Kind]string{String: Literal(text), QuotedName: Ident(text)} {
			require.Equal(t, Tokens{{Kind: kind, Text: text, End: len(quoted)}}, Scan(quoted))
		}
		Scan(text).Inside().Split()
	})
}

func TestParseName(t *testing.T) {
	for text, want := range map[string]Name{
		"t": {"", "t"}, " db.t ": {"db", "t"}, "my-db.日志": {"my-db", "日志"}, "`a.b`.\"c.d\"": {"a.b", "c.d"}, "db.`a``b`": {"db", "a`b"},
	} {
		got, err := ParseName(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got)
	}
	for _, text := range []string{"", ".", "db.", ".t", "a.b.c", "`open", "`a`b"} {
		_, err := ParseName(text)
		assert.Equal(t, fault.Usage, fault.KindOf(err), text)
	}
}

func TestGroupDropsWhatEndsAStatement(t *testing.T) {
	for sql, want := range map[string]string{
		"a OR b":                      "(a OR b)",
		"SELECT 1; -- done":           "(SELECT 1)",
		"/* why */ a -- it's\n + ';'": "(a -- it's\n + ';')",
	} {
		assert.Equal(t, want, Group(sql))
	}
}
