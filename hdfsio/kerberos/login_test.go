package kerberos

import (
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/stretchr/testify/require"
)

func write(t *testing.T, dir, name, content string) string {
	file := filepath.Join(dir, name)
	require.NoError(t, os.WriteFile(file, []byte(content), 0o600))
	return file
}

func keytabOf(t *testing.T, names ...string) string {
	keys := keytab.New()
	for _, name := range names {
		require.NoError(t, keys.AddEntry(name, "A.TEST", "password", time.Now(), 1, ciphers[0]))
	}
	data, err := keys.Marshal()
	require.NoError(t, err)
	return string(data)
}

func tryLogin(env map[string]string) error {
	_, err := NewLogin(func(name string) string { return env[name] })()
	return err
}

func TestConfigAsDistributionsShipIt(t *testing.T) {
	parts := t.TempDir()
	write(t, parts, "kcm_default_ccache", "[libdefaults]\n default_ccache_name = KCM:\n")
	write(t, parts, "other.conf", "[realms]\r\n B.TEST =\r\n {\r\n kdc = [::1]:750\r\n }\r\n")
	write(t, parts, "other.conf.rpmsave", "[libdefaults]\n default_realm = OLD\n")
	file := write(t, t.TempDir(), "krb5.conf", "\ufeff[libdefaults]\nincludedir "+parts+`
		dns_canonicalize_hostname = fallback
		default_realm = A.TEST # ours
		default_ccache_name = KEYRING:persistent:%{uid}
		qualify_shortname = ""
		[realms]
		A.TEST = {
			kdc = kdc1
			auth_to_local_names = {
				kdc = not-a-server
			}
			kdc = kdc2:8888
		}
		[domain_realm]
		.Example = B.TEST`)

	conf, err := loadConfig(filepath.Join(parts, "absent") + ":" + file)
	require.NoError(t, err)
	require.Equal(t, "A.TEST", conf.LibDefaults.DefaultRealm)
	require.Equal(t, "KCM:", conf.defaultCache)
	require.Equal(t, "B.TEST", conf.ResolveRealm("nn.example"))
	require.ElementsMatch(t, []config.Realm{
		{Realm: "A.TEST", KDC: []string{"kdc1:88", "kdc2:8888"}}, {Realm: "B.TEST", KDC: []string{"[::1]:750"}},
	}, conf.Realms)
}

func TestLoginMistakes(t *testing.T) {
	dir := t.TempDir()
	conf := write(t, dir, "krb5.conf", "[libdefaults]\ndns_lookup_kdc = false\n")
	two := keytabOf(t, "etl", "hive/hs2")
	for want, env := range map[string]map[string]string{
		"set KRB5_CONFIG":                  {"KRB5_CONFIG": dir + "/absent"},
		"remove the loop":                  {"KRB5_CONFIG": write(t, dir, "loop", "include "+dir+"/loop")},
		"KEYRING:persistent:7, and only":   {"KRB5CCNAME": "KEYRING:persistent:7"},
		"KCM:, and only FILE caches":       {"KRB5CCNAME": "KCM:"},
		"there is no ticket":               {"KRB5CCNAME": "FILE:" + dir + "/absent"},
		"is not a ticket cache":            {"KRB5CCNAME": write(t, dir, "cache", "")},
		"cannot read the keytab":           {"KRB5_CLIENT_KTNAME": "FILE:" + dir + "/absent"},
		"cut is not a keytab":              {"CH2HIVE_KEYTAB": write(t, dir, "cut", two[:40])},
		"holds etl@A.TEST, hive/hs2@A.TES": {"CH2HIVE_KEYTAB": write(t, dir, "two", two)},
		"set CH2HIVE_PRINCIPAL":            {"CH2HIVE_KEYTAB": dir + "/two", "CH2HIVE_PRINCIPAL": "etl@B.TEST"},
		"names no KDC for the realm":       {"CH2HIVE_KEYTAB": dir + "/two", "CH2HIVE_PRINCIPAL": "etl"},
	} {
		if env["KRB5_CONFIG"] == "" {
			env["KRB5_CONFIG"] = conf
		}
		err := tryLogin(env)
		require.ErrorAs(t, err, new(*LoginError), want)
		require.ErrorContains(t, err, want)
	}
}

func TestASilentKDCIsPassing(t *testing.T) {
	kdc, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer func() { _ = kdc.Close() }()
	go func() {
		if conn, err := kdc.Accept(); err == nil {
			_ = conn.Close()
		}
	}()
	dir := t.TempDir()
	err = tryLogin(map[string]string{
		"KRB5_CONFIG":    write(t, dir, "krb5.conf", "[libdefaults]\nudp_preference_limit=1\n[realms]\nA.TEST={\nkdc="+kdc.Addr().String()+"\n}"),
		"CH2HIVE_KEYTAB": write(t, dir, "keytab", keytabOf(t, "etl")),
	})
	var passing interface{ Passing() bool }
	require.ErrorAs(t, err, &passing)
	require.True(t, passing.Passing())
}
