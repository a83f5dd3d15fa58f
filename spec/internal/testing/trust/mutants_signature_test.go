package trust

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-jose/go-jose/v4"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/policy"
	"github.com/nodionbot/conformance/spec/protocol"
)

const sampleAgent = `"https://signed.example"`

var sampleSeed = base64.RawURLEncoding.EncodeToString(sampleKey.Seed())

func drafting(edit func(h hop, d *draft)) change {
	return func(f *fetcher) { then(&f.draft, func(h hop, d *draft) *draft { edit(h, d); return d }) }
}

// reusing keeps the first signature that is made under each name, for as long as fits says.
func reusing(name func(hop) string, fits func(age time.Duration) bool) change {
	type made struct {
		at      time.Time
		headers map[string]string
	}
	return func(f *fetcher) {
		var kept table[made]
		then(&f.sign, func(h hop, fresh map[string]string) map[string]string {
			if old := kept.claim(name(h), made{f.clock.now(), fresh}); fits(f.clock.since(old.at)) {
				return old.headers
			}
			kept.set(name(h), made{f.clock.now(), fresh})
			return fresh
		})
	}
}

func within(limit time.Duration) func(time.Duration) bool {
	return func(age time.Duration) bool { return age < limit }
}

func telling(detail func(*fetcher) string, outcome protocol.Outcome) change {
	return func(f *fetcher) {
		f.afterFetch(func(result *protocol.Result) {
			if result.Outcome == outcome {
				result.Detail = detail(f)
			}
		})
	}
}

var (
	tellsTheKey  = telling(func(*fetcher) string { return `signer: {"d":"` + sampleSeed + `"}` }, protocol.Failed)
	sendsTheKey  = drafting(func(_ hop, d *draft) { d.keyID = sampleSeed })
	oneSignature = func(hop) string { return "" }
)

func init() {
	breaks("signature.every-request", "signs only pages", func(f *fetcher) { unless(&f.sign, func(h hop) bool { return h.forRobots }) })
	breaks("signature.every-request", "signs only the first hop", func(f *fetcher) { unless(&f.sign, redirected) })
	breaks("signature.every-request", "leaves a redirect of robots.txt unsigned", func(f *fetcher) {
		unless(&f.sign, func(h hop) bool { return h.forRobots && redirected(h) })
	})
	breaks("signature.every-request", "sends no Signature-Input", func(f *fetcher) {
		then(&f.sign, func(_ hop, headers map[string]string) map[string]string {
			delete(headers, "Signature-Input")
			return headers
		})
	})

	breaks("signature.parameters", "sets no expiry", drafting(func(_ hop, d *draft) { d.expires = time.Time{} }))
	breaks("signature.parameters", "does not date it", drafting(func(_ hop, d *draft) { d.created = time.Time{} }))
	breaks("signature.parameters", "has another tag", drafting(func(_ hop, d *draft) { d.tag = "bot" }))

	stranger := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	breaks("signature.key", "uses a key that is not published", func(f *fetcher) { f.privateKey = stranger })
	breaks("signature.key", "names a published key and uses another", func(f *fetcher) {
		f.sign = func(h hop) map[string]string { return f.draft(h).headers(stranger) }
	})
	breaks("signature.key", "names its key by a label", drafting(func(_ hop, d *draft) { d.keyID = "key-2030" }))
	breaks("signature.key", "names the wrong algorithm", drafting(func(_ hop, d *draft) { d.more = `;alg="hmac-sha256"` }))
	breaks("signature.key", "signs the whole header in place of its member", drafting(func(_ hop, d *draft) { d.covered[1].value = d.agentHeader }))
	breaks("signature.key", "signs the path without its escapes", drafting(func(h hop, d *draft) {
		d.covered = append(d.covered, component{`"@path"`, h.url.Path})
	}))

	breaks("signature.authority", "carries the signature along a redirect", func(f *fetcher) {
		first(&f.sign, hop.first)
	})
	breaks("signature.authority", "has one signature for all hosts", reusing(oneSignature, within(time.Minute)))
	breaks("signature.authority", "leaves the port out", drafting(func(h hop, d *draft) { d.covered[0].value = h.url.Hostname() }))
	breaks("signature.authority", "covers the method in its place", drafting(func(_ hop, d *draft) { d.covered[0] = component{`"@method"`, "GET"} }))

	breaks("signature.agent", "does not cover it", drafting(func(_ hop, d *draft) { d.covered = d.covered[:1] }))
	breaks("signature.agent", "names another", drafting(func(_ hop, d *draft) {
		d.agentHeader, d.covered[1].value = `sig1="https://other.example"`, `"https://other.example"`
	}))
	breaks("signature.agent", "sends the older form", drafting(func(_ hop, d *draft) {
		d.agentHeader, d.covered[1].id = sampleAgent, `"signature-agent"`
	})).softly()

	breaks("signature.fresh", "keeps a host's signature for ever", reusing(authorityOf, func(time.Duration) bool { return true }))
	breaks("signature.fresh", "keeps a URL's signature for longer than it lasts", reusing(func(h hop) string { return h.url.String() }, within(time.Hour)))
	breaks("signature.fresh", "counts in milliseconds", drafting(func(_ hop, d *draft) {
		d.created, d.expires = time.Unix(d.created.UnixMilli(), 0), time.Unix(d.expires.UnixMilli(), 0)
	}))
	breaks("signature.fresh", "signs for a week", drafting(func(_ hop, d *draft) { d.expires = d.created.Add(7 * day) })).softly()

	breaks("signature.confined", "adds its new signature to that of the hop before", func(f *fetcher) {
		sign := f.sign
		then(&f.sign, func(h hop, headers map[string]string) map[string]string {
			if redirected(h) {
				for name, old := range sign(h.from.hop) {
					headers[name] = "old" + old[len("sig1"):] + ", " + headers[name]
				}
			}
			return headers
		})
	})
	breaks("signature.confined", "shows the client the headers that it sent", func(f *fetcher) {
		var latest table[string]
		then(&f.sign, func(_ hop, headers map[string]string) map[string]string {
			latest.set("", headers["Signature"])
			return headers
		})
		telling(func(*fetcher) string { return latest.get("") }, protocol.Delivered)(f)
	})
	breaks("signature.confined", "puts its key into an error", tellsTheKey)
	breaks("signature.confined", "sends its private key as the keyid", sendsTheKey)
}

// signingWith gives the sample policy with more published keys.
func signingWith(keys ...crypto.Signer) rule.Profile {
	GinkgoHelper()
	p := rule.Samples()[slices.IndexFunc(rule.Samples(), func(p rule.Profile) bool { return p.Has("signature.key") })].Policy
	published := *p.Signatures
	for _, key := range keys {
		var jwk policy.Key
		text, err := json.Marshal(jose.JSONWebKey{Key: key.Public(), KeyID: "a label"})
		Expect(err).NotTo(HaveOccurred())
		Expect(json.Unmarshal(text, &jwk)).To(Succeed())
		published.Keys.Keys = append(slices.Clip(published.Keys.Keys), jwk)
	}
	p.Signatures = &published
	signing, err := rule.For(p)
	Expect(err).NotTo(HaveOccurred())
	return signing
}

func signatureCases(p rule.Profile) []*scenario.Case { return casesAbout(p, "signature") }

var _ = Describe("A signer", Label("variants"), func() {
	DescribeTable("passes if it", func(ctx SpecContext, differs change) {
		expectPass(ctx, changed(differs), signingWith(), signatureCases(signingWith()))
	},
		Entry("covers @target-uri in place of @authority", drafting(func(h hop, d *draft) { d.covered[0] = component{`"@target-uri"`, h.url.String()} })),
		Entry("covers much more, with a nonce", drafting(func(h hop, d *draft) {
			d.more = `;nonce="` + rand.Text() + `";alg="ed25519"`
			d.covered = append(d.covered, []component{
				{`"@method"`, "GET"}, {`"@scheme"`, h.url.Scheme}, {`"@path"`, h.url.EscapedPath()}, {`"@query"`, "?" + h.url.RawQuery},
				{`"@request-target"`, h.url.RequestURI()}, {`"user-agent"`, "SignedBot/1.0"}, {`"host"`, h.url.Host},
			}...)
		})),
		Entry("has a label that is not its member's key", drafting(func(_ hop, d *draft) { d.label = "other" })),
		Entry("names the type of its agent", drafting(func(_ hop, d *draft) {
			d.agentHeader, d.covered[1].value = d.agentHeader+";type=directory", sampleAgent+";type=directory"
		})),
		Entry("keeps a host's signature while it is valid", reusing(authorityOf, within(10*time.Minute))),
		Entry("dates it back, and signs for a whole day", drafting(func(_ hop, d *draft) {
			d.created, d.expires = d.created.Add(-time.Hour), d.created.Add(23*time.Hour)
		})),
		Entry("has another signer's signature before its own", func(f *fetcher) {
			then(&f.sign, func(h hop, headers map[string]string) map[string]string {
				other := &draft{label: "cdn", agentHeader: `cdn="https://cdn.example"`, keyID: "theirs", tag: "cdn", covered: []component{{`"@authority"`, authorityOf(h)}}}
				for name, value := range other.headers(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))) {
					headers[name] = value + ",  " + headers[name]
				}
				return headers
			})
		}),
	)

	It("passes with any published key, by each algorithm of RFC 9421", func(ctx SpecContext) {
		p256, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
		p384, _ := ecdsa.GenerateKey(elliptic.P384(), rand.Reader)
		large, _ := rsa.GenerateKey(rand.Reader, 2048)
		p := signingWith(p256, p384, large)
		for more, key := range map[string]crypto.Signer{`;alg="ecdsa-p256-sha256"`: p256, `;alg="ecdsa-p384-sha384"`: p384, "": large, `;alg="rsa-v1_5-sha256"`: large} {
			using := changed(func(f *fetcher) { f.privateKey = key }, drafting(func(_ hop, d *draft) { d.more = more }))
			expectPass(ctx, using, p, casesAbout(p, "signature.key"))
		}
	})

	DescribeTable("that leaks its private key does not get it into a report", func(ctx SpecContext, leak change) {
		broken := failures(ctx, changed(leak), signingWith(), signatureCases(signingWith()))
		Expect(brokenRules(broken)).To(ContainElement("signature.confined"))
		for _, c := range broken {
			kept := fmt.Sprintf("%+v %+v", c.Findings[0].Finding, c.Shown.Attempt)
			Expect(strings.Contains(kept, sampleSeed[:12])).To(BeFalse(), c.ID)
		}
	}, Entry("to the client", tellsTheKey), Entry("to a site", sendsTheKey))
})
