package kerberos

import (
	"bytes"
	"cmp"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/credentials"
	"github.com/jcmturner/gokrb5/v8/iana/nametype"
	"github.com/jcmturner/gokrb5/v8/types"
)

const cacheAdvice = "run kinit, or set CH2HIVE_KEYTAB"

// useCache reads the ticket cache anew each time, since kinit or k5start may have refreshed it.
func (l *login) useCache(conf *settings, principal string) error {
	file, err := cacheFile(cmp.Or(l.getenv("KRB5CCNAME"), conf.defaultCache, "/tmp/krb5cc_%{uid}"))
	if err != nil {
		return err
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return loginErrorf("there is no ticket: %w: %s", err, cacheAdvice)
	}
	var cache credentials.CCache
	if !decode(cache.Unmarshal, data) {
		return loginErrorf("%s is not a ticket cache: %s", file, cacheAdvice)
	}
	if err := keepTGT(&cache, file, principal); err != nil {
		return err
	}
	if bytes.Equal(data, l.cache) {
		return nil // the client has the service tickets already
	}
	c, err := client.NewFromCCache(&cache, conf.Config, client.DisablePAFXFAST(true))
	if err != nil {
		return loginErrorf("ticket cache %s: %w: %s", file, err, cacheAdvice)
	}
	l.client, l.cache = c, data
	return nil
}

func cacheFile(name string) (string, error) {
	uid := strconv.Itoa(os.Getuid())
	name = strings.NewReplacer("%{uid}", uid, "%{euid}", uid, "%{USERID}", uid, "%{TEMP}", os.TempDir()).Replace(name)
	kind, file, found := strings.Cut(name, ":")
	switch {
	case !found || strings.Contains(kind, "/"):
		return name, nil
	case kind == "FILE":
		return file, nil
	}
	return "", loginErrorf("the ticket cache is %s, and only FILE caches can be read: "+
		"export KRB5CCNAME=FILE:/tmp/krb5cc_%s and %s", name, uid, cacheAdvice)
}

// keepTGT checks the cache's ticket-granting ticket, and drops the other entries.
func keepTGT(cache *credentials.CCache, file, principal string) error {
	name, realm := cache.GetClientPrincipalName().PrincipalNameString(), cache.GetClientRealm()
	if !matches(principal, name, realm) {
		return loginErrorf("ticket cache %s is for %s@%s, but CH2HIVE_PRINCIPAL is %s: %s", file, name, realm, principal, cacheAdvice)
	}
	tgt, found := cache.GetEntry(types.NewPrincipalName(nametype.KRB_NT_SRV_INST, "krbtgt/"+realm))
	if !found {
		return loginErrorf("ticket cache %s holds no ticket-granting ticket: %s", file, cacheAdvice)
	}
	if !time.Now().Before(tgt.EndTime) {
		return loginErrorf("the ticket of %s@%s in %s expired at %s: %s", name, realm, file, tgt.EndTime.Format(time.RFC3339), cacheAdvice)
	}
	tgt.RenewTill = time.Time{} // renewing is for the cache's owner, who can also store the result
	cache.Credentials = []*credentials.Credential{tgt}
	return nil
}
