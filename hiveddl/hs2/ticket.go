package hs2

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/krberror"
	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/jcmturner/gokrb5/v8/types"
)

// serviceTicket is what a Kerberos client needs to prove itself to one server.
type serviceTicket struct {
	client  *client.Client
	service string // such as hive/hs2.example.com
	ticket  messages.Ticket
	key     types.EncryptionKey
}

func (s server) serviceTicket(ctx context.Context) (_ *serviceTicket, err error) {
	if s.config.Kerberos == nil {
		return nil, setupErrorf("the server needs Kerberos, and there is no Kerberos login")
	}
	parts := principalPattern.FindStringSubmatch(s.options[optPrincipal])
	name, host, realm := parts[1], parts[2], parts[3]
	if host == "_HOST" {
		host = s.canonicalHost(ctx)
	}
	t := &serviceTicket{service: name + "/" + host}
	if t.client, err = s.config.Kerberos(); err != nil {
		return nil, kerberosError(err)
	}
	if t.ticket, t.key, err = t.client.GetServiceTicket(t.service); err != nil {
		return nil, kerberosError(fmt.Errorf("no Kerberos ticket for %s: %w", t.service, err))
	}
	if realm != "" && t.ticket.Realm != realm {
		return nil, setupErrorf("the ticket for %s is from the realm %s, not %s: check the URL's principal, and [domain_realm] in krb5.conf",
			t.service, t.ticket.Realm, realm)
	}
	return t, nil
}

// canonicalHost finds the host's full name as beeline does, by a forward and a reverse look-up.
// Where either fails, the name stands as it was given.
func (s server) canonicalHost(ctx context.Context) string {
	ctx, cancel := context.WithTimeout(ctx, s.config.ConnectTimeout)
	defer cancel()
	host := s.host()
	if s.options[optCanonicalHost] != "false" {
		if addresses, _ := net.DefaultResolver.LookupHost(ctx, host); len(addresses) > 0 {
			if names, _ := net.DefaultResolver.LookupAddr(ctx, addresses[0]); len(names) > 0 {
				host = names[0]
			}
		}
	}
	return strings.ToLower(strings.TrimSuffix(host, "."))
}

// kerberosError tells a KDC that cannot be reached from one that says no.
func kerberosError(err error) error {
	if failure, ok := errors.AsType[krberror.Krberror](err); passing(err) || ok && failure.RootCause == krberror.NetworkingError {
		return linkError{err}
	}
	return setupError{err}
}
