//go:build stack && slow

package hs2

import (
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ch2hive/hiveddl"
)

const (
	secureDirVariable = "SECURE_HIVE_DIR"
	principal         = ";principal=hive/_HOST@CH2HIVE.TEST"
	password          = ";user=etl;password=s3cret"
	trustPEM          = ";ssl=true;sslTrustStore={dir}/ca.pem"
	discovery         = "/;serviceDiscoveryMode=zooKeeper;zooKeeperNamespace="
)

// TestSecuredServers runs itself again inside the network namespace of scripts/servers/secure-hive, which lists the ports.
func TestSecuredServers(t *testing.T) {
	if os.Getenv(secureDirVariable) == "" {
		dir := t.TempDir()
		inside := exec.Command("../../scripts/servers/secure-hive", dir, os.Args[0], "-test.run=^"+t.Name()+"$", "-test.v", "-test.timeout=15m")
		inside.Env = append(os.Environ(), secureDirVariable+"="+dir)
		output, err := inside.CombinedOutput()
		require.NoError(t, err, "%s", output)
		require.Contains(t, string(output), "--- PASS: "+t.Name())
		return
	}
	t.Run("ways in", testWaysIn)
	t.Run("mistakes", testMistakes)
	t.Run("authorizer", testAuthorizer)
	t.Run("damage", testDamageOnTheWire)
}

func securePool(t *testing.T, url string) *Pool {
	dir := os.Getenv(secureDirVariable)
	return newPool(t, "jdbc:hive2://"+strings.ReplaceAll(url, "{dir}", dir), Config{Kerberos: func() (*client.Client, error) {
		conf, err := config.Load(filepath.Join(dir, "kdc/krb5.conf"))
		require.NoError(t, err)
		keys, err := keytab.Load(filepath.Join(dir, "kdc/etl.keytab"))
		require.NoError(t, err)
		login := client.NewWithKeytab("etl", "CH2HIVE.TEST", keys, conf, client.DisablePAFXFAST(true))
		return login, login.Login()
	}})
}

func testWaysIn(t *testing.T) {
	for _, url := range []string{
		"localhost:10000/default" + principal,
		"127.0.0.1:10001/" + principal + ";saslQop=auth-int",
		"localhost:1,localhost:10002/" + principal,
		"etl:s3cret@localhost:10003",
		"localhost:10004/;auth=noSasl;user=etl",
		"localhost:10005/" + password + trustPEM,
		"localhost:10005/" + password + ";ssl=true;sslTrustStore={dir}/ca.jks;trustStorePassword=changeit",
		"localhost:10005/" + password + ";ssl=true;sslTrustStore={dir}/ca.p12;trustStorePassword=changeit",
		"localhost:10006/;transportMode=http" + principal,
		"localhost:10007/;transportMode=http;httpPath=gateway" + password + trustPEM,
		"localhost:1,localhost" + discovery + "10002",
		"localhost:2181" + discovery + "10007;sslTrustStore={dir}/ca.pem" + password,
	} {
		t.Run(url, func(t *testing.T) {
			pool := securePool(t, url)
			long := strings.Repeat("长", 50_000) // more than the server's SASL buffer
			rows, err := pool.Query(t.Context(), "SELECT logged_in_user(), '"+long+"'")
			require.NoError(t, err)
			require.Equal(t, "etl", *rows[0][0])
			require.True(t, long == *rows[0][1])
			requireManyRows(t, pool)
		})
	}
}

func testMistakes(t *testing.T) {
	const wrong = ";user=etl;password=wrong-s3cret"
	for url, want := range map[string]string{
		"localhost:10003/" + wrong: "login refused",
		"localhost:10007/;transportMode=http;httpPath=gateway" + wrong + trustPEM:        "login refused (HTTP 401",
		"localhost" + discovery + "10007" + wrong + trustPEM:                             "login refused",
		"localhost" + discovery + "absent":                                               "check the URL's zooKeeperNamespace",
		"localhost:10000/" + password:                                                    "login refused",
		"localhost:10006/;transportMode=http" + password:                                 "login refused",
		"localhost:10000/;principal=absent/_HOST":                                        "no Kerberos ticket for absent/localhost",
		"localhost:10000/;principal=hive/_HOST@OTHER.TEST":                               "not OTHER.TEST",
		"localhost:10000/;saslQop=auth-conf" + principal:                                 `offers only "auth"`,
		"localhost:10000/;hive.server2.proxy.user=ann" + principal:                       "refused a session",
		"localhost:10005/;ssl=true" + password:                                           "name its CA in sslTrustStore",
		"127.0.0.1:10005/" + password + trustPEM:                                         "a host name that the certificate lists",
		"localhost:10005/;ssl=true;sslTrustStore={dir}/ca.jks;trustStorePassword=s3cret": "check it and trustStorePassword",
		"localhost:10003/" + password + trustPEM:                                         "does not speak TLS",
		"localhost:10005/" + password:                                                    checkTransport,
		"localhost:10003/;auth=noSasl":                                                   checkTransport,
		"localhost:10006/" + password:                                                    checkTransport,
		"localhost:10007/;transportMode=http" + password + trustPEM:                      "check the URL's httpPath",
	} {
		err := securePool(t, url).Exec(t.Context(), "SELECT 1")
		t.Log(err)
		if assert.ErrorContains(t, err, want, url) {
			assert.ErrorIs(t, err, ErrSetup, url)
			assert.NotRegexp(t, "s3cret|\n", err.Error())
		}
	}
}

func testAuthorizer(t *testing.T) {
	pool := securePool(t, "localhost:10003/"+password)
	require.ErrorIs(t, pool.Exec(t.Context(), "SHOW TABLES", "hive.ddl.output.format=json"), ErrSettingRefused)
	require.NoError(t, pool.Exec(t.Context(), "CREATE TABLE own (a int) PARTITIONED BY (day string) ROW FORMAT DELIMITED NULL DEFINED AS ' '"))
	require.NoError(t, pool.Exec(t.Context(), "ALTER TABLE own ADD PARTITION (day='1')"))

	catalog := hiveddl.NewCatalog(pool)
	table, err := catalog.Table(t.Context(), hiveddl.Name{Database: "default", Table: "own"})
	require.NoError(t, err)
	partition, err := catalog.Partition(t.Context(), table.Name, hiveddl.Spec{{Key: "day", Value: "1"}})
	require.NoError(t, err)
	layout, err := table.Layout(partition)
	require.NoError(t, err)
	assert.Equal(t, " ", string(layout.Text.Null))

	require.NoError(t, securePool(t, "localhost:10004/;auth=noSasl;user=ann").Exec(t.Context(), "CREATE TABLE others (a int)"))
	_, err = catalog.Table(t.Context(), hiveddl.Name{Database: "default", Table: "others"})
	assert.ErrorIs(t, err, ErrSetup)
	assert.ErrorContains(t, err, "Permission denied")
}

// testDamageOnTheWire flips one bit of what the server sends: in its proof of identity, or in its first protected reply.
func testDamageOnTheWire(t *testing.T) {
	for _, server := range []string{"localhost:10001", "localhost:10002"} {
		for offset, want := range map[int64]string{80: "did not prove that it is hive/localhost", 250: errTampered.Error()} {
			relay := listen(t, func(conn net.Conn) {
				upstream, err := net.Dial("tcp", server)
				if !assert.NoError(t, err) {
					return
				}
				go func() { _, _ = io.Copy(upstream, conn); _ = upstream.Close() }()
				var b [1]byte
				_, _ = io.CopyN(conn, upstream, offset)
				_, _ = upstream.Read(b[:])
				_, _ = conn.Write([]byte{b[0] ^ 1})
				_, _ = io.Copy(conn, upstream)
			})
			assert.ErrorContains(t, securePool(t, relay+"/"+principal).Exec(t.Context(), "SELECT 1"), want)
		}
	}
}
