// Package signing signs requests as Web Bot Auth describes (draft-meunier-webbotauth-httpsig-protocol,
// a profile of RFC 9421), and writes the key directory by which sites verify them.
package signing

import (
	"cmp"
	"crypto"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/nodionbot/conformance/spec/policy"
)

// DirectoryPath is where an agent's origin serves its keys.
const DirectoryPath = "/.well-known/http-message-signatures-directory"

const (
	label = "sig1"
	// validity is how long a signature lasts: enough for a verifier's clock skew, and little for a replay.
	validity   = 5 * time.Minute
	nonceBytes = 64 // as in the draft's test vectors
	// directoryMaxAge bounds how long a verifier may miss a new key, or accept one that was removed.
	directoryMaxAge = time.Hour
	proofValidity   = 7 * 24 * time.Hour
)

// ErrNotPromised is returned for a signing key under a policy that promises no signatures.
var ErrNotPromised = errors.New("a signing key needs a policy with `signatures`, which says where sites find the public key")

// A Signer is safe for concurrent use.
type Signer struct {
	// keys[0] signs requests. All of them sign the directory.
	keys []key
	// member is the value for the Signature-Agent header, and authority is the host of the agent's URL.
	member, authority string
	directory         []byte
}

// New returns the Signer of a checked policy, which must publish each of the keys. With no promise and no key, it returns nil.
func New(p policy.Policy, keys []crypto.Signer) (*Signer, error) {
	switch {
	case p.Signatures == nil && len(keys) == 0:
		return nil, nil
	case p.Signatures == nil:
		return nil, ErrNotPromised
	case len(keys) == 0:
		return nil, p.Mistake("the policy promises signatures, so it needs a private key: give --signing-key FILE", "signatures")
	}
	published := slices.Clone(p.Signatures.Keys.Keys)
	for i, k := range published {
		published[i].ID = PublishedID(k) // a directory may use no other kid
	}
	s := &Signer{}
	for _, private := range keys {
		k := keyOf(private)
		if !slices.ContainsFunc(published, func(public policy.Key) bool { return public.ID == k.id }) {
			return nil, p.Mistake(fmt.Sprintf("the signing key %s is not among signatures.keys, so no site could verify it; `nodionbot key add` adds it", k.id), "signatures.keys")
		}
		s.keys = append(s.keys, k)
	}
	agent, err := url.Parse(p.Signatures.Agent)
	if err != nil {
		return nil, err
	}
	s.authority = strings.TrimSuffix(strings.ToLower(agent.Host), ":443")
	// Quoting needs no escapes: a valid policy's agent URL has no character that a structured field
	// would escape.
	if target := agent.RequestURI(); target == "/" || target == DirectoryPath {
		s.member = `"https://` + s.authority + `"`
	} else {
		s.member = `"` + p.Signatures.Agent + `";type=jwks_uri`
	}
	s.directory, err = json.Marshal(policy.KeySet{Keys: published})
	return s, err
}

// A component is one line of a signature base.
type component struct{ id, value string }

// Sign adds the Signature, Signature-Input and Signature-Agent headers to a request whose URL is in
// normal form. The signature covers the path, so if it leaks, as on a page that echoes headers, it
// cannot be replayed for another path.
func (s *Signer) Sign(req *http.Request, now time.Time) error {
	nonce := make([]byte, nonceBytes)
	rand.Read(nonce)
	k := s.keys[0]
	params := fmt.Sprintf(`;created=%d;keyid="%s";alg="%s";expires=%d;nonce="%s";tag="web-bot-auth"`,
		now.Unix(), k.id, k.algorithm, now.Add(validity).Unix(), base64.StdEncoding.EncodeToString(nonce))
	req.Header.Set("Signature-Agent", label+"="+s.member)
	req.Header.Del("Signature") // a rendered page may have set its own
	req.Header.Del("Signature-Input")
	return k.addSignature(req.Header, label, params,
		component{`"@authority"`, req.URL.Host},
		component{`"@method"`, req.Method},
		component{`"@path"`, cmp.Or(req.URL.EscapedPath(), "/")},
		component{`"signature-agent";key="` + label + `"`, s.member},
	)
}

// Directory returns the answer for [DirectoryPath], with a proof of possession by each private key. The proofs
// are for the agent's own host, whichever a caller names: otherwise anyone could get them for a host of theirs.
func (s *Signer) Directory(now time.Time) (header http.Header, body []byte, err error) {
	sum := sha256.Sum256(s.directory)
	digest := "sha-256=" + byteSequence(sum[:])
	header = http.Header{
		"Content-Type":   {"application/http-message-signatures-directory+json"},
		"Content-Digest": {digest},
		"Cache-Control":  {fmt.Sprintf("max-age=%.0f", directoryMaxAge.Seconds())},
	}
	for i, k := range s.keys {
		params := fmt.Sprintf(`;created=%d;expires=%d;keyid="%s";tag="http-message-signatures-directory"`, now.Unix(), now.Add(proofValidity).Unix(), k.id)
		err := k.addSignature(header, fmt.Sprint("binding", i), params, component{`"@authority";req`, s.authority}, component{`"content-digest"`, digest})
		if err != nil {
			return nil, nil, err
		}
	}
	return header, s.directory, nil
}

// addSignature follows RFC 9421, section 3.1.
func (k key) addSignature(header http.Header, label, params string, covered ...component) error {
	var base strings.Builder
	ids := make([]string, len(covered))
	for i, c := range covered {
		ids[i] = c.id
		base.WriteString(c.id + ": " + c.value + "\n")
	}
	input := "(" + strings.Join(ids, " ") + ")" + params
	value, err := k.sign(base.String() + `"@signature-params": ` + input)
	if err != nil {
		return fmt.Errorf("cannot sign with the key %s: %w", k.id, err)
	}
	header.Add("Signature-Input", label+"="+input)
	header.Add("Signature", label+"="+byteSequence(value))
	return nil
}

func byteSequence(data []byte) string { return ":" + base64.StdEncoding.EncodeToString(data) + ":" }
