package signature

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	_ "embed"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"encoding/pem"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/spec/policy"
)

func TestSignature(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "signature")
}

//go:embed testdata/vectors.json
var vectorsText []byte

func vectors() (Keys, []http.Header) {
	var file struct {
		policy.KeySet
		Headers []http.Header
	}
	if err := json.Unmarshal(vectorsText, &file); err != nil {
		panic(err)
	}
	return KeysOf(file.KeySet), file.Headers
}

func covering(components string) Signature {
	GinkgoHelper()
	found, err := Read(http.Header{"Signature-Input": {"a=(" + components + ")"}, "Signature": {"a=::"}})
	Expect(err).NotTo(HaveOccurred())
	return found[0]
}

var _ = DescribeTable("The draft's vector", func(index int, naming Naming) {
	keys, headers := vectors()
	found, err := Read(headers[index])
	Expect(err).NotTo(HaveOccurred())
	s, key := found[0], keys[found[0].Text("keyid")]
	Expect(s.Verify(Request{"POST", "https", "Example.com:443", "/foo", headers[index]}, key)).To(Succeed())
	Expect(s.Verify(Request{"POST", "https", "example.com:80", "/foo", headers[index]}, key)).To(MatchError(ErrMismatch))
	Expect(s.Names(headers[index], Directory("https://signature-agent.test"))).To(Equal(naming))
	Expect(s.Names(headers[index], Directory("https://other.test"))).To(Equal(Unnamed))
},
	Entry("for RSA", 0, ByMember), Entry("for RSA, in the older form", 1, ByWholeField),
	Entry("for Ed25519", 2, ByMember), Entry("for Ed25519, in the older form", 3, ByWholeField),
)

var _ = Describe("A signature base", func() {
	request := Request{"GET", "http", "Shop.test:80", "http://Shop.test:80/a%2fb?q=green+tea~&n=1&n=2", http.Header{
		"Shelf": {"a=1,   b=(x  y);z", " c "}, "Empty": {""},
	}}

	DescribeTable("has", func(component, value string) {
		Expect(covering(component).bases(request)).To(ContainElement(component + ": " + value + "\n\"@signature-params\": (" + component + ")"))
	},
		EntryDescription("%s as %q"),
		Entry(nil, `"@authority"`, "shop.test"), Entry(nil, `"host"`, "Shop.test:80"), Entry(nil, `"@scheme"`, "http"),
		Entry(nil, `"@path"`, "/a%2fb"), Entry(nil, `"@query"`, "?q=green+tea~&n=1&n=2"), Entry(nil, `"@query-param";name="q"`, "green%20tea%7E"),
		Entry(nil, `"@target-uri"`, "http://shop.test/a%2fb?q=green+tea~&n=1&n=2"), Entry(nil, `"@target-uri"`, request.Target),
		Entry(nil, `"@request-target"`, "/a%2fb?q=green+tea~&n=1&n=2"), Entry(nil, `"@request-target"`, request.Target),
		Entry(nil, `"shelf"`, "a=1,   b=(x  y);z, c"), Entry(nil, `"shelf";sf`, "a=1, b=(x y);z, c"), Entry(nil, `"empty"`, ""),
		Entry(nil, `"shelf";key="b"`, "(x y);z"), Entry(nil, `"shelf";key="c"`, "?1"), Entry(nil, `"shelf";bs`, ":YT0xLCAgIGI9KHggIHkpO3o=:, :Yw==:"),
	)

	DescribeTable("cannot be built for", func(components string) { Expect(covering(components).bases(request)).Error().To(HaveOccurred()) },
		EntryDescription("%s"),
		Entry(nil, `"@status"`), Entry(nil, `"Shelf"`), Entry(nil, `"absent"`), Entry(nil, `"shelf";key="d"`), Entry(nil, `"@path" "@path"`),
		Entry(nil, `"@authority";req`), Entry(nil, `"@query-param";name="n"`), Entry(nil, `"shelf";sf;bs`), Entry(nil, `shelf`),
	)
})

var _ = DescribeTable("A member of Signature-Agent", func(agent, member string, naming Naming) {
	Expect(covering(`"signature-agent";key="a"`).Names(http.Header{"Signature-Agent": {member}}, Directory(agent))).To(Equal(naming))
},
	EntryDescription("for %s, written %s, has the naming %d"),
	Entry(nil, "https://acme.example/", `b="https://other.example", a="https://ACME.example:443";type=directory`, ByMember),
	Entry(nil, "https://acme.example", `b="https://acme.example", a="https://other.example"`, Unnamed),
	Entry(nil, "https://acme.example", `a="https://acme.example`+directoryPath+`"`, Unnamed),
	Entry(nil, "https://acme.example", `a="https://acme.example`+directoryPath+`";type=jwks_uri`, ByMember),
	Entry(nil, "https://acme.example", `a="https://acme.example";type=other`, Unnamed),
	Entry(nil, "https://acme.example/keys", `a="https://acme.example/keys?v=2";type=jwks_uri`, ByMember),
	Entry(nil, "https://acme.example/keys", `a="https://acme.example/keys"`, Unnamed),
)

var _ = It("A private key is found in its usual forms, and only by its own public key", func() {
	_, ed, _ := ed25519.GenerateKey(nil)
	ec, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	rs, _ := rsa.GenerateKey(rand.Reader, 2048)
	scalar, _ := ec.Bytes()
	strangers, _ := vectors()
	for _, k := range []struct {
		crypto.Signer
		bare []byte
	}{{ed, ed.Seed()}, {ed, ed}, {ec, scalar}, {rs, rs.D.Bytes()}} {
		der, err := x509.MarshalPKCS8PrivateKey(k.Signer)
		Expect(err).NotTo(HaveOccurred())
		saved := string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
		for _, text := range []string{
			saved, strconv.Quote(saved), strings.ReplaceAll(saved, "\n", " "), "key=" + hex.EncodeToString(k.bare),
			`{"d":"` + base64.RawURLEncoding.EncodeToString(k.bare) + `"}`, base64.StdEncoding.EncodeToString(der),
		} {
			holds := func(keys Keys) bool {
				return slices.ContainsFunc(slices.Collect(Blobs(text)), func(b Blob) bool { return keys.HasPrivate(b.Bytes) })
			}
			Expect(holds(Keys{"own": k.Public()})).To(BeTrue(), "%T in %.30s", k.Signer, text)
			Expect(holds(strangers)).To(BeFalse())
		}
	}
})

// FuzzSignature checks that any headers are read without a panic, and that no other host passes for the one that was signed.
func FuzzSignature(f *testing.F) {
	keys, headers := vectors()
	for _, h := range headers {
		f.Add(h.Get("Signature-Input"), h.Get("Signature"), h.Get("Signature-Agent"), "/")
	}
	f.Add(`a=("@query-param";name="q" "signature";key="a" "signature-agent";sf "host";bs "@target-uri");d=@1;s=%"a"`, "a=:AA==:", "a=(1 2.5)", "http://a?q=%zz")
	f.Fuzz(func(t *testing.T, input, value, agent, target string) {
		header := http.Header{"Signature-Input": {input}, "Signature": {value}, "Signature-Agent": {agent}}
		found, _ := Read(header)
		for _, s := range found {
			s.Names(header, Directory("https://signature-agent.test"))
			if s.Verify(Request{"GET", "https", "other.test", target, header}, keys[s.Text("keyid")]) == nil {
				t.Error("it verifies for another host")
			}
		}
		for blob := range Blobs(agent + target) {
			if keys.HasPrivate(blob.Bytes) {
				t.Error("it passes for a private key")
			}
		}
	})
}
