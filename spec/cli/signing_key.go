package cli

import (
	"errors"
	"fmt"
)

// A signingAdapter is an [Adapter] that can take --signing-key. It reads the file itself, so the harness never holds a private key.
type signingAdapter interface{ LoadSigningKey(path string) error }

var errKeyForOthers = errors.New("--signing-key is for the built-in reference; give your own fetcher its key as you do in production")

func (f *targetFlags) giveSigningKey(reference Adapter) error {
	if f.signingKey == "" {
		return nil
	}
	signing, can := reference.(signingAdapter)
	if !can {
		return errors.New("--signing-key: the built-in fetcher cannot sign")
	}
	if err := signing.LoadSigningKey(f.signingKey); err != nil {
		return fmt.Errorf("--signing-key: %w", err)
	}
	return nil
}
