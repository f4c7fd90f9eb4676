package stacktest

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestProxyPlacesOneFaultByByteCount(t *testing.T) {
	page := strings.Repeat("0123456789", 100_000)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, page) }))
	t.Cleanup(server.Close)
	proxy := NewProxy(t, server.URL)
	get := func() (string, error) {
		response, err := http.Get(proxy.URL)
		require.NoError(t, err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		return string(body), err
	}

	proxy.AfterAnswer(500_000, Cut)
	body, err := get()
	require.Error(t, err)
	require.InDelta(t, 500_000, len(body), 5000, "all but the HTTP framing")

	called := make(chan struct{})
	proxy.AfterAnswer(500_000, Call(func() { close(called) }))
	body, err = get()
	require.NoError(t, err)
	require.Equal(t, page, body)
	<-called

	stalled := proxy.AfterRequest(1, Stall)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, proxy.URL, nil)
	require.NoError(t, err)
	go http.DefaultClient.Do(request) //nolint:errcheck // it ends with the test
	<-stalled
	body, err = get()
	require.NoError(t, err, "other connections pass")
	require.Equal(t, page, body)
}
