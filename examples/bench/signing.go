package main

import (
	"context"
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/nodionbot/conformance/reference"
	"github.com/nodionbot/conformance/spec/policy"
)

// signingCost times the same fetches with and without a key. They go one after another, so that no other core hides the cost.
func signingCost(m meter) ([]row, error) {
	const target = 100 * time.Microsecond
	origin := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/plain")
		_, _ = w.Write([]byte(map[bool]string{true: "plain", false: "signed"}[r.Header.Get("Signature") == ""]))
	}))
	defer origin.Close()
	fetches := func(fetcher *reference.Fetcher, want string) work {
		return func() error {
			if fetcher.Fetch(context.Background(), origin.URL, reference.Options{}).Text != want {
				return errors.New("a request was not " + want)
			}
			return nil
		}
	}

	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, err
	}
	p, err := policy.Parse("bot.yaml", []byte("version: 1\ntoken: AcmeBot\nuser_agent: AcmeBot/1.0\ncontact: bots@acme.example"))
	if err != nil {
		return nil, err
	}
	plain, err := reference.New(reference.Config{AllowPrivate: true, Policy: &p})
	if err != nil {
		return nil, err
	}
	defer plain.Close()
	key := policy.Key{Type: "OKP", Curve: "Ed25519", X: base64.RawURLEncoding.EncodeToString(public)}
	p.Signatures = &policy.Signatures{Agent: "https://acme.example", Keys: policy.KeySet{Keys: []policy.Key{key}}}
	signing, err := reference.New(reference.Config{AllowPrivate: true, Policy: &p, SigningKey: private})
	if err != nil {
		return nil, err
	}
	defer signing.Close()

	c, err := m.compare(fetches(plain, "plain"), fetches(signing, "signed"))
	added := c.b.time - c.a.time
	return []row{{"time that an Ed25519 signature adds to a request", duration(added), duration(target), verdict(added <= target)}}, err
}
