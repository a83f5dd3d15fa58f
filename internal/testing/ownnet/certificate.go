package ownnet

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"testing"
	"time"

	"github.com/nodionbot/conformance/fakeweb"
)

// A Wildcard is a certificate for the names right under a domain, with its key and the CA that signed it, all in PEM.
type Wildcard struct{ Certificate, Key, CA []byte }

// NewWildcard makes one, under a new CA.
func NewWildcard(tb testing.TB, domain string) Wildcard {
	tb.Helper()
	must := func(err error) {
		if err != nil {
			tb.Fatal(err)
		}
	}
	ca, err := fakeweb.NewCA()
	must(err)
	issuer, err := x509.ParseCertificate(ca.Certificate[0])
	must(err)
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(err)
	leaf, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{
		Subject: pkix.Name{CommonName: "*." + domain}, DNSNames: []string{"*." + domain},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}, issuer, key.Public(), ca.PrivateKey)
	must(err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	must(err)
	encode := func(kind string, der []byte) []byte { return pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}) }
	return Wildcard{encode("CERTIFICATE", leaf), encode("PRIVATE KEY", private), encode("CERTIFICATE", issuer.Raw)}
}
