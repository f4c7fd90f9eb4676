package chconn

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	driver "github.com/ClickHouse/clickhouse-go/v2"
)

const (
	defaultDialTimeout  = 10 * time.Second
	defaultStallTimeout = 5 * time.Minute
)

// endpoint is all that a URL says.
type endpoint struct {
	hosts                    []string
	http                     bool
	httpPath                 string
	tls                      *tls.Config
	database, user, password string
	// compress is nil when the URL leaves the choice to us.
	compress                  *bool
	dialTimeout, stallTimeout time.Duration
	settings                  map[string]string
}

// errURL never quotes the URL: in one that cannot be parsed, any part may be the password.
var errURL = errors.New("the ClickHouse URL is not understood. Fix: write clickhouse://user:password@host:9000/database, " +
	"http(s)://… or jdbc:clickhouse://…, check its options, and percent-encode any of @ / ? # & % in the password")

var (
	urlParts    = regexp.MustCompile(`^(?i)(jdbc:(?:clickhouse|ch):)?(clickhouses?:|tcp:|https?:)?//([^/?#]+)(/[^?#@;&=]*)?(?:\?([^#]*))?$`)
	settingName = regexp.MustCompile(`^\w+$`)
)

func parseURL(raw string) (endpoint, error) {
	parts := urlParts.FindStringSubmatch(strings.TrimSpace(raw))
	if parts == nil || parts[1]+parts[2] == "" {
		return endpoint{}, errURL
	}
	params, err := url.ParseQuery(parts[5])
	if err != nil || hasStray(params) {
		return endpoint{}, errURL
	}
	files := tlsFiles{take(params, "sslrootcert"), take(params, "sslcert"), take(params, "sslkey")}
	scheme := strings.ToLower(cmp.Or(parts[2], "http:"))
	secure := scheme == "https:" || scheme == "clickhouses:" || files != tlsFiles{}
	if err := translateJDBC(params); err != nil {
		return endpoint{}, err
	}
	if secure {
		params.Set("secure", "true")
	}
	compress := params.Get("compress")
	// The driver is asked about the native scheme only, since it refuses a list of HTTP hosts.
	options, err := driver.ParseDSN("clickhouse://" + parts[3] + parts[4] + "?" + params.Encode())
	if err != nil || options.HTTPProxyURL != nil {
		return endpoint{}, errURL
	}
	e := endpoint{
		http: strings.HasPrefix(scheme, "http"), httpPath: options.HttpUrlPath, tls: options.TLS,
		database: options.Auth.Database, user: cmp.Or(options.Auth.Username, "default"), password: options.Auth.Password,
		dialTimeout:  cmp.Or(options.DialTimeout, defaultDialTimeout),
		stallTimeout: cmp.Or(options.ReadTimeout, defaultStallTimeout),
		settings:     map[string]string{},
	}
	if compress != "" {
		e.compress = new(options.Compression != nil && options.Compression.Method != driver.CompressionNone)
	}
	for name := range options.Settings {
		e.settings[name] = params.Get(name)
	}
	if err := e.setHosts(options.Addr); err != nil {
		return endpoint{}, err
	}
	return e, files.load(e.tls)
}

// hasStray finds the rest of a password that a bare ? or & has cut in two. As a setting, the server would echo it.
func hasStray(params url.Values) bool {
	for name := range params {
		credential, value := name == "password" || name == "user" || name == "username", params.Get(name)
		if !settingName.MatchString(name) || !credential && (value == "" || strings.Contains(value, "@")) {
			return true
		}
	}
	return false
}

func take(params url.Values, name string) string {
	defer params.Del(name)
	return params.Get(name)
}

// translateJDBC respells the JDBC driver's options as the Go driver's.
func translateJDBC(params url.Values) error {
	for jdbc, ours := range map[string]string{"user": "username", "ssl": "secure"} {
		if value := take(params, jdbc); value != "" {
			params.Set(ours, value)
		}
	}
	for jdbc, ours := range map[string]string{"socket_timeout": "read_timeout", "connection_timeout": "dial_timeout"} {
		if value := take(params, jdbc); value != "" {
			params.Set(ours, value+"ms")
		}
	}
	// These steer how Java shows times and encodes requests, which is no matter to us.
	for _, name := range []string{"use_server_time_zone", "use_server_time_zone_for_dates", "use_time_zone", "decompress", "client_name"} {
		params.Del(name)
	}
	switch strings.ToLower(take(params, "sslmode")) {
	case "none":
		params.Set("skip_verify", "true")
	case "", "strict":
	default:
		return errors.New("the ClickHouse URL has an unknown sslmode. Fix: write strict or none")
	}
	return nil
}

func (e *endpoint) setHosts(addresses []string) error {
	defaultPort := map[[2]bool]string{{false, false}: "9000", {false, true}: "9440", {true, false}: "8123", {true, true}: "8443"}
	for _, address := range addresses {
		u := url.URL{Host: address}
		port := cmp.Or(u.Port(), defaultPort[[2]bool{e.http, e.tls != nil}])
		_, err := strconv.ParseUint(port, 10, 16)
		if err != nil || u.Hostname() == "" || strings.Contains(u.Hostname(), ":") && address[0] != '[' {
			return errURL
		}
		e.hosts = append(e.hosts, net.JoinHostPort(u.Hostname(), port))
	}
	if len(e.hosts) == 0 {
		return errURL
	}
	return nil
}

// compresses reports whether to compress what comes from a host. On loopback that only costs time.
func (e *endpoint) compresses(address string) bool {
	if e.compress != nil {
		return *e.compress
	}
	host, _, _ := net.SplitHostPort(address)
	return !isLoopback(host)
}

func isLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

// tlsFiles are the paths of PEM files.
type tlsFiles struct{ authority, certificate, key string }

func (f tlsFiles) load(config *tls.Config) error {
	if f.authority != "" {
		pem, err := os.ReadFile(f.authority)
		if err != nil {
			return fmt.Errorf("the ClickHouse URL's sslrootcert: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return fmt.Errorf("the ClickHouse URL's sslrootcert %s holds no certificate. Fix: give a PEM file", f.authority)
		}
	}
	if f.certificate != "" || f.key != "" {
		pair, err := tls.LoadX509KeyPair(f.certificate, cmp.Or(f.key, f.certificate))
		if err != nil {
			return fmt.Errorf("the ClickHouse URL's sslcert and sslkey: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return nil
}
