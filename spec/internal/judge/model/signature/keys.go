package signature

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"math/big"

	"github.com/go-jose/go-jose/v4"

	"github.com/nodionbot/conformance/spec/policy"
)

// Keys holds public keys by their thumbprints (RFC 7638).
type Keys map[string]crypto.PublicKey

// KeysOf reads a set that has passed its check. A key's own kid counts for nothing.
func KeysOf(set policy.KeySet) Keys {
	keys := Keys{}
	for _, k := range set.Keys {
		public, _ := k.Public()
		if sum, err := (&jose.JSONWebKey{Key: public}).Thumbprint(crypto.SHA256); err == nil {
			keys[base64.RawURLEncoding.EncodeToString(sum)] = public
		}
	}
	return keys
}

// ErrMismatch is for a signature that is well formed, but was not made by this key for this request.
var ErrMismatch = errors.New("the key that it names does not verify it")

// Verify checks the signature against a request. It does not look at the times.
func (s Signature) Verify(r Request, key crypto.PublicKey) error {
	bases, err := s.bases(r)
	if err != nil {
		return err
	}
	fitting := false
	for name, verifies := range algorithms(key) {
		if alg := s.Text("alg"); alg != "" && alg != name {
			continue
		}
		fitting = true
		for _, base := range bases {
			if verifies([]byte(base), s.Value) {
				return nil
			}
		}
	}
	if !fitting {
		return errors.New("its alg is not one that RFC 9421 has for that key")
	}
	return ErrMismatch
}

// algorithms gives those of section 3.3 that fit a key.
func algorithms(key crypto.PublicKey) map[string]func(base, value []byte) bool {
	all := map[string]func(base, value []byte) bool{}
	switch key := key.(type) {
	case ed25519.PublicKey:
		all["ed25519"] = func(base, value []byte) bool { return ed25519.Verify(key, base, value) }
	case *rsa.PublicKey:
		all["rsa-pss-sha512"] = func(base, value []byte) bool {
			sum := sha512.Sum512(base)
			return rsa.VerifyPSS(key, crypto.SHA512, sum[:], value, &rsa.PSSOptions{SaltLength: len(sum)}) == nil
		}
		all["rsa-v1_5-sha256"] = func(base, value []byte) bool {
			sum := sha256.Sum256(base)
			return rsa.VerifyPKCS1v15(key, crypto.SHA256, sum[:], value) == nil
		}
	case *ecdsa.PublicKey:
		name, hash := "ecdsa-p256-sha256", crypto.SHA256
		if key.Params().BitSize == 384 {
			name, hash = "ecdsa-p384-sha384", crypto.SHA384
		}
		all[name] = func(base, value []byte) bool {
			digest, half := hash.New(), hash.Size()
			digest.Write(base)
			return len(value) == 2*half && ecdsa.Verify(key, digest.Sum(nil), new(big.Int).SetBytes(value[:half]), new(big.Int).SetBytes(value[half:]))
		}
	}
	return all
}
