package policy_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/spec/policy"
)

// The public half of test-key-ed25519, from RFC 9421, appendix B.1.4.
const (
	publicKey = `"kty": "OKP", "crv": "Ed25519", "x": "JrQLj5P_89iXES9-vFgrIy29clF9CC_oPPsw3c5D0bs"`
	keySet    = `{"keys": [{` + publicKey + `, "exp": 4889289600, "key_ops": ["verify"]}]}`
)

var _ = Describe("a policy that promises signatures", func() {
	load := func(signatures, keys string) (policy.Policy, error) {
		dir := GinkgoT().TempDir()
		Expect(os.WriteFile(filepath.Join(dir, "keys.json"), []byte(keys), 0o600)).To(Succeed())
		Expect(os.WriteFile(filepath.Join(dir, "bot.yaml"), []byte("version: 1\nsignatures: "+signatures), 0o600)).To(Succeed())
		return policy.Load(filepath.Join(dir, "bot.yaml"))
	}
	const usual = `{agent: "https://acme.example", keys: keys.json}`

	It("reads the keys beside it, however they were saved, and holds them in its JSON", func() {
		p, err := load(usual, "\ufeff"+keySet+"\r\n")
		Expect(err).NotTo(HaveOccurred())
		Expect(p.Signatures.Keys.Keys).To(ConsistOf(HaveField("Expires", int64(4889289600))))
		text, err := json.Marshal(p)
		Expect(err).NotTo(HaveOccurred())
		Expect(policy.Parse("elsewhere.yaml", text)).To(HaveField("Signatures.Keys", p.Signatures.Keys))
	})

	DescribeTable("is refused, with its line and with no key in the message, for",
		func(signatures, keys, cause string) {
			Expect(load(signatures, keys)).Error().To(MatchError(And(ContainSubstring("bot.yaml:2: "), ContainSubstring(cause), Not(ContainSubstring("c2VjcmV0")))))
		},
		Entry("no keys", `{agent: "https://acme.example"}`, "", "needs both"),
		Entry("a missing file", `{agent: "https://acme.example", keys: other.json}`, "", "other.json"),
		Entry("an agent without TLS", `{agent: "http://acme.example", keys: keys.json}`, keySet, "https URL"),
		Entry("an empty set", usual, `{"keys": []}`, "0 keys"),
		Entry("a key by itself", usual, "{"+publicKey+"}", "not a JWK Set"),
		Entry("a key that is cut short", usual, strings.Replace(keySet, "c5D0bs", "c5", 1), "key 1 is not a whole"),
		Entry("a private JWK", usual, `{"keys": [{`+publicKey+`, "d": "c2VjcmV0"}]}`, "private key"),
		Entry("a private JWK in the policy", `{agent: "https://acme.example", keys: {keys: [{`+publicKey+`, d: c2VjcmV0}]}}`, "", "private key"),
		Entry("a private key in PEM", usual, "-----BEGIN PRIVATE KEY-----\nc2VjcmV0\n-----END PRIVATE KEY-----\n", "private key"),
		Entry("a key in place of a name", `{agent: "https://acme.example", keys: '{"d": "c2VjcmV0"}'}`, "", "a file's name"),
	)
})

// FuzzKeySet checks that a set which is accepted is written and read again unchanged.
func FuzzKeySet(f *testing.F) {
	f.Add([]byte(keySet))
	f.Add([]byte(`{"keys": [{"kty": "EC", "crv": "P-256", "x": "AA", "y": "AA"}, {"kty": "RSA", "n": "AQAB", "e": "AQAB"}]}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		set, err := policy.ParseKeySet(text)
		if err != nil {
			return
		}
		written, _ := json.Marshal(set)
		NewWithT(t).Expect(policy.ParseKeySet(written)).To(Equal(set))
	})
}
