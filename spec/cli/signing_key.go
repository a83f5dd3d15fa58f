package cli

import (
	"errors"

	"github.com/nodionbot/conformance/spec/policy"
)

// A signingAdapter is an [Adapter] that can take --signing-key. It reads the file itself, so the harness never holds a private key.
type signingAdapter interface {
	LoadSigningKey(path string, p policy.Policy) error
}

var errKeyForOthers = errors.New("--signing-key is for the built-in reference; give your own fetcher its key as you do in production")

// giveSigningKey also stops a run whose key is missing or wrong before its first case.
func (f *targetFlags) giveSigningKey(reference Adapter, p policy.Policy) error {
	if signing, can := reference.(signingAdapter); can {
		return signing.LoadSigningKey(f.signingKey, p)
	}
	if f.signingKey != "" {
		return errors.New("--signing-key: the built-in fetcher cannot sign")
	}
	return nil
}
