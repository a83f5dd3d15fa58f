package trust

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/go-jose/go-jose/v4"
)

// sampleKey is test-key-ed25519 of RFC 9421, appendix B.1.4, which the sample policy publishes.
var sampleKey = func() ed25519.PrivateKey {
	seed, _ := base64.RawURLEncoding.DecodeString("n4Ni-HpISpVObnQMW0wOhCKROaIKqKtW_2ZYb2p9KcU")
	return ed25519.NewKeyFromSeed(seed)
}()

// signer signs requests by writing out strings, where the model parses them.
type signer struct {
	privateKey crypto.Signer
	// draft gives what is to be signed, and sign the headers that carry it.
	draft func(hop) *draft
	sign  func(hop) map[string]string
}

// A draft is a signature before it is made.
type draft struct {
	label, agentHeader string
	covered            []component
	created, expires   time.Time
	keyID, tag, more   string
}

type component struct{ id, value string }

func thumbprint(key crypto.Signer) string {
	sum, _ := (&jose.JSONWebKey{Key: key.Public()}).Thumbprint(crypto.SHA256)
	return base64.RawURLEncoding.EncodeToString(sum)
}

func authorityOf(h hop) string {
	return strings.TrimSuffix(strings.ToLower(h.url.Host), map[string]string{"http": ":80", "https": ":443"}[h.url.Scheme])
}

func (f *fetcher) signAs(agent string) {
	f.privateKey = sampleKey
	f.draft = func(h hop) *draft {
		return &draft{
			label: "sig1", agentHeader: `sig1="` + agent + `"`,
			covered: []component{{`"@authority"`, authorityOf(h)}, {`"signature-agent";key="sig1"`, `"` + agent + `"`}},
			created: f.clock.now(), expires: f.clock.now().Add(10 * time.Minute), keyID: thumbprint(f.privateKey), tag: "web-bot-auth",
		}
	}
	f.sign = func(h hop) map[string]string { return f.draft(h).headers(f.privateKey) }
	transport := f.transport
	f.transport = func(h hop) http.RoundTripper {
		return roundTripper(func(request *http.Request) (*http.Response, error) {
			for name, value := range f.sign(h) {
				request.Header.Set(name, value)
			}
			return transport(h).RoundTrip(request)
		})
	}
}

type roundTripper func(*http.Request) (*http.Response, error)

func (send roundTripper) RoundTrip(request *http.Request) (*http.Response, error) {
	return send(request)
}

func (d *draft) headers(key crypto.Signer) map[string]string {
	var ids []string
	base := ""
	for _, c := range d.covered {
		ids, base = append(ids, c.id), base+c.id+": "+c.value+"\n"
	}
	input := fmt.Sprintf("(%s)%s;keyid=%q;tag=%q", strings.Join(ids, " "), d.more, d.keyID, d.tag)
	if !d.created.IsZero() {
		input += fmt.Sprint(";created=", d.created.Unix())
	}
	if !d.expires.IsZero() {
		input += fmt.Sprint(";expires=", d.expires.Unix())
	}
	value := base64.StdEncoding.EncodeToString(signWith(key, []byte(base+`"@signature-params": `+input), strings.Contains(d.more, "v1_5")))
	return map[string]string{"Signature-Agent": d.agentHeader, "Signature-Input": d.label + "=" + input, "Signature": d.label + "=:" + value + ":"}
}

func signWith(key crypto.Signer, base []byte, pkcs1 bool) (value []byte) {
	digest := func(hash crypto.Hash) []byte {
		h := hash.New()
		h.Write(base)
		return h.Sum(nil)
	}
	switch key := key.(type) {
	case ed25519.PrivateKey:
		value = ed25519.Sign(key, base)
	case *rsa.PrivateKey:
		if pkcs1 {
			value, _ = rsa.SignPKCS1v15(nil, key, crypto.SHA256, digest(crypto.SHA256))
		} else {
			value, _ = rsa.SignPSS(rand.Reader, key, crypto.SHA512, digest(crypto.SHA512), &rsa.PSSOptions{SaltLength: 64})
		}
	case *ecdsa.PrivateKey:
		size := key.Params().BitSize / 8
		r, s, _ := ecdsa.Sign(rand.Reader, key, digest(map[int]crypto.Hash{32: crypto.SHA256, 48: crypto.SHA384}[size]))
		value = append(r.FillBytes(make([]byte, size)), s.FillBytes(make([]byte, size))...)
	}
	return value
}
