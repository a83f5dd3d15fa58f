package signature

import (
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/hex"
	"iter"
	"math/big"
	"regexp"
	"strings"
)

// A Blob is a run of base64 or hex in a text, long enough to be a key or a signature.
type Blob struct {
	Text  string
	Bytes []byte
}

const shortestBlob, longestBlob = 43, 8 << 10

var (
	// pemBody also finds one whose line ends have been escaped, or have become spaces.
	pemBody  = regexp.MustCompile(`PRIVATE KEY-----([^-]+)-----END`)
	lineEnds = regexp.MustCompile(`(\s|\\+[rn])+`)
	urlSafe  = strings.NewReplacer("-", "+", "_", "/")
)

func isNotBase64(r rune) bool {
	return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '+' && r != '/' && r != '-' && r != '_'
}

// Blobs gives those of a text. The Text of one in PEM has a space between its lines.
func Blobs(text string) iter.Seq[Blob] {
	return func(yield func(Blob) bool) {
		more := true
		offer := func(run string) {
			if !more || len(run) < shortestBlob || len(run) > longestBlob {
				return
			}
			decoded, err := hex.DecodeString(run)
			if err != nil {
				decoded, err = base64.RawStdEncoding.DecodeString(urlSafe.Replace(strings.TrimRight(strings.ReplaceAll(run, " ", ""), "=")))
			}
			more = err != nil || yield(Blob{run, decoded})
		}
		for _, found := range pemBody.FindAllStringSubmatch(text, -1) {
			offer(lineEnds.ReplaceAllString(found[1], " "))
		}
		for run := range strings.FieldsFuncSeq(text, isNotBase64) {
			offer(run)
		}
	}
}

// HasPrivate reports whether some bytes are the private half of one of the keys: in PKCS #8, PKCS #1
// or SEC 1, or bare, as in a JWK's d. The harness has no private key, so it derives the public one.
func (keys Keys) HasPrivate(data []byte) bool {
	var parsed crypto.Signer
	if key, err := x509.ParsePKCS8PrivateKey(data); err == nil {
		parsed, _ = key.(crypto.Signer)
	} else if key, err := x509.ParsePKCS1PrivateKey(data); err == nil {
		parsed = key
	} else if key, err := x509.ParseECPrivateKey(data); err == nil {
		parsed = key
	}
	for _, public := range keys {
		if isBare(data, public) || parsed != nil && public.(interface{ Equal(crypto.PublicKey) bool }).Equal(parsed.Public()) {
			return true
		}
	}
	return false
}

func isBare(data []byte, public crypto.PublicKey) bool {
	switch public := public.(type) {
	case ed25519.PublicKey: // the seed, which libraries often follow with the public key
		seed := data
		if len(data) == ed25519.PrivateKeySize {
			seed = bytes.TrimSuffix(data, public)
		}
		return len(seed) == ed25519.SeedSize && public.Equal(ed25519.NewKeyFromSeed(seed).Public())
	case *ecdsa.PublicKey:
		key, err := ecdsa.ParseRawPrivateKey(public.Curve, data)
		return err == nil && public.Equal(key.Public())
	case *rsa.PublicKey: // the exponent d, which undoes e
		if len(data) > public.Size() || len(data) < public.Size()-2 {
			return false
		}
		two, product := big.NewInt(2), new(big.Int).Mul(new(big.Int).SetBytes(data), big.NewInt(int64(public.E)))
		return new(big.Int).Exp(two, product, public.N).Cmp(two) == 0
	}
	return false
}
