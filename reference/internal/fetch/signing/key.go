package signing

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/asn1"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"math/big"
	"os"
	"strings"

	"github.com/go-jose/go-jose/v4"

	"github.com/nodionbot/conformance/internal/textfile"
	"github.com/nodionbot/conformance/spec/policy"
)

const (
	pemType      = "PRIVATE KEY"
	maxFileBytes = 64 << 10
)

// NewKey makes an Ed25519 key, and gives it in PEM too.
func NewKey() (key crypto.Signer, text []byte, err error) {
	if _, key, err = ed25519.GenerateKey(nil); err != nil {
		return nil, nil, err
	}
	der, err := x509.MarshalPKCS8PrivateKey(key)
	return key, pem.EncodeToMemory(&pem.Block{Type: pemType, Bytes: der}), err
}

// LoadKeys reads one private key from each file. No error quotes a file's content.
func LoadKeys(paths ...string) ([]crypto.Signer, error) {
	var keys []crypto.Signer
	for _, path := range paths {
		if strings.Contains(path, pemType) {
			return nil, errors.New("give the name of the key's file, not the key")
		}
		key, err := loadKey(path)
		if err != nil {
			return nil, err
		}
		keys = append(keys, key)
	}
	return keys, nil
}

func loadKey(path string) (crypto.Signer, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(textfile.NewReader(file), maxFileBytes))
	if err != nil {
		return nil, err
	}
	key, err := parseKey(string(text))
	if err != nil {
		return nil, fmt.Errorf("%s %w", path, err)
	}
	return key, nil
}

func parseKey(text string) (crypto.Signer, error) {
	// Cut out the base64 by hand, since encoding/pem rejects a key that was indented or pasted onto one line.
	_, rest, _ := strings.Cut(text, "-----BEGIN "+pemType+"-----")
	body, rest, found := strings.Cut(rest, "-----END "+pemType+"-----")
	der, _ := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(body), ""))
	parsed, _ := x509.ParsePKCS8PrivateKey(der)
	key, signs := parsed.(crypto.Signer)
	switch {
	case !found:
		return nil, errors.New("holds no private key in PEM (PKCS #8), which begins -----BEGIN PRIVATE KEY-----; " +
			"`openssl pkey` converts other forms, and removes a passphrase")
	case strings.Contains(rest, pemType):
		return nil, errors.New("holds more than one private key; give each a file of its own")
	case !signs:
		return nil, errors.New("is damaged, or is not a key of Ed25519, ECDSA or RSA")
	}
	return key, nil
}

// KeyID returns a public key's thumbprint (RFC 7638), by which signatures name it.
func KeyID(public crypto.PublicKey) string {
	sum, _ := (&jose.JSONWebKey{Key: public}).Thumbprint(crypto.SHA256) // a key of an unknown kind has none
	return base64.RawURLEncoding.EncodeToString(sum)
}

// PublishedID is [KeyID] for a key of a set that has passed its check.
func PublishedID(k policy.Key) string {
	public, _ := k.Public()
	return KeyID(public)
}

// Publish returns the public half of a key, as a key directory lists it.
func Publish(key crypto.Signer) (published policy.Key, err error) {
	text, err := json.Marshal(jose.JSONWebKey{Key: key.Public(), KeyID: KeyID(key.Public()), Use: "sig"})
	if err == nil {
		err = json.Unmarshal(text, &published)
	}
	if err == nil {
		_, err = published.Public()
	}
	return published, err
}

// A key is a private key with its signature algorithm (RFC 9421, section 3.3).
type key struct {
	private       crypto.Signer
	id, algorithm string
	options       crypto.SignerOpts
}

// keyOf chooses the algorithm for a key. The key is Ed25519, RSA, P-256 or P-384, since a policy can
// publish no other.
func keyOf(private crypto.Signer) key {
	k := key{private: private, id: KeyID(private.Public()), algorithm: "ed25519", options: crypto.Hash(0)}
	switch public := private.Public().(type) {
	case *rsa.PublicKey:
		k.algorithm, k.options = "rsa-pss-sha512", &rsa.PSSOptions{Hash: crypto.SHA512, SaltLength: rsa.PSSSaltLengthEqualsHash}
	case *ecdsa.PublicKey:
		if k.algorithm, k.options = "ecdsa-p256-sha256", crypto.SHA256; public.Params().BitSize == 384 {
			k.algorithm, k.options = "ecdsa-p384-sha384", crypto.SHA384
		}
	}
	return k
}

func (k key) sign(base string) ([]byte, error) {
	value, err := crypto.SignMessage(k.private, rand.Reader, []byte(base), k.options)
	if _, isECDSA := k.private.Public().(*ecdsa.PublicKey); err != nil || !isECDSA {
		return value, err
	}
	// Go gives ASN.1, and the RFC wants the two numbers side by side.
	var pair struct{ R, S *big.Int }
	if _, err := asn1.Unmarshal(value, &pair); err != nil {
		return nil, err
	}
	size := k.options.HashFunc().Size()
	return append(pair.R.FillBytes(make([]byte, size)), pair.S.FillBytes(make([]byte, size))...), nil
}
