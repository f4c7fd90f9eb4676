package hdfsio_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"ch2hive/hdfsio"
	"ch2hive/hdfsio/kerberos"
)

type environment map[string]string

func (e environment) get(name string) string { return e[name] }

// overlay writes a configuration directory: the one in base, if any, and then each NAME=VALUE.
func overlay(t testing.TB, base string, properties ...string) string {
	t.Helper()
	var site strings.Builder
	if base != "" {
		fmt.Fprintf(&site, `<xi:include href="%s/core-site.xml"/><xi:include href="%[1]s/hdfs-site.xml"/>`, base)
	}
	for _, property := range properties {
		name, value, _ := strings.Cut(property, "=")
		fmt.Fprintf(&site, "<property><name>%s</name><value>%s</value></property>", name, value)
	}
	dir := t.TempDir()
	xml := `<configuration xmlns:xi="http://www.w3.org/2001/XInclude">` + site.String() + "</configuration>"
	require.NoError(t, os.WriteFile(filepath.Join(dir, "core-site.xml"), []byte(xml), 0o600))
	return dir
}

func connect(t testing.TB, env environment, authority string) hdfsio.FS {
	t.Helper()
	clusters, err := hdfsio.NewClusters(env.get, kerberos.NewLogin(env.get))
	require.NoError(t, err)
	t.Cleanup(clusters.Close)
	fsys, err := clusters.FS(authority)
	require.NoError(t, err)
	return fsys
}

func requireMistake(t testing.TB, err error, text string) {
	t.Helper()
	require.ErrorAs(t, err, new(*hdfsio.ConfigError))
	require.ErrorContains(t, err, text)
	require.NotContains(t, err.Error(), "\n")
	t.Log(err)
}

func requireUnavailable(t testing.TB, err error) {
	t.Helper()
	require.ErrorAs(t, err, new(*hdfsio.UnavailableError))
	require.NotContains(t, err.Error(), "\n")
	t.Log(err)
}
