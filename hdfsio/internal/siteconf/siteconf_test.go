package siteconf

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func load(t *testing.T, files map[string]string) (Conf, error) {
	dir := t.TempDir()
	for name, content := range files {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	return Load(dir, func(name string) string { return map[string]string{"HOST": "nn1"}[name] })
}

func TestLoad(t *testing.T) {
	conf, err := load(t, map[string]string{
		"core-site.xml": "\ufeff" + `<?xml version="1.0" encoding="UTF-8"?><?xml-stylesheet href="configuration.xsl"?>
			<configuration xmlns:xi="http://www.w3.org/2001/XInclude">
			  <property><name> fixed </name><value>` + "\r\n core\r\n" + `</value><final>true</final></property>
			  <property><name>replaced</name><value>core</value></property>
			  <xi:include href="more.xml"/>
			  <xi:include href="absent.xml"><xi:fallback><property><name>spare</name><value>yes</value></property></xi:fallback></xi:include>
			  <property><name>address</name><value>${env.HOST}:${env.PORT:-8020}/${${which}}/${unset}</value></property>
			  <property><name>loop</name><value>${loop}${loop}${loop}</value></property>
			</configuration>`,
		"more.xml": `<?xml version="1.0" encoding="GBK"?><configuration>` + "<!-- \xd6\xd0 -->" +
			`<property><name>which</name><value>replaced</value></property></configuration>`,
		"hdfs-site.xml": `<configuration>
			  <property><name>fixed</name><value>hdfs</value></property>
			  <property><name>replaced</name><value>hdfs</value></property>
			  <property><name>list</name><value>a, b,` + "\n" + `c,</value></property>
			</configuration>`,
	})
	require.NoError(t, err)
	require.Equal(t, "core", conf.Get("fixed"))
	require.True(t, conf.Is("spare", "YES"))
	require.Equal(t, "nn1:8020/hdfs/${unset}", conf.Get("address"))
	require.Equal(t, []string{"a", "b", "c"}, conf.List("list"))
	require.Contains(t, conf.Get("loop"), "${loop}")
}

func TestLoadRefusesBrokenIncludes(t *testing.T) {
	_, err := load(t, map[string]string{"core-site.xml": `<configuration><include href="absent.xml"/></configuration>`})
	require.ErrorIs(t, err, fs.ErrNotExist)
	_, err = load(t, map[string]string{"core-site.xml": `<configuration><include href="core-site.xml"/></configuration>`})
	require.ErrorContains(t, err, "remove the loop")
}
