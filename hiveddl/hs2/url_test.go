package hs2

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func mustParse(t *testing.T, text string) *URL {
	t.Helper()
	u, err := ParseURL(text)
	require.NoError(t, err)
	return u
}

func TestParseURL(t *testing.T) {
	u := mustParse(t, " hive2://etl:p@ss%2F+:@a,[::1]:9/dwd\r\n")
	assert.Equal(t, []string{"a:10000", "[::1]:9"}, u.hosts)
	assert.Equal(t, options{optUser: "etl", optPassword: "p@ss/+:"}, u.options)

	u = mustParse(t, "jdbc:hive2://a/dwd;PRINCIPAL=hive/_HOST@X.COM;transportMode=HTTP;http.header.X-A=b=c;hive.server2.proxy.user=ann;?a=1;b=2#c=3")
	assert.Equal(t, []string{"a:10001"}, u.hosts)
	assert.Equal(t, options{optPrincipal: "hive/_HOST@X.COM", optTransport: "http", "http.header.X-A": "b=c", optProxyUser: "ann"}, u.options)
	config := Config{URL: u, Settings: map[string]string{"b": "job"}}
	assert.Equal(t, map[string]string{
		"use:database": "dwd", "set:hiveconf:a": "1", "set:hiveconf:b": "job", "set:hivevar:c": "3", "hive.server2.proxy.user": "ann",
	}, config.sessionSettings())

	assert.Equal(t, []string{"z1:2181", "z2:1"}, mustParse(t, "jdbc:hive2://z1,z2:1/;serviceDiscoveryMode=zooKeeper").hosts)
}

func TestURLPrintsNoSecret(t *testing.T) {
	u := mustParse(t, "jdbc:hive2://a:1/dwd;user=etl;password=secret;ssl=true;trustStorePassword=secret?key=secret")
	for _, format := range []string{"%v", "%+v", "%#v", "%s"} {
		assert.Equal(t, "hive2://etl:***@a:1/dwd", fmt.Sprintf(format, u))
		assert.Equal(t, "hive2://etl:***@a:1/dwd", fmt.Sprintf(format, *u))
	}
}

func TestBadURLsAreExplainedButNotRepeated(t *testing.T) {
	for text, want := range map[string]string{
		"":                                      "must look like",
		"etl:secret@a":                          "must look like",
		"hive2://":                              "malformed host",
		"hive2://etl:secret":                    "malformed host",
		"hive2://a:70000":                       "malformed port",
		"hive2://etl:secret/secret@a":           "malformed database",
		"hive2://etl:secret#secret@a":           "malformed host",
		"hive2://etl:1#secret=secret@a":         "in a password",
		"hive2://etl:1?secret=secret@a":         "in a password",
		"hive2://etl:secret%@a":                 "malformed user or password",
		"hive2://etl:1;secret=secret@a":         "unsupported option in place 1",
		"hive2://a/;password=x;secret":          "malformed name=value",
		"hive2://a/;password=x;secret=y":        "unsupported option in place 2",
		"hive2://a/;twoWay=true":                "unsupported option twoWay",
		"hive2://a/;auth=secret":                "unsupported value for auth",
		"hive2://a/;auth=kerberos":              "add ;principal=",
		"hive2://a/;principal=hive":             "not like hive/_HOST",
		"hive2://a/;principal=h/a;auth=noSasl":  "keep one",
		"hive2://a/;saslQop=auth-conf":          "needs a principal",
		"hive2://a/;sslTrustStore=/etc/ca.pem":  "add ;ssl=true",
		"hive2://a/;serviceDiscoveryMode=other": "use one of zookeeper",
	} {
		_, err := ParseURL(text)
		require.ErrorIs(t, err, ErrSetup, text)
		assert.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "secret")
	}
}

func FuzzParseURL(f *testing.F) {
	f.Add("jdbc:hive2://u:p@a:1,[::1]/d;principal=h/_HOST@R?a=%41#b=c")
	f.Fuzz(func(t *testing.T, text string) {
		u, err := ParseURL(text)
		if err != nil {
			require.ErrorIs(t, err, ErrSetup)
			require.NotContains(t, err.Error(), "\n")
			return
		}
		require.NotEmpty(t, u.hosts)
	})
}
