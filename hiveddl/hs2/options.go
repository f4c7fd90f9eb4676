package hs2

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// option is the name of a URL option, as beeline spells it.
type option string

const (
	optUser          option = "user"
	optPassword      option = "password"
	optAuth          option = "auth"
	optProxyUser     option = "hive.server2.proxy.user"
	optPrincipal     option = "principal"
	optQOP           option = "saslQop"
	optCanonicalHost option = "kerberosEnableCanonicalHostnameCheck"
	optSSL           option = "ssl"
	optTrustStore    option = "sslTrustStore"
	optTrustPassword option = "trustStorePassword"
	optTransport     option = "transportMode"
	optHTTPPath      option = "httpPath"
	optDiscovery     option = "serviceDiscoveryMode"
	optNamespace     option = "zooKeeperNamespace"

	headerPrefix = "http.header."
)

// supported lists each option, with its values where only a few make sense.
var supported = map[option][]string{
	optUser: nil, optPassword: nil, optProxyUser: nil, optPrincipal: nil,
	optTrustStore: nil, optTrustPassword: nil, optHTTPPath: nil, optNamespace: nil,
	optAuth:          {"none", "nosasl", "ldap", "custom", "pam", "kerberos"},
	optQOP:           {"auth", "auth-int", "auth-conf"},
	optCanonicalHost: {"true", "false"},
	optSSL:           {"true", "false"},
	optTransport:     {"binary", "http"},
	optDiscovery:     {"zookeeper"},
	// These two only tell Java where to look: the Config supplies the login, and a store shows its own type.
	"kerberosAuthType": {"fromsubject"},
	"trustStoreType":   {"jks", "pkcs12", "pem"},
}

var (
	plainName        = regexp.MustCompile(`^[\w.-]{1,60}$`)
	principalPattern = regexp.MustCompile(`^([^/@]+)/([^/@]+)(?:@([^/@]+))?$`)
)

// options holds a URL's options. The values of those with a fixed choice are in lower case.
type options map[option]string

func (o options) parse(list string) error {
	pairs, err := splitPairs(list)
	if err != nil {
		return err
	}
	for i, p := range pairs {
		name, known := lookUpOption(p.key)
		switch {
		case known:
			if err := o.set(name, p.value); err != nil {
				return err
			}
		// A semicolon in a password leaves the rest of it looking like an option.
		case !plainName.MatchString(p.key), strings.Contains(p.value, "@"),
			i > 0 && strings.HasSuffix(strings.ToLower(pairs[i-1].key), "password"):
			return fmt.Errorf("has an unsupported option in place %d, or a password with a ; that is not written %%3B; %s", i+1, optionList())
		default:
			return fmt.Errorf("has the unsupported option %s; %s", p.key, optionList())
		}
	}
	return nil
}

func optionList() string {
	return fmt.Sprintf("the options are %v and %sNAME", slices.Sorted(maps.Keys(supported)), headerPrefix)
}

func lookUpOption(key string) (option, bool) {
	for name := range supported {
		if strings.EqualFold(string(name), key) {
			return name, true
		}
	}
	header, isHeader := strings.CutPrefix(key, headerPrefix)
	return option(key), isHeader && plainName.MatchString(header)
}

func (o options) set(name option, value string) error {
	if choices := supported[name]; choices != nil {
		value = strings.ToLower(value)
		if !slices.Contains(choices, value) {
			return fmt.Errorf("has an unsupported value for %s: use one of %s", name, strings.Join(choices, ", "))
		}
	}
	o[name] = value
	return nil
}

// check refuses options that would have no effect, and so give less protection than they promise.
func (o options) check() error {
	switch kerberos := o[optPrincipal] != ""; {
	case kerberos && !principalPattern.MatchString(o[optPrincipal]):
		return errors.New("has a principal that is not like hive/_HOST@EXAMPLE.COM")
	case kerberos && o[optAuth] == "nosasl":
		return errors.New("has both a principal and auth=noSasl: keep one")
	case !kerberos && o[optAuth] == "kerberos":
		return errors.New("asks for Kerberos but names no server: add ;principal=hive/_HOST@EXAMPLE.COM")
	case strings.HasPrefix(o[optQOP], "auth-") && (!kerberos || o.http()):
		return errors.New("has a saslQop, which needs a principal and the binary transport: use ssl=true instead")
	case o[optTrustStore] != "" && !o.tls():
		return errors.New("has an sslTrustStore but would not use TLS: add ;ssl=true")
	}
	return nil
}

func (o options) http() bool      { return o[optTransport] == "http" }
func (o options) tls() bool       { return o[optSSL] == "true" }
func (o options) zooKeeper() bool { return o[optDiscovery] != "" }

func (o options) defaultPort() string {
	switch {
	case o.zooKeeper():
		return "2181"
	case o.http():
		return "10001"
	}
	return "10000"
}
