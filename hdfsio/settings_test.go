package hdfsio

import (
	"io/fs"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestParseUmask(t *testing.T) {
	for text, want := range map[string]fs.FileMode{"022": 0o022, "0077": 0o077, "2": 0o002, "u=rwx,g=rx,o=": 0o027, "a=rwx, go=r": 0o033} {
		got, ok := parseUmask(text)
		require.True(t, ok, text)
		require.Equal(t, want, got, text)
	}
	for _, text := range []string{"8", "1000", "u", "=r", "u=z", "z=r"} {
		_, ok := parseUmask(text)
		require.False(t, ok, text)
	}
}

func TestParseSize(t *testing.T) {
	for text, want := range map[string]int64{"3": 3, "512K": 512 << 10, "128m": 128 << 20, "1g": 1 << 30} {
		got, ok := parseSize(text)
		require.True(t, ok, text)
		require.Equal(t, want, got, text)
	}
	for _, text := range []string{"0", "-1", "1.5g", "128mb", "9000000000000g"} {
		_, ok := parseSize(text)
		require.False(t, ok, text)
	}
}
