package kerberos

import (
	"cmp"
	"errors"
	"io/fs"
	"net"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/types"
)

// ciphers are in order of preference. Java 8 has only the SHA-1 ones.
var ciphers = []int32{
	etypeID.AES256_CTS_HMAC_SHA1_96, etypeID.AES128_CTS_HMAC_SHA1_96,
	etypeID.AES256_CTS_HMAC_SHA384_192, etypeID.AES128_CTS_HMAC_SHA256_128,
	etypeID.DES3_CBC_SHA1_KD, etypeID.RC4_HMAC,
}

// settings is the part of krb5.conf that a client needs.
type settings struct {
	*config.Config
	defaultCache string
}

// loadConfig reads the files of a KRB5_CONFIG list, of which one must exist.
func loadConfig(list string) (*settings, error) {
	list = cmp.Or(list, "/etc/krb5.conf")
	p, found := profile{}, false
	for _, file := range filepath.SplitList(list) {
		err := p.read(file, 0)
		if pathErr := new(fs.PathError); errors.As(err, &pathErr) && pathErr.Path == file && errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, &LoginError{err}
		}
		found = true
	}
	if !found {
		return nil, loginErrorf("%s does not exist: set KRB5_CONFIG to the cluster's krb5.conf", list)
	}
	return p.settings(), nil
}

func (p profile) settings() *settings {
	conf := config.New()
	defaults := &conf.LibDefaults
	defaults.DefaultRealm = p.first("libdefaults", "default_realm")
	defaults.DNSLookupKDC = !slices.Contains([]string{"false", "no", "n", "off", "nil", "0"},
		strings.ToLower(p.first("libdefaults", "dns_lookup_kdc")))
	if limit, err := strconv.Atoi(p.first("libdefaults", "udp_preference_limit")); err == nil {
		defaults.UDPPreferenceLimit = max(limit, 1)
	}
	defaults.DefaultTGSEnctypeIDs = ciphers
	// Tickets that cannot be renewed are simply fetched again. gokrb5 would go on trying to renew one that has expired.
	defaults.KDCDefaultOptions = types.NewKrbFlags()

	for key, values := range p {
		switch {
		case key.section == "domain_realm":
			conf.DomainRealm[strings.ToLower(key.name)] = values[0]
		case key.section == "realms" && key.name == "kdc" && !strings.Contains(key.group, "/"):
			conf.Realms = append(conf.Realms, config.Realm{Realm: key.group, KDC: withPorts(values)})
		}
	}
	return &settings{Config: conf, defaultCache: p.first("libdefaults", "default_ccache_name")}
}

func withPorts(kdcs []string) []string {
	addresses := slices.Clone(kdcs)
	for i, kdc := range kdcs {
		if _, _, err := net.SplitHostPort(kdc); err != nil {
			addresses[i] += ":88"
		}
	}
	return addresses
}
