package chconn

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/ClickHouse/ch-go/compress"

	"ch2hive/export/clickhouse/chsql"
	"ch2hive/export/clickhouse/native"
	"ch2hive/export/fault"
)

const (
	readBufferBytes = 128 << 10
	killTimeout     = 3 * time.Second
)

// httpTransport speaks to the HTTP port.
type httpTransport struct {
	*endpoint
	address string
	client  *http.Client
}

func newHTTPTransport(e *endpoint, address string) *httpTransport {
	return &httpTransport{e, address, &http.Client{
		Transport: &http.Transport{
			DialContext:         (&net.Dialer{Timeout: e.dialTimeout}).DialContext,
			TLSClientConfig:     e.tls,
			TLSHandshakeTimeout: e.dialTimeout,
			DisableCompression:  true,
			MaxIdleConnsPerHost: 16,
			// Old servers drop an idle connection after 3 s.
			IdleConnTimeout: 2 * time.Second,
		},
		// A redirect would turn the POST into a GET, whose "Ok." is no result.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

func (t *httpTransport) close() { t.client.CloseIdleConnections() }

func (t *httpTransport) exchange(ctx context.Context, q query, receive Receiver) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	dog := newWatchdog(t.stallTimeout, func() string { return t.progress(ctx, q.id) }, cancel)
	defer dog.rest()
	answered, err := t.stream(ctx, q, dog, receive)
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if _, ended := errors.AsType[*ServerError](err); !ended && (answered || ctx.Err() != nil) {
		t.kill(ctx, q.id)
	}
	return err
}

func (t *httpTransport) stream(ctx context.Context, q query, dog *watchdog, receive Receiver) (answered bool, err error) {
	compressed := t.compresses(t.address)
	params := url.Values{"query_id": {q.id}, "default_format": {"Native"}}
	for name, value := range q.settings {
		params.Set(name, value)
	}
	if compressed {
		params.Set("compress", "1")
	}
	dog.watch()
	sent, release := q.body()
	defer release()
	response, err := t.post(ctx, params, sent)
	if err != nil {
		return false, err
	}
	defer func() { _ = response.Body.Close() }()
	wire := &tail{r: watchedReader{response.Body, dog}}
	if response.StatusCode != http.StatusOK || response.Header.Get(exceptionHeader) != "" {
		return false, refusal(response, wire)
	}
	body := wire
	if compressed {
		body = &tail{r: compress.NewReader(wire)}
	}
	if err := receiveAll(bufio.NewReaderSize(body, readBufferBytes), receive); err != nil {
		return true, lateException(err, body, wire)
	}
	return true, nil
}

func receiveAll(r native.Reader, receive Receiver) error {
	for {
		header, err := native.ReadHeader(r)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := receive(r, header); err != nil {
			return err
		}
	}
}

func (t *httpTransport) post(ctx context.Context, params url.Values, body io.Reader) (*http.Response, error) {
	if t.database != "" {
		params.Set("database", t.database)
	}
	u := url.URL{Scheme: "http", Host: t.address, Path: t.httpPath, RawQuery: params.Encode()}
	if t.tls != nil {
		u.Scheme = "https"
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, u.String(), body)
	if err != nil {
		return nil, fault.Usage.Wrap(errURL)
	}
	request.SetBasicAuth(t.user, t.password)
	request.Header.Set("User-Agent", clientName)
	response, err := t.client.Do(request)
	if errors.Is(err, http.ErrSchemeMismatch) {
		return nil, fault.Usage.Errorf("the port does not speak TLS. Fix: use the secure port, usually 8443")
	}
	if e, ok := errors.AsType[*url.Error](err); ok {
		return nil, linkError{e.Err}
	}
	return response, err
}

// aside runs a short statement about another query, and returns its text, or nothing on any failure.
func (t *httpTransport) aside(ctx context.Context, timeout time.Duration, sql string) string {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	response, err := t.post(ctx, url.Values{}, strings.NewReader(sql))
	if err != nil {
		return ""
	}
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(io.LimitReader(response.Body, tailBytes))
	if err != nil || response.StatusCode != http.StatusOK {
		return ""
	}
	return string(text)
}

// progress returns something that changes while the query works. Over HTTP, a query is silent until it has rows.
func (t *httpTransport) progress(ctx context.Context, id string) string {
	return t.aside(ctx, t.dialTimeout, "SELECT read_rows, memory_usage FROM system.processes WHERE query_id = "+chsql.Literal(id))
}

// kill ends a query that we have left: the server would only notice when it next writes.
func (t *httpTransport) kill(ctx context.Context, id string) {
	t.aside(context.WithoutCancel(ctx), killTimeout, "KILL QUERY WHERE query_id = "+chsql.Literal(id)+" ASYNC")
}
