package hs2

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"

	"github.com/apache/thrift/lib/go/thrift"
	"github.com/jcmturner/gokrb5/v8/spnego"
)

// httpLogin puts credentials on every request, so that a cookie may expire at any time.
type httpLogin struct {
	server server
	next   http.RoundTripper
	ticket *serviceTicket // nil without Kerberos
}

func (s server) dialHTTP(ctx context.Context) (_ *link, err error) {
	dial := func(ctx context.Context, _, _ string) (net.Conn, error) { return s.connect(ctx) }
	connections := &http.Transport{DialContext: dial, DialTLSContext: dial}
	login := &httpLogin{server: s, next: connections}
	if s.options[optPrincipal] != "" {
		if login.ticket, err = s.serviceTicket(ctx); err != nil {
			return nil, err
		}
	}
	cookies, err := cookiejar.New(nil) // they also keep a session with its server behind a load balancer
	if err != nil {
		return nil, err
	}
	endpoint := url.URL{Scheme: "http", Host: s.address, Path: cmp.Or(s.options[optHTTPPath], "cliservice")}
	if s.options.tls() {
		endpoint.Scheme = "https"
	}
	transport, err := thrift.NewTHttpClientWithOptions(endpoint.String(), thrift.THttpClientOptions{
		Client: &http.Client{Transport: login, Jar: cookies},
	})
	if err != nil {
		return nil, err
	}
	// A request ends with its context, so hanging up has nothing else to release.
	return newLink(s, transport, connections.CloseIdleConnections), nil
}

// RoundTrip makes an error of every status but 200, so no redirect can carry the credentials elsewhere.
func (h *httpLogin) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	req.Header.Set("X-XSRF-HEADER", "true")
	if err := h.authorize(req); err != nil {
		return nil, err
	}
	for name, value := range h.server.options {
		if header, ok := strings.CutPrefix(string(name), headerPrefix); ok {
			req.Header.Set(header, value)
		}
	}
	resp, err := h.next.RoundTrip(req)
	if err != nil || resp.StatusCode == http.StatusOK {
		return resp, err
	}
	_ = resp.Body.Close()
	switch code := resp.StatusCode; {
	case code == http.StatusUnauthorized || code == http.StatusForbidden:
		return nil, loginRefused("HTTP " + resp.Status)
	case code >= http.StatusInternalServerError || code == http.StatusTooManyRequests || code == http.StatusRequestTimeout:
		return nil, fmt.Errorf("HTTP %s", resp.Status)
	}
	return nil, setupErrorf("HTTP %s: check the URL's httpPath and ssl", resp.Status)
}

func (h *httpLogin) authorize(req *http.Request) (err error) {
	if h.ticket == nil {
		req.SetBasicAuth(h.server.login())
		return nil
	}
	if spnego.SetSPNEGOHeader(h.ticket.client, req, h.ticket.service) == nil {
		return nil
	}
	// The login has expired under a long statement. A new one may find a refreshed ticket cache.
	fresh, err := h.server.serviceTicket(req.Context())
	if err != nil {
		return err
	}
	h.ticket = fresh
	return spnego.SetSPNEGOHeader(fresh.client, req, fresh.service)
}
