package verify_test

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/miekg/dns"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/reference/internal/owner/crawler"
	"github.com/nodionbot/conformance/reference/internal/owner/verify"
	"github.com/nodionbot/conformance/reference/internal/testing/dnstest"
)

func TestVerify(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "verify")
}

const v4, v6 = "192.0.2.7", "2001:db8::7"

var directory = verify.NewDirectory(crawler.BuiltIn())

func reverse(addr, record string) string {
	name, _ := dns.ReverseAddr(addr)
	return name + " " + record
}

func confirmed(name string) []string {
	return []string{reverse(v4, "PTR "+name+"."), name + ". A " + v4}
}

// verifier asks a server that holds zone, where "NAME SERVFAIL" makes a name fail.
func verifier(zone ...string) *verify.Verifier {
	server := dnstest.Start(GinkgoTB())
	for _, record := range zone {
		if name, fails := strings.CutSuffix(record, " SERVFAIL"); fails {
			server.Fail(name)
		} else {
			server.Add(record)
		}
	}
	return asking(server.Addr, time.Minute)
}

func asking(server string, timeout time.Duration) *verify.Verifier {
	return &verify.Verifier{Directory: directory, Resolver: dnstest.Resolver(server), Timeout: timeout}
}

func check(v *verify.Verifier, addr string, claim verify.Claim) verify.Finding {
	GinkgoHelper()
	claim.Addr = netip.MustParseAddr(addr)
	findings, err := v.Check(context.Background(), []verify.Claim{claim})
	Expect(err).NotTo(HaveOccurred())
	return findings[0]
}

var _ = Describe("by DNS", func() {
	DescribeTable("an address", func(addr string, zone []string, verdict verify.Verdict, vendor string) {
		Expect(check(verifier(zone...), addr, verify.Claim{})).To(And(HaveField("Verdict", verdict), HaveField("Vendor", vendor)))
	},
		Entry("of Apple", v4, confirmed("192-0-2-7.Applebot.APPLE.com"), verify.Verified, "Apple"),
		Entry("of Google's proxy, written as IPv6", "::ffff:"+v4, confirmed("rate-limited-proxy-1.google.com"), verify.Verified, "Google"),
		Entry("of Googlebot, on IPv6", v6, []string{reverse(v6, "PTR c.googlebot.com."), "c.googlebot.com. AAAA " + v6}, verify.Verified, "Google"),
		Entry("with several names", v4, append([]string{reverse(v4, "PTR x.google.com."), "x.google.com. SERVFAIL"}, confirmed("c.googlebot.com")...), verify.Verified, "Google"),
		Entry("of Bing", v4, confirmed("msnbot-192-0-2-7.search.msn.com"), verify.Verified, "Microsoft"),
		Entry("of Common Crawl", v4, confirmed("192-0-2-7.crawl.commoncrawl.org"), verify.Verified, "Common Crawl"),
		Entry("with no name, as many crawlers have", v4, nil, verify.Unknown, ""),
		Entry("under a longer label", v4, confirmed("c.notgooglebot.com"), verify.Fake, ""),
		Entry("under another domain", v4, confirmed("a.applebot.apple.com.evil.test"), verify.Fake, ""),
		Entry("elsewhere at Apple", v4, confirmed("mail.apple.com"), verify.Unknown, ""),
		Entry("of a cloud customer's machine", v4, confirmed("7.2.0.192.bc.googleusercontent.com"), verify.Unknown, ""),
		Entry("of App Engine", v4, confirmed("7.gae.googleusercontent.com"), verify.Unknown, ""),
		Entry("whose name does not exist", v4, []string{reverse(v4, "PTR c.googlebot.com.")}, verify.Fake, ""),
		Entry("whose name leads elsewhere", v4, []string{reverse(v4, "PTR c.googlebot.com."), "c.googlebot.com. A 192.0.2.8"}, verify.Fake, ""),
		Entry("whose name has the other family alone", v6, []string{reverse(v6, "PTR c.googlebot.com."), "c.googlebot.com. A " + v4}, verify.Fake, ""),
		Entry("whose reverse zone fails", v4, []string{reverse(v4, "SERVFAIL")}, verify.Unknown, ""),
		Entry("whose forward zone fails", v4, append([]string{reverse(v4, "PTR c.googlebot.com."), "c.googlebot.com. SERVFAIL"}, confirmed("a.test")...), verify.Unknown, ""),
	)

	It("is unknown when the server is silent", func() {
		silent, err := net.ListenPacket("udp", "127.0.0.1:0")
		Expect(err).NotTo(HaveOccurred())
		defer silent.Close()
		v := asking(silent.LocalAddr().String(), 50*time.Millisecond)
		Expect(check(v, v4, verify.Claim{}).Verdict).To(Equal(verify.Unknown))
	})

	It("holds an address to its claim", func() {
		googlebot := verify.Claim{Vendor: "Google", Bot: "Googlebot"}
		Expect(check(verifier(confirmed("a.applebot.apple.com")...), v4, googlebot).Verdict).To(Equal(verify.Fake))
		Expect(check(verifier(confirmed("7.gae.googleusercontent.com")...), v4, googlebot).Verdict).To(Equal(verify.Fake))
		Expect(check(verifier(), v4, verify.Claim{Vendor: "OpenAI"}).Verdict).To(Equal(verify.Unknown))
	})
})

var _ = Describe("by ranges", func() {
	const list = `{"creationTime": "2026-01-01T00:00:00", "prefixes": [{"ipv4Prefix": "192.0.2.0/29"}, {"ipv6Prefix": "2001:db8::/64"}]}`
	load := func(text string) ([]netip.Prefix, error) {
		path := filepath.Join(GinkgoT().TempDir(), "ranges.json")
		Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
		return verify.LoadRanges(context.Background(), path)
	}

	It("verifies what is listed, and calls the rest fake only if DNS agrees", func() {
		ranges, err := load("\uFEFF" + list + "\r\n")
		Expect(err).NotTo(HaveOccurred())
		v := verifier(reverse(v4, "SERVFAIL"), reverse("192.0.2.8", "SERVFAIL"), reverse("192.0.2.9", "PTR a.applebot.apple.com."), "a.applebot.apple.com. A 192.0.2.9")
		v.Ranges = []verify.Ranges{{Owner: verify.Claim{Vendor: "Apple"}, Prefixes: ranges}}
		Expect(check(v, v4, verify.Claim{})).To(And(HaveField("Method", "ranges"), HaveField("Vendor", "Apple")))
		Expect(check(v, v6, verify.Claim{}).Verdict).To(Equal(verify.Verified))
		Expect(check(v, v6, verify.Claim{Vendor: "Google"}).Verdict).To(Equal(verify.Fake))
		Expect(check(v, "192.0.2.8", verify.Claim{Vendor: "Apple"}).Verdict).To(Equal(verify.Unknown))
		Expect(check(v, "192.0.2.9", verify.Claim{}).Method).To(Equal("dns"))
		v.Resolver = nil
		Expect(check(v, "192.0.2.8", verify.Claim{Vendor: "Apple"}).Verdict).To(Equal(verify.Fake))
	})

	It("reads a list out of a web page, in either of Amazon's forms", func() {
		Expect(load(`<!DOCTYPE html><p>Use the <code>"prefixes"</code>.<pre><code class="container">{&quot;prefixes&quot;:&nbsp;[
			{<span>"ipv4Prefix"</span>: "192.0.2.7"}, {"ip_prefix": "192.0.2.8/32"}]}</code></pre>`)).To(
			Equal([]netip.Prefix{netip.MustParsePrefix("192.0.2.7/32"), netip.MustParsePrefix("192.0.2.8/32")}))
	})

	It("verifies nobody by the list of Google's customers", func() {
		v := verifier()
		v.Ranges = []verify.Ranges{{Owner: verify.Claim{Vendor: "Google"}, Source: "user-triggered-fetchers.json", Prefixes: []netip.Prefix{netip.MustParsePrefix("192.0.2.0/24")}}}
		Expect(check(v, v4, verify.Claim{Vendor: "Google", Bot: "Googlebot"}).Verdict).To(Equal(verify.Fake))
		Expect(check(v, v4, verify.Claim{Vendor: "Google", Bot: "Google-NotebookLM"}).Verdict).To(Equal(verify.Unknown))
	})

	It("downloads a list", func(ctx SpecContext) {
		mux := http.NewServeMux()
		mux.HandleFunc("/list", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(list)) })
		server := httptest.NewServer(mux)
		defer server.Close()
		Expect(verify.LoadRanges(ctx, server.URL+"/list")).To(HaveLen(2))
		Expect(verify.LoadRanges(ctx, server.URL+"/gone")).Error().To(MatchError("the server answers 404"))
	})

	DescribeTable("refuses a malformed list", func(text, message string) {
		Expect(load(text)).Error().To(MatchError(ContainSubstring(message)))
	},
		Entry("a page", "<html>", "not JSON"),
		Entry("an empty one", `{"prefixes": []}`, "lists no"),
		Entry("another form", `{"prefixes": [{"cidr": "192.0.2.0/24"}]}`, "entry 1 has no"),
		Entry("a whole cloud's", `{"prefixes": [{"ip_prefix": "192.0.2.0/24", "service": "EC2"}]}`, "anyone can rent"),
		Entry("a page with two", `<pre>`+list+`</pre><pre>`+list+`</pre>`, "shows 2 lists"),
		Entry("a bad range", `{"prefixes": [{"ipv4Prefix": "192.0.2.0/33"}]}`, "is not a range"),
		Entry("a huge one", strings.Repeat(" ", 5<<20), "larger than 4 MiB"),
	)
})

// Each list holds none of the addresses that are asked about.
var _ = DescribeTable("an address that nothing confirms", func(addr, name string, zone []string, lists string, verdict verify.Verdict) {
	v := verifier(zone...)
	for list := range strings.FieldsSeq(lists) {
		owner, source, _ := strings.Cut(list, "=")
		if list == "no-dns" {
			v.Resolver = nil
			continue
		}
		claim, err := directory.ParseClaim(owner)
		Expect(err).NotTo(HaveOccurred())
		v.Ranges = append(v.Ranges, verify.Ranges{Owner: claim, Source: source, Prefixes: []netip.Prefix{netip.MustParsePrefix("198.51.100.0/24")}})
	}
	var claim verify.Claim
	if name != "" {
		claim, _ = directory.ParseClaim(name)
		Expect(claim.Vendor).NotTo(BeEmpty())
	}
	Expect(check(v, addr, claim)).To(And(HaveField("Verdict", verdict), HaveField("Detail", Not(BeEmpty()))))
},
	EntryDescription("%s as %q, named %v, with %q, is %s"),
	Entry(nil, v4, "google", nil, "", verify.Fake),
	Entry(nil, v4, "google", confirmed("7.2.0.192.bc.googleusercontent.com"), "", verify.Fake),
	Entry(nil, v4, "apple", confirmed("mail.apple.com"), "", verify.Fake),
	Entry(nil, v4, "bing", nil, "", verify.Fake),
	Entry(nil, v4, "bingbot", nil, "", verify.Fake),
	Entry(nil, "10.0.0.7", "Googlebot", nil, "", verify.Unknown),
	Entry(nil, "100.64.0.7", "Googlebot", nil, "", verify.Unknown),
	Entry(nil, "172.70.1.7", "Googlebot", nil, "", verify.Unknown),
	Entry(nil, "2a06:98c0:3600::103", "GPTBot", nil, "no-dns openai=gptbot.json", verify.Unknown),
	Entry(nil, "35.191.0.7", "Googlebot", []string{reverse("35.191.0.7", "PTR 7.0.191.35.1e100.google.com.")}, "", verify.Unknown),
	Entry(nil, v4, "Googlebot", confirmed("a.deploy.static.akamaitechnologies.com"), "", verify.Unknown),
	Entry(nil, v4, "GPTBot", confirmed("server-7.waw51.r.cloudfront.net"), "openai=gptbot.json", verify.Unknown),
	Entry(nil, v4, "Googlebot", []string{reverse(v4, "PTR chosen.cloudfront.net.")}, "", verify.Fake),
	Entry(nil, v4, "Amzn-User", nil, "amazon=live-ip-addresses.html", verify.Fake),
	Entry(nil, v4, "Google-CWS", nil, "", verify.Fake),
	Entry(nil, v4, "Google-CWS", confirmed("7.gae.googleusercontent.com"), "", verify.Unknown),
	Entry(nil, v4, "Google-Agent", nil, "google=common-crawlers.json", verify.Unknown),
	Entry(nil, v4, "Google-Agent", nil, "google=user-triggered-agents.json", verify.Fake),
	Entry(nil, v4, "Googlebot-Image", nil, "no-dns google=googlebot.json", verify.Fake),
	Entry(nil, v4, "AdsBot-Google", nil, "no-dns google=common-crawlers.json", verify.Unknown),
	Entry(nil, v4, "google", nil, "no-dns google=common-crawlers.json", verify.Unknown),
	Entry(nil, v4, "CCBot", nil, "", verify.Fake),
	Entry(nil, v6, "CCBot", nil, "", verify.Unknown),
	Entry(nil, v6, "CCBot", nil, "commoncrawl=list.json", verify.Fake),
	Entry(nil, v4, "GPTBot", nil, "openai=https://a.test/GPTBot.json?v=2", verify.Fake),
	Entry(nil, v4, "GPTBot", nil, "gptbot=list.json", verify.Fake),
	Entry(nil, v4, "GPTBot", nil, "openai=list.json", verify.Unknown),
	Entry(nil, v4, "ChatGPT-User", nil, "openai=gptbot.json", verify.Unknown),
	Entry(nil, v4, "Perplexity-User", nil, "perplexity=perplexitybot.json", verify.Unknown),
	Entry(nil, v4, "openai", nil, "openai=gptbot.json", verify.Unknown),
	Entry(nil, v4, "", nil, "no-dns openai=gptbot.json", verify.Unknown),
	Entry(nil, v4, "openai", nil, "openai=gptbot.json openai=searchbot.json openai=chatgpt-user.json", verify.Fake),
	Entry(nil, v4, "Claude-User", nil, "anthropic=list.json", verify.Fake),
	Entry(nil, v4, "meta-webindexer", nil, "meta=list.json", verify.Fake),
	Entry(nil, v4, "meta-webindexer", nil, "meta-externalagent=list.json", verify.Unknown),
	Entry(nil, v4, "Amazonbot", nil, "", verify.Unknown),
	Entry(nil, v4, "Bytespider", nil, "", verify.Unknown),
)

var _ = Describe("the claims of a log", func() {
	const request = ` - - [10/Oct/2026:13:55:36 +0000] "GET / HTTP/1.1" 200 1`

	It("are counted by address and bot", func(ctx SpecContext) {
		var log strings.Builder
		for _, agent := range []string{
			"Mozilla/5.0 (compatible; Googlebot/2.1)", "googlebot", "Safari/605 (Applebot/0.1)", "iTMS", "AdsBot-Google-Mobile", "Googlebot-Image/1.0",
			"GPTBot/1.2", "Firefox", "google-api-go-client/0.5", "Reader (like FeedFetcher-Google)",
			"Mozilla/5.0 (compatible; bingbot/2.0)", "GoogleProducer; (+https://a.test)", "GoogleMessages", "Claude-User (claude-code/2.1)",
		} {
			log.WriteString(v4 + request + ` "http://googlebot.test/" "` + agent + "\"\n")
		}
		claims, remarks, err := directory.ReadClaims(ctx, strings.NewReader(log.String()+"oops"))
		Expect(remarks, err).To(ConsistOf(ContainSubstring("first line 15")))
		claim := func(vendor, bot string, n int) verify.Claim {
			return verify.Claim{Addr: netip.MustParseAddr(v4), Vendor: vendor, Bot: bot, Requests: n}
		}
		Expect(claims).To(Equal([]verify.Claim{
			claim("Google", "Googlebot", 2), claim("Apple", "Applebot", 1), claim("Apple", "iTMS", 1),
			claim("Google", "adsbot-google-mobile", 1), claim("Google", "googlebot-image", 1), claim("OpenAI", "GPTBot", 1),
			claim("Microsoft", "Bingbot", 1), claim("Google", "GoogleProducer", 1), claim("Google", "GoogleMessages", 1),
		}))
	})

	verdicts := func(ctx context.Context, log string) (all []verify.Verdict) {
		GinkgoHelper()
		claims, _, err := directory.ReadClaims(ctx, strings.NewReader(log))
		Expect(err).NotTo(HaveOccurred())
		findings, err := verifier().Check(ctx, claims)
		Expect(err).NotTo(HaveOccurred())
		for _, f := range findings {
			all = append(all, f.Verdict)
		}
		return all
	}

	It("are unknown behind a proxy, but not for one visitor who says that it is one", func(ctx SpecContext) {
		const forwarded, direct = v4 + request + ` "-" "Googlebot" "198.51.100.1"` + "\n", v6 + request + ` "-" "Googlebot" "-"` + "\n"
		Expect(verdicts(ctx, forwarded+forwarded+direct)).To(HaveExactElements(verify.Unknown, verify.Fake))
		Expect(verdicts(ctx, forwarded+direct+direct)).To(HaveExactElements(verify.Fake, verify.Fake))
	})

	It("are unknown where a line has no address", func(ctx SpecContext) {
		Expect(verdicts(ctx, "a.test"+request+` "-" "Googlebot"`+"\n"+v4+request+` "-" "Googlebot"`)).To(HaveExactElements(verify.Unknown, verify.Fake))
	})

	It("cannot be had without user agents or addresses", func(ctx SpecContext) {
		Expect(directory.ReadClaims(ctx, strings.NewReader(v4+request))).Error().To(MatchError(ContainSubstring("common format")))
		Expect(directory.ReadClaims(ctx, strings.NewReader("a.test"+request+` "-" "Googlebot"`))).Error().To(MatchError(ContainSubstring("start with a name")))
	})
})

var _ = It("refuses a log with more than 100,000 claims", func(ctx context.Context) {
	var log strings.Builder
	for i := range 100_001 {
		fmt.Fprintf(&log, `2001:db8::%x:%x - - [t] "GET / HTTP/1.1" 200 1 "-" "Googlebot"`+"\n", i>>16, i&0xffff)
	}
	Expect(directory.ReadClaims(ctx, strings.NewReader(log.String()))).Error().To(MatchError(ContainSubstring("split the log")))
})
