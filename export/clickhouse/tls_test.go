//go:build stack

package clickhouse

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ch2hive/export/fault"
)

// selfSigned makes one certificate that serves as authority, server and client.
func selfSigned(t *testing.T) (config *tls.Config, certFile, keyFile string) {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, IsCA: true, BasicConstraintsValid: true}
	template.Subject.CommonName = "test"
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(t, err)
	certFile, keyFile = filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")
	require.NoError(t, os.WriteFile(certFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), 0o600))
	require.NoError(t, os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	pair, err := tls.LoadX509KeyPair(certFile, keyFile)
	require.NoError(t, err)
	config = &tls.Config{Certificates: []tls.Certificate{pair}, ClientCAs: x509.NewCertPool(), ClientAuth: tls.RequireAndVerifyClientCert}
	config.ClientCAs.AddCert(pair.Leaf)
	return config, certFile, keyFile
}

func TestTLSWithOwnAuthorityAndClientCertificate(t *testing.T) {
	config, certFile, keyFile := selfSigned(t)
	authority, identity := "sslrootcert="+certFile, "sslcert="+certFile+"&sslkey="+keyFile
	onBothPorts(t, func(f fixture) {
		url := strings.Replace(newRelay(f.T, f.url, config).url(f.url), "://", "s://", 1)
		secure := f.via(Options{URL: url + "?" + authority + "&" + identity})
		assert.Len(f, secure.read(secure.query("SELECT number FROM numbers(50000)")), 50000)

		_, err := Connect(f.Context(), Options{URL: url + "?" + identity})
		requireFault(f.T, err, fault.Usage, "sslrootcert=FILE")
		// The refusal may arrive as an alert or as a reset.
		_, err = Connect(f.Context(), Options{URL: url + "?" + authority})
		require.Error(f, err)
	})
}
