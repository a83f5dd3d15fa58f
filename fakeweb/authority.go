package fakeweb

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"sync"
	"time"
)

// A client may check a certificate against the real clock or the mock one.
var (
	validFrom  = time.Date(1970, time.January, 1, 0, 0, 0, 0, time.UTC)
	validUntil = time.Date(9999, time.January, 1, 0, 0, 0, 0, time.UTC)
)

// An authority is a throwaway CA. Its key never leaves memory.
type authority struct {
	cert         *x509.Certificate
	key, leafKey *ecdsa.PrivateKey
	leaves       sync.Map // host name to *tls.Certificate
}

func newAuthority() (*authority, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	leafKey, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		// A unique name, for trust stores that hold several of these.
		Subject:   pkix.Name{CommonName: "fakeweb CA " + rand.Text()},
		NotBefore: validFrom, NotAfter: validUntil,
		KeyUsage: x509.KeyUsageCertSign,
		IsCA:     true, BasicConstraintsValid: true,
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, err
	}
	cert, err := x509.ParseCertificate(der)
	return &authority{cert: cert, key: key, leafKey: leafKey}, err
}

func (a *authority) pem() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: a.cert.Raw})
}

func (a *authority) issue(host string) (*tls.Certificate, error) {
	if leaf, ok := a.leaves.Load(host); ok {
		return leaf.(*tls.Certificate), nil
	}
	template := &x509.Certificate{
		Subject:   pkix.Name{Organization: []string{"fakeweb"}},
		NotBefore: validFrom, NotAfter: validUntil,
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	if ip := net.ParseIP(host); ip != nil {
		template.IPAddresses = []net.IP{ip}
	} else {
		template.DNSNames = []string{host}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, a.cert, a.leafKey.Public(), a.key)
	if err != nil {
		return nil, err
	}
	leaf := &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: a.leafKey}
	a.leaves.Store(host, leaf)
	return leaf, nil
}
