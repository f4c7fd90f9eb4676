package hdfsio_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"ch2hive/hdfsio"
)

func TestParseLocation(t *testing.T) {
	for uri, want := range map[string]hdfsio.Location{
		"hdfs://nn:8020/warehouse/t":        {Authority: "nn:8020", Path: "/warehouse/t"},
		"HDFS://Prod/warehouse//t/":         {Authority: "Prod", Path: "/warehouse/t"},
		"hdfs://prod/t/at=1 00%3A30/x=?#%z": {Authority: "prod", Path: "/t/at=1 00%3A30/x=?#%z"},
		"hdfs://[::1]:9000":                 {Authority: "[::1]:9000", Path: "/"},
		"hdfs:///t":                         {Path: "/t"},
		"hdfs:/t":                           {Path: "/t"},
	} {
		got, err := hdfsio.ParseLocation(uri)
		require.NoError(t, err)
		require.Equal(t, want, got, uri)
	}
}

func TestParseLocationRefusesOtherSchemes(t *testing.T) {
	for uri, want := range map[string]string{
		"s3a://key:secret@bucket/t": "s3a:// locations are not supported",
		"viewfs://cluster/t":        "viewfs:// locations are not supported",
		"file:/tmp/t":               "file:// locations are not supported",
		"/warehouse/a:/t":           "has no scheme",
		"":                          "has no scheme",
	} {
		_, err := hdfsio.ParseLocation(uri)
		requireMistake(t, err, want)
		require.NotContains(t, err.Error(), "secret")
	}
}

func FuzzParseLocation(f *testing.F) {
	f.Add("hdfs://nn:8020/t/at=00%3A30")
	f.Add("hdfs:/t/../u")
	f.Fuzz(func(t *testing.T, uri string) {
		if location, err := hdfsio.ParseLocation(uri); err == nil {
			again, err := hdfsio.ParseLocation(location.String())
			require.NoError(t, err)
			require.Equal(t, location, again)
		}
	})
}
