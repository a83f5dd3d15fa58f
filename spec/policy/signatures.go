package policy

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-jose/go-jose/v4"

	"github.com/nodionbot/conformance/spec/internal/cases/yamltree"
)

const (
	maxKeys  = 32
	maxAgent = 512
)

// Signatures promises that every request is signed, as Web Bot Auth describes.
type Signatures struct {
	// Agent is the https URL that Signature-Agent names: an origin that serves the
	// well-known key directory or, if it has a path, the keys' own address.
	Agent string `json:"agent"`
	// Keys are the published keys. A policy file may give the name of their file instead.
	Keys KeySet `json:"keys"`

	keysFile string
}

// KeysFile returns the path that the keys were read from, if they have a file of their own.
func (s *Signatures) KeysFile() string {
	if s == nil {
		return ""
	}
	return s.keysFile
}

// A KeySet is a JWK Set (RFC 7517) of public keys.
type KeySet struct {
	Keys []Key `json:"keys"`
}

// A Key is a JWK. It has no place for the members of a private key.
type Key struct {
	Type  string `json:"kty"`
	Curve string `json:"crv,omitempty"`
	ID    string `json:"kid,omitempty"`
	X     string `json:"x,omitempty"`
	Y     string `json:"y,omitempty"`
	N     string `json:"n,omitempty"`
	E     string `json:"e,omitempty"`
	Use   string `json:"use,omitempty"`
	Alg   string `json:"alg,omitempty"`
	// NotBefore and Expires are Unix times, for verifiers.
	NotBefore int64 `json:"nbf,omitempty"`
	Expires   int64 `json:"exp,omitempty"`
}

// Public returns the key, if it is of a kind that RFC 9421 has an algorithm for.
func (k Key) Public() (crypto.PublicKey, error) {
	text, _ := json.Marshal(k) // strings and numbers cannot fail
	var jwk jose.JSONWebKey
	if jwk.UnmarshalJSON(text) == nil && jwk.Valid() {
		switch public := jwk.Key.(type) {
		case ed25519.PublicKey:
			if len(k.X) == base64.RawURLEncoding.EncodedLen(ed25519.PublicKeySize) { // the library pads or cuts any other length
				return public, nil
			}
		case *ecdsa.PublicKey:
			if k.Curve != "P-521" {
				return public, nil
			}
		case *rsa.PublicKey:
			if bits := public.N.BitLen(); bits >= 2048 && bits <= 8192 {
				return public, nil
			}
		}
	}
	return nil, errors.New("is not a whole public key of Ed25519, P-256, P-384, or RSA with 2048 to 8192 bits")
}

var errPrivateKey = errors.New("it holds a private key; a key set is public, so give only the public half")

func errKeyCount(n int) error {
	return fmt.Errorf("it has %d keys, and must have from 1 to %d", n, maxKeys)
}

// ParseKeySet reads a JWK Set. It refuses one with a private key, and no error quotes the text.
func ParseKeySet(text []byte) (KeySet, error) {
	var read struct {
		Keys []struct {
			Key
			Private json.RawMessage `json:"d"`
			Shared  json.RawMessage `json:"k"`
		} `json:"keys"`
	}
	switch {
	case strings.Contains(string(text), "PRIVATE KEY-----"):
		return KeySet{}, errPrivateKey
	case json.Unmarshal(text, &read) != nil || read.Keys == nil:
		return KeySet{}, errors.New(`it is not a JWK Set, which is JSON of the form {"keys": [{"kty": "OKP", ...}]}`)
	}
	var set KeySet
	for _, k := range read.Keys {
		if k.Private != nil || k.Shared != nil {
			return KeySet{}, errPrivateKey
		}
		set.Keys = append(set.Keys, k.Key)
	}
	return set, set.Check()
}

// Check returns an error unless the set has from 1 to 32 keys, all of them usable.
func (s KeySet) Check() error {
	if len(s.Keys) == 0 || len(s.Keys) > maxKeys {
		return errKeyCount(len(s.Keys))
	}
	for i, k := range s.Keys {
		if _, err := k.Public(); err != nil {
			return fmt.Errorf("its key %d %w", i+1, err)
		}
	}
	return nil
}

// LoadKeySet reads the JWK Set in a file.
func LoadKeySet(path string) (KeySet, error) {
	file, err := os.Open(path)
	if err != nil {
		return KeySet{}, err
	}
	defer file.Close()
	text, err := yamltree.ReadText(path, file)
	if err != nil {
		return KeySet{}, err
	}
	set, err := ParseKeySet([]byte(text))
	if err != nil {
		return KeySet{}, fmt.Errorf("%s: %w", path, err)
	}
	return set, nil
}

func (d *decoder) signatures(n *node) *Signatures {
	s := &Signatures{}
	d.mapping(n, "signatures", "signatures.", yamltree.Fields{
		"agent": func(v *node) { s.Agent = strings.TrimSpace(d.Text(v)) },
		"keys": func(v *node) {
			var err error
			if s.Keys, s.keysFile, err = d.keySet(v); err != nil {
				d.Fail(v, "signatures.keys: %v", err)
			}
		},
	})
	if n.Lookup("agent") == nil || n.Lookup("keys") == nil {
		d.Fail(n, `signatures needs both agent and keys, as in {agent: "https://acme.example", keys: keys.json}`)
	}
	return s
}

// keySet reads a JWK Set that stands in the policy, or in a file that is named relative to it.
func (d *decoder) keySet(n *node) (set KeySet, file string, err error) {
	if n.Kind == yamltree.Mapping {
		set, err = keySetIn(n)
		return set, "", err
	}
	switch file = strings.TrimSpace(d.Text(n)); {
	case strings.ContainsAny(file, "{\n") || strings.Contains(file, "-----"): // an error would quote it, and it may be a private key
		return set, "", errors.New("it must be a file's name, or a JWK Set written as a mapping")
	case !filepath.IsAbs(file):
		file = filepath.Join(filepath.Dir(d.Reader.File), file)
	}
	set, err = LoadKeySet(file)
	return set, file, err
}

// keySetIn reads no deeper than a key's members, so that aliases cannot multiply the work.
func keySetIn(n *node) (KeySet, error) {
	var keys []map[string]any
	if list := n.Lookup("keys"); list != nil {
		if len(list.Items) > maxKeys {
			return KeySet{}, errKeyCount(len(list.Items))
		}
		for _, item := range list.Items {
			members := map[string]any{}
			for _, p := range item.Pairs {
				if members[p.Key.Text] = p.Value.Text; p.Key.Text == "nbf" || p.Key.Text == "exp" {
					members[p.Key.Text] = json.Number(p.Value.Text)
				}
			}
			keys = append(keys, members)
		}
	}
	text, _ := json.Marshal(map[string]any{"keys": keys}) // on an error, such as a time that is no number, text is nil, which ParseKeySet rejects
	return ParseKeySet(text)
}

func (p Policy) checkSignatures() error {
	s := p.Signatures
	if s == nil {
		return nil
	}
	agent, err := url.Parse(s.Agent)
	if err != nil || agent.Scheme != "https" || agent.Hostname() == "" || agent.User != nil || len(s.Agent) > maxAgent ||
		strings.ContainsFunc(s.Agent, func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune("\"\\#`<>{}", r) }) {
		return p.Mistake("signatures.agent must be an https URL in plain ASCII, such as https://acme.example", "signatures.agent")
	}
	if err := s.Keys.Check(); err != nil {
		return p.Mistake("signatures.keys: "+err.Error(), "signatures.keys")
	}
	return nil
}
