package chconn

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestURLs(t *testing.T) {
	type parsed struct {
		hosts                    []string
		http, tls                bool
		user, password, database string
	}
	for raw, want := range map[string]parsed{
		"clickhouse://h":                                  {[]string{"h:9000"}, false, false, "default", "", ""},
		"clickhouse://u:p%40%2F@h1:9001,h2/db\n":          {[]string{"h1:9001", "h2:9000"}, false, false, "u", "p@/", "db"},
		"tcp://u:a@b@[::1]?secure=true":                   {[]string{"[::1]:9440"}, false, true, "u", "a@b", ""},
		"http://h1,h2:80/":                                {[]string{"h1:8123", "h2:80"}, true, false, "default", "", ""},
		"HTTPS://h?database=db":                           {[]string{"h:8443"}, true, true, "default", "", "db"},
		"jdbc:clickhouse://h:8123/db?user=u&password=a@b": {[]string{"h:8123"}, true, false, "u", "a@b", "db"},
		"jdbc:clickhouse://h/db?ssl=true&sslmode=none":    {[]string{"h:8443"}, true, true, "default", "", "db"},
		"jdbc:ch:https://h":                               {[]string{"h:8443"}, true, true, "default", "", ""},
		"jdbc:ch:tcp://h":                                 {[]string{"h:9000"}, false, false, "default", "", ""},
	} {
		e, err := parseURL(raw)
		require.NoError(t, err, raw)
		assert.Equal(t, want, parsed{e.hosts, e.http, e.tls != nil, e.user, e.password, e.database}, raw)
		assert.Empty(t, e.settings, raw)
	}
}

func TestURLOptions(t *testing.T) {
	e, err := parseURL("jdbc:clickhouse://h?socket_timeout=600000&dial_timeout=2s&use_time_zone=UTC&log_comment=Nightly&http_path=/ch")
	require.NoError(t, err)
	assert.Equal(t, 10*time.Minute, e.stallTimeout)
	assert.Equal(t, 2*time.Second, e.dialTimeout)
	assert.Equal(t, "/ch", e.httpPath)
	assert.Equal(t, map[string]string{"log_comment": "Nightly"}, e.settings)
}

func TestCompressionIsForOtherMachines(t *testing.T) {
	for raw, want := range map[string]bool{
		"clickhouse://h": true, "http://localhost": false, "clickhouse://[::1]": false,
		"clickhouse://h?compress=false": false, "jdbc:ch://h?compress=0": false, "clickhouse://127.0.0.1?compress=lz4": true,
	} {
		e, err := parseURL(raw)
		require.NoError(t, err)
		assert.Equal(t, want, e.compresses(e.hosts[0]), raw)
	}
}

func TestABrokenURLIsNotEchoed(t *testing.T) {
	for _, raw := range []string{
		"", "h:9000", "//h", "mysql://u:hunter2@h", "clickhouse://u:hunter2", "clickhouse://u:hunter2%@h", "clickhouse://u:1/hunter2@h",
		"clickhouse://u:1?hunter2@h", "clickhouse://u:1?x=hunter2@h", "clickhouse://u:1#hunter2@h", "clickhouse://u:hunter2@h:99999",
		"clickhouse://u:hunter2@", "clickhouse://u:hunter2@h?dial_timeout=soon", "http://h?password=a&hunter2", "http://h?password=hunter2%",
	} {
		_, err := parseURL(raw)
		assert.ErrorIs(t, err, errURL, raw)
	}
}
