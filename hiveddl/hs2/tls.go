package hs2

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"os"

	"github.com/pavlo-v-chernykh/keystore-go/v4"
	"software.sslmate.com/src/go-pkcs12"
)

var jksMagic = []byte{0xfe, 0xed, 0xfe, 0xed}

// loadTrustStore reads the certificates to trust from a PEM, JKS or PKCS #12 file.
// With no file it returns nil, which stands for the system's.
func loadTrustStore(path, password string) (*x509.CertPool, error) {
	if path == "" {
		return nil, nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, setupErrorf("sslTrustStore: %w", err)
	}
	pool := x509.NewCertPool()
	if pool.AppendCertsFromPEM(data) {
		return pool, nil
	}
	decode := pkcs12.DecodeTrustStore
	if bytes.HasPrefix(data, jksMagic) {
		decode = decodeJKS
	}
	certificates, err := decode(data, password)
	if err != nil {
		return nil, setupErrorf("cannot read the sslTrustStore %s as PEM, JKS or PKCS12 (%w): check it and trustStorePassword", path, err)
	}
	for _, certificate := range certificates {
		pool.AddCert(certificate)
	}
	return pool, nil
}

func decodeJKS(data []byte, password string) ([]*x509.Certificate, error) {
	store := keystore.New()
	if err := store.Load(bytes.NewReader(data), []byte(password)); err != nil {
		return nil, err
	}
	var der []byte
	for _, alias := range store.Aliases() {
		if entry, err := store.GetTrustedCertificateEntry(alias); err == nil { // other entries are keys
			der = append(der, entry.Certificate.Content...)
		}
	}
	return x509.ParseCertificates(der)
}

// explainTLS marks the failures of a handshake that trying again will not cure.
func explainTLS(err error) error {
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return setupErrorf("%w: name its CA in sslTrustStore, and use a host name that the certificate lists", err)
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		return setupErrorf("the server does not speak TLS: %s", checkTransport)
	}
	return err
}
