package signing

import (
	"crypto"
	"crypto/ed25519"
	"encoding/base64"
	"net/http"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/reference/internal/testing/testenv"
	"github.com/nodionbot/conformance/spec/policy"
)

func TestSigning(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "signing")
}

// The key is test-key-ed25519 of RFC 9421, appendix B.1.4. The other values are
// from the test vectors of "HTTP Message Signatures for automated traffic".
const (
	testSeed  = "n4Ni-HpISpVObnQMW0wOhCKROaIKqKtW_2ZYb2p9KcU"
	testKeyID = "poqkLGiymh_W0uP6PZFw-dvez3QJT5SolqXBCW38r0U"
	testAgent = "https://signature-agent.test"
)

var created = time.Unix(1735689600, 0)

func testKey() crypto.Signer {
	seed, _ := base64.RawURLEncoding.DecodeString(testSeed)
	return ed25519.NewKeyFromSeed(seed)
}

func publishing(agent string, keys ...crypto.Signer) policy.Policy {
	promise := &policy.Signatures{Agent: agent}
	for _, k := range keys {
		published, _ := Publish(k)
		published.ID = "a label"
		promise.Keys.Keys = append(promise.Keys.Keys, published)
	}
	return policy.Policy{Signatures: promise}
}

func signerFor(agent string, keys ...crypto.Signer) *Signer {
	GinkgoHelper()
	s, err := New(publishing(agent, keys...), keys)
	Expect(err).NotTo(HaveOccurred())
	return s
}

var _ = Describe("A signer", func() {
	It("makes the draft's signature of a request", func() {
		header, k := http.Header{}, keyOf(testKey())
		Expect(k.addSignature(header, "sig2", `;created=1735689600;keyid="`+k.id+`";alg="`+k.algorithm+`";expires=4889289600`+
			`;nonce="n9p433xm+NJ3ph3upfBIGmsuwHw387YV7Q/F+6BSpGCVjYCqQw6rznNA8PVVLySrAWsv0hQtFioQb6E1YsauiA==";tag="web-bot-auth"`,
			component{`"@authority"`, "example.com"}, component{`"signature-agent";key="agent2"`, signerFor(testAgent, testKey()).member},
		)).To(Succeed())
		Expect(header.Get("Signature")).To(Equal("sig2=:RdNFx5Bj6au3YgAMQL/RzmUlZE8QZLIaXGRpw985hWnwPfMxT228NMk6ehRS1PSl4e8PhbNZACSanGdhEwYCCg==:"))
	})

	It("makes the draft's key directory, and its proof", func() {
		s := signerFor(testAgent, testKey())
		header, _, err := s.Directory(created)
		Expect(err).NotTo(HaveOccurred())
		Expect(header.Get("Content-Digest")).To(Equal("sha-256=:CADMT2aBdV/rqQr/NIru64ERQkCobVvllA4V0fLFDu0=:"))

		// The vector differs from ours in its label and its expiry alone.
		_, params, _ := strings.Cut(header.Get("Signature-Input"), ")")
		covered := []component{{`"@authority";req`, "signature-agent.test"}, {`"content-digest"`, header.Get("Content-Digest")}}
		ours, theirs := http.Header{}, http.Header{}
		Expect(s.keys[0].addSignature(ours, "binding0", params, covered...)).To(Succeed())
		Expect(s.keys[0].addSignature(theirs, "binding", strings.Replace(params, "1736294400", "4889289600", 1), covered...)).To(Succeed())
		Expect(header["Signature"]).To(Equal(ours["Signature"]))
		Expect(theirs.Get("Signature")).To(Equal("binding=:l6P8R67tm3kujAxbHWio7ll01qrEZ0dKD/WWlGhNYEmTnFZM8Wt0VQ9zqGfvo7T/UMkBxsigzChM1Gpz7gOVBg==:"))
	})

	It("signs a request with the first key alone, and the directory with each", func() {
		next, _, _ := NewKey()
		s := signerFor(testAgent, testKey(), next)
		req, _ := http.NewRequest(http.MethodGet, "https://site.test/", nil)
		req.Header.Set("Signature-Input", "page=()")
		Expect(s.Sign(req, created)).To(Succeed())
		Expect(req.Header["Signature-Input"]).To(ConsistOf(ContainSubstring(testKeyID)))
		header, _, _ := s.Directory(created)
		Expect(header["Signature-Input"]).To(ConsistOf(ContainSubstring(testKeyID), ContainSubstring(KeyID(next.Public()))))
	})

	DescribeTable("names its agent", func(agent, member string) { Expect(signerFor(agent, testKey()).member).To(Equal(member)) },
		Entry(nil, "https://Acme.example:443/", `"https://acme.example"`),
		Entry(nil, "https://acme.example"+DirectoryPath, `"https://acme.example"`),
		Entry(nil, "https://acme.example/keys.json", `"https://acme.example/keys.json";type=jwks_uri`),
	)

	It("needs a key, and one that is published", func() {
		other, _, _ := NewKey()
		Expect(New(publishing(testAgent, testKey()), nil)).Error().To(MatchError(ContainSubstring("needs a private key")))
		Expect(New(publishing(testAgent, testKey()), []crypto.Signer{other})).Error().To(MatchError(ContainSubstring("is not among")))
	})
})

var _ = Describe("A key file", func() {
	made, saved, _ := NewKey()
	text, secret := string(saved), strings.Split(string(saved), "\n")[1][30:]

	DescribeTable("is read with", func(text string) {
		Expect(LoadKeys(testenv.Save(GinkgoTB(), "key.pem", text))).To(Equal([]crypto.Signer{made}))
	},
		Entry("a BOM and CRLF", "\ufeff"+strings.ReplaceAll(text, "\n", "\r\n")),
		Entry("an indent and a comment", "# ours\n  "+strings.ReplaceAll(text, "\n", "\n  ")),
		Entry("spaces for line ends", strings.ReplaceAll(text, "\n", " ")),
	)

	DescribeTable("is refused, and not quoted, with", func(text, cause string) {
		Expect(LoadKeys(testenv.Save(GinkgoTB(), "key.pem", text))).Error().To(MatchError(And(ContainSubstring(cause), Not(ContainSubstring(secret)))))
	},
		Entry("a passphrase", strings.ReplaceAll(text, "PRIVATE", "ENCRYPTED PRIVATE"), "openssl pkey"),
		Entry("two keys", text+text, "more than one"),
		Entry("a part lost", strings.Replace(text, "MC4C", "", 1), "damaged"),
	)

	It("is not quoted where it stands in place of its name", func() {
		Expect(LoadKeys(text)).Error().To(MatchError(Not(ContainSubstring(secret))))
	})
})

// FuzzKeyFile checks that a key which is read and can be published can also sign.
func FuzzKeyFile(f *testing.F) {
	_, saved, _ := NewKey()
	f.Add(string(saved))
	f.Fuzz(func(t *testing.T, text string) {
		private, err := parseKey(text)
		if err != nil {
			return
		}
		if _, err := Publish(private); err == nil {
			NewWithT(t).Expect(keyOf(private).sign("base")).NotTo(BeEmpty())
		}
	})
}
