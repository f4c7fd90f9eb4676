package kerberos

import (
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"

	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/jcmturner/gokrb5/v8/krberror"
)

// useKeytab logs in once. The client then gets each new ticket by itself.
func (l *login) useKeytab(conf *settings, file, principal string) error {
	if l.client != nil {
		return nil
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return loginErrorf("cannot read the keytab: %w", err)
	}
	keys := keytab.New()
	if !decode(keys.Unmarshal, data) || len(keys.Entries) == 0 {
		return loginErrorf("%s is not a keytab: check it with `klist -k`", file)
	}
	name, realm, err := choosePrincipal(keys, principal)
	if err != nil {
		return loginErrorf("keytab %s %w", file, err)
	}
	if _, _, err := conf.GetKDCs(realm, true); err != nil && !isTemporary(err) {
		return loginErrorf("krb5.conf names no KDC for the realm %s: add one under [realms], or set KRB5_CONFIG", realm)
	}
	// The KDC answers in the first cipher asked for, so ask only for those that the keytab has.
	conf.LibDefaults.DefaultTktEnctypeIDs = slices.DeleteFunc(slices.Clone(ciphers), func(cipher int32) bool {
		return !hasKey(keys, name+"@"+realm, cipher)
	})

	// Active Directory does not negotiate FAST.
	c := client.NewWithKeytab(name, realm, keys, conf.Config, client.DisablePAFXFAST(true))
	if err := c.Login(); err != nil {
		return explain(err, name+"@"+realm, file)
	}
	l.client = c
	return nil
}

func isTemporary(err error) bool {
	var dns *net.DNSError
	return errors.As(err, &dns) && dns.Temporary()
}

func choosePrincipal(keys *keytab.Keytab, principal string) (name, realm string, err error) {
	var all, matching []string
	for _, entry := range keys.Entries {
		entryName := strings.Join(entry.Principal.Components, "/")
		all = append(all, entry.Principal.String())
		if matches(principal, entryName, entry.Principal.Realm) {
			name, realm = entryName, entry.Principal.Realm
			matching = append(matching, entry.Principal.String())
		}
	}
	if len(slices.Compact(matching)) != 1 {
		slices.Sort(all)
		return "", "", fmt.Errorf("holds %s: set CH2HIVE_PRINCIPAL to one of them", strings.Join(slices.Compact(all), ", "))
	}
	return name, realm, nil
}

func hasKey(keys *keytab.Keytab, principal string, cipher int32) bool {
	for _, entry := range keys.Entries {
		if entry.Principal.String() == principal && entry.Key.KeyType == cipher {
			return true
		}
	}
	return false
}

func explain(err error, principal, file string) error {
	var cause krberror.Krberror
	if !errors.As(err, &cause) || len(cause.EText) == 0 {
		return loginErrorf("cannot log in as %s: %w", principal, err)
	}
	reason := cause.EText[len(cause.EText)-1]
	if cause.RootCause == krberror.NetworkingError {
		return unreachableError{fmt.Errorf("no Kerberos KDC answers for %s: %s", principal, reason)}
	}
	return loginErrorf("cannot log in as %s: %s: check that `kinit -kt %s %s` works", principal, reason, file, principal)
}
