package weburl

import (
	"math/rand/v2"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestWebURL(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "weburl")
}

func mustParse(raw string) URL {
	GinkgoHelper()
	u, err := Parse(raw)
	Expect(err).NotTo(HaveOccurred())
	return u
}

var _ = DescribeTable("Parse reads as browsers do",
	func(raw, want string) { Expect(mustParse(raw).String()).To(Equal(want)) },
	Entry("an underscore beside punycode", "http://a_b.xn--w-uga1v8h.test/", "http://a_b.xn--w-uga1v8h.test/"),
	Entry("an underscore beside other letters", "http://A_b.żółw.test/", "http://a_b.xn--w-uga1v8h.test/"),
	Entry("case and a default port", "HTTPS://A.Test:443", "https://a.test/"),
	Entry("spaces, tabs and line ends", " http://a.test/a\tb c\r\n", "http://a.test/ab%20c"),
	Entry("dot segments, escaped too", "http://a.test/a/../b/%2e%2E/c/.", "http://a.test/c/"),
	Entry("backslashes", `http:\\a.test\a\..\b`, "http://a.test/b"),
	Entry("a backslash that ends the host", `http://a.test\@b.test/`, "http://a.test/@b.test/"),
	Entry("a fragment", "http://a.test/a#x?y", "http://a.test/a"),
	Entry("an empty query", "http://a.test/a?", "http://a.test/a?"),
	Entry("Unicode", "http://Żółw.test/ż?ż", "http://xn--w-uga1v8h.test/%C5%BC?%C5%BC"),
	Entry("ß", "http://faß.test/", "http://xn--fa-hia.test/"),
	Entry("ς", "http://βόλος.test/", "http://xn--nxasmm1c.test/"),
	Entry("full-width letters and dots", "http://ａ。test/", "http://a.test/"),
	Entry("an underscore", "http://a_b.test/", "http://a_b.test/"),
	Entry("an address as one number", "http://2130706433/", "http://127.0.0.1/"),
	Entry("an address in hex and octal", "http://0x7f.00.01./", "http://127.0.0.1/"),
	Entry("IPv6", "http://[0:0::FFFF:127.0.0.1]:81/", "http://[::ffff:7f00:1]:81/"),
	Entry("what net/url would escape later", "http://a.test/a|b^c%zz%2f?|^%zz", "http://a.test/a%7Cb%5Ec%25zz%2f?|^%zz"),
)

var _ = DescribeTable("Parse refuses, and quotes no secret",
	func(raw, cause string) {
		_, err := Parse(raw)
		Expect(err).To(MatchError(ContainSubstring(cause)))
		Expect(err.Error()).NotTo(ContainSubstring("secret"))
	},
	Entry(nil, "", "must start with http"),
	Entry(nil, "http://a_b.xn--a.test/", "no valid host"),
	Entry(nil, "http://a_b c.żółw.test/", "no valid host"),
	Entry(nil, "http://a_b%2fc.żółw.test/", "no valid host"),
	Entry(nil, "http://a_b.żółw.1/", "no valid host"),
	Entry(nil, "a.test/page", "must start with http"),
	Entry(nil, "a.test:8080/page", "must start with http"),
	Entry(nil, "ftp://a.test/", "must start with http"),
	Entry(nil, "file:///secret", "must start with http"),
	Entry(nil, "http://", "no valid host"),
	Entry(nil, "http://a b.test/", "no valid host"),
	Entry(nil, "http://a.test:65536/", "no valid host"),
	Entry(nil, "http://me:secret@/", "no valid host"),
	Entry(nil, "http://me:secret@a.test/", "user name or password"),
	Entry(nil, "http://secret@a.test/", "user name or password"),
	Entry(nil, "http://a.test../", "empty label"),
	Entry("a long host", "http://"+strings.Repeat("a.", 200)+"test/", "too long"),
	Entry("long as written", "http://a.test/"+strings.Repeat("a", MaxLength), "longer than"),
	Entry("long once escaped", "http://a.test/"+strings.Repeat("ż", MaxLength/4), "longer than"),
)

var _ = DescribeTable("Resolve",
	func(location, want string) {
		u, err := mustParse("https://a.test/dir/page?q").Resolve(location)
		Expect(err).NotTo(HaveOccurred())
		Expect(u.String()).To(Equal(want))
	},
	Entry(nil, "next", "https://a.test/dir/next"),
	Entry(nil, "?r", "https://a.test/dir/page?r"),
	Entry(nil, "../../up#top", "https://a.test/up"),
	Entry(nil, `/\b.test/x`, "https://b.test/x"),
	Entry(nil, "/caf\xe9", "https://a.test/caf%E9"),
)

var _ = DescribeTable("Join",
	func(link, want string) { Expect(Join("https://a.test/dir/page?q", link)).To(Equal(want)) },
	Entry(nil, `..\up#top`, "https://a.test/up#top"),
	Entry(nil, "//me@B.test", "https://me@b.test/"),
	Entry(nil, "MAILTO:me@a.test", "mailto:me@a.test"),
)

var _ = Describe("input on which the parser is quadratic", func() {
	repeat := strings.Repeat
	var foreign strings.Builder
	for r := range rune(5000) {
		foreign.WriteRune('一' + r)
	}

	DescribeTable("is refused before it runs", func(ref string, want error) {
		base := mustParse("https://a.test/")
		Expect(Parse(ref)).Error().To(MatchError(want))
		Expect(base.Resolve(ref)).Error().To(MatchError(want))
		Expect(Join(base.String(), ref)).Error().To(MatchError(want))
		Expect(Join(ref, "a")).Error().To(MatchError(want))
		Expect(testing.AllocsPerRun(1, func() { _, _ = base.Resolve(ref) })).To(BeNumerically("<", 100))
	},
		Entry("credentials", "http://"+repeat("%@", 8000), errAuthority),
		Entry("a password", "http://a:"+repeat("b", 16_000)+"@a.test/", errAuthority),
		Entry("no slashes", "HTTP:"+repeat("%@", 8000), errAuthority),
		Entry("no scheme", `\/`+repeat("%@", 8000), errAuthority),
		Entry("characters that the parser drops", "\x01 ht\ntp:/\t/\r/"+repeat("%@", 8000), errAuthority),
		Entry("a host of many letters", "//"+foreign.String(), errAuthority),
		Entry("a host in punycode", "//xn--"+repeat("a", 16_000), errAuthority),
		Entry("another scheme's host", `x://a\`+repeat("%", 16_000), errScheme),
		Entry("segments", "http://a.test"+repeat("/", 16_000), errSegments),
		Entry("relative segments", repeat(`a\`, 8000), errSegments),
	)

	It("is read up to the limits", func() {
		path := repeat("/a", maxSegments)
		Expect(mustParse("HTTP://a.test" + path + "?" + repeat("/@", 4000)).Target()).To(HavePrefix(path + "?/@"))
		Expect(mustParse("http://" + repeat("\u00ad", 509) + "a.test").String()).To(Equal("http://a.test/"))
		Expect(mustParse("http://a.test/").Resolve("/" + repeat("@:", 8000))).To(HaveField("Host()", "a.test"))
		Expect(Parse("http://a.test/a" + path)).Error().To(MatchError(errSegments))
		Expect(mustParse("http://a.test" + path).Resolve("b/c")).Error().To(MatchError(errSegments))
	})
})

var _ = It("splits a URL into its parts", func() {
	u := mustParse("http://[2001:db8::1]:8080/a?b")
	Expect([]string{u.Origin(), u.Host(), u.Target(), u.RobotsTxt().String()}).To(Equal([]string{
		"http://[2001:db8::1]:8080", "2001:db8::1", "/a?b", "http://[2001:db8::1]:8080/robots.txt",
	}))
	Expect(u.RobotsTxt().IsRobotsTxt()).To(BeTrue())
	Expect(mustParse("http://a.test/robots.txt?").IsRobotsTxt()).To(BeFalse())
})

// checkProperties holds for any input: the shortcut agrees with the parser, a
// URL reads back as itself, and net/http sends what was checked.
func checkProperties(g Gomega, raw string) {
	u, err := parse("", raw)
	if isNormal(raw) {
		g.Expect(u).To(Equal(split(raw)), "%q", raw)
	}
	if err != nil {
		return
	}
	g.Expect(Parse(u.String())).To(Equal(u), "%q", raw)
	sent := u.Std()
	g.Expect(sent.Scheme+"://"+sent.Host+sent.RequestURI()).To(Equal(u.String()), "%q", raw)
	g.Expect(sent.Hostname()).To(Equal(u.Host()), "%q", raw)
}

var _ = It("sends the URL that it checked, for seeded random URLs", func() {
	hosts := []string{"a.test", "a.test.", "A.test", "1.2.3.4", "1.2.3", "01.2.3.4", "a.0x1", "a.1", "-a-.b", "xn--a.test", "[::1]", "a"}
	ports := []string{"", "", ":", ":80", ":443", ":080", ":8080", ":0", ":+1", ":70000"}
	pieces := strings.Split(`/ / / a B . .. %2e %2F % %z ? # \ | ^ ' " [ ] { ~ * $ @ : ; ż`+" \x7f \t \xff `", " ")
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	shortcuts := 0
	for range 10_000 {
		parts := []string{pick("http://", "https://"), pick(hosts...), pick(ports...), "/"}
		for range random.IntN(6) {
			parts = append(parts, pick(pieces...))
		}
		raw := strings.Join(parts, "")
		if isNormal(raw) {
			shortcuts++
		}
		checkProperties(Default, raw)
	}
	Expect(shortcuts).To(BeNumerically(">", 200))
})

func FuzzParse(f *testing.F) {
	f.Add("https://a.test:8443/a/b?c=d")
	f.Add("http://1.2.3.4/%2e./|%#x")
	f.Fuzz(func(t *testing.T, raw string) { checkProperties(NewWithT(t), raw) })
}

var _ = DescribeTable("a host's site",
	func(host, site string) { Expect(Site(host)).To(Equal(site)) },
	Entry(nil, "a.b.example.co.uk", "example.co.uk"),
	Entry(nil, "www.example.com.", "example.com"),
	Entry(nil, "ann.github.io", "ann.github.io"),
	Entry(nil, "localhost", "localhost"),
	Entry(nil, "192.0.2.1", "192.0.2.1"),
	Entry(nil, "2001:db8::1", "2001:db8::1"),
)
