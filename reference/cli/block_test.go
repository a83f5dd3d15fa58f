package cli

import (
	"regexp"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/reference/internal/testing/dnstest"
)

// endWith matches a command that exits with code, and says text on either stream.
func endWith(code int, text string) OmegaMatcher {
	return And(HaveField("Code", code),
		WithTransform(func(e ending) string { return e.Stdout + e.Stderr }, ContainSubstring(text)))
}

var _ = Describe("block", func() {
	block := func(args ...string) ending {
		GinkgoHelper()
		return nodionbot(append([]string{"block"}, args...)...)
	}
	listed := func() []string {
		return regexp.MustCompile(`(?m)^\S+`).FindAllString(block("list").Stdout, -1)
	}
	save := func(text string) string { return saveAs("list.txt", text) }

	It("adds, lists and removes domains", func() {
		Expect(block("add", "Bücher.test.", "https://www.a.test/x")).To(endWith(exitOK, "does not cover a.test itself"))
		Expect(listed()).To(Equal([]string{"www.a.test", "xn--bcher-kva.test"}))
		Expect(block("remove", "x.www.a.test")).To(endWith(exitNo, "stays blocked, as part of www.a.test"))
		Expect(block("remove", "BÜCHER.test")).To(endWith(exitOK, "Removed xn--bcher-kva.test"))
		Expect(listed()).To(Equal([]string{"www.a.test"}))
	})

	It("adds none of several domains when one is a public suffix", func() {
		Expect(block("add", "a.test", "co.uk")).To(endWith(exitError, "co.uk is a public suffix"))
		Expect(block("token", "github.io")).To(endWith(exitError, "public suffix"))
		Expect(listed()).To(BeEmpty())
	})

	It("fails on a mistyped subcommand", func() {
		Expect(block("ad", "a.test")).To(endWith(exitError, `unknown command "ad"`))
	})

	It("keeps a block's proof and note when it is added or imported again", func() {
		Expect(block("add", "a.test", "--email", "Ann <ann@A.test>", "--note", "first").Code).To(Equal(exitOK))
		before := block("list", "--json").Stdout
		Expect(before).To(ContainSubstring(`"proof":"email","evidence":"ann@A.test","note":"first"`))
		Expect(block("add", "a.test")).To(endWith(exitOK, "blocked already"))
		Expect(block("import", save("a.test"), "--note", "second")).To(endWith(exitOK, "0 new, 1 blocked already"))
		Expect(block("list", "--json").Stdout).To(Equal(before))
	})

	It("keeps every note and proof that a domain is added with, once", func() {
		for _, args := range [][]string{
			{"--note", "ticket 12"}, {"--note", "ticket 1", "--email", "ann@a.test"}, {"--email", "bo@a.test"}, {"--note", "ticket 12", "--email", "bo@a.test"},
		} {
			Expect(block(append([]string{"add", "a.test"}, args...)...).Code).To(Equal(exitOK))
		}
		Expect(block("list").Stdout).To(HaveSuffix("; proof by email: ann@a.test; ticket 12; ticket 1; proof by email: bo@a.test\n"))
	})

	DescribeTable("takes a sender as proof for shop.a.co.uk",
		func(sender string, code int) {
			Expect(block("add", "shop.a.co.uk", "--email", sender).Code).To(Equal(code))
			Expect(slices.Contains(listed(), "shop.a.co.uk")).To(Equal(code == exitOK))
		},
		Entry("at the domain", "ann@shop.a.co.uk", exitOK),
		Entry("at its parent", "ann@a.co.uk", exitOK),
		Entry("not at a subdomain", "ann@users.shop.a.co.uk", exitNo),
		Entry("not at the public suffix", "ann@co.uk", exitNo),
		Entry("not at a look-alike", "ann@myshop.a.co.uk", exitNo),
		Entry("not by its display name", `"ann@a.co.uk" <ann@b.test>`, exitNo),
		Entry("not by its local part", `"ann@a.co.uk"@b.test`, exitNo),
		Entry("not when it is empty", "", exitError),
	)

	It("imports all of a list or nothing", func() {
		Expect(block("import", save("a.test\r\n\r\nb c.test\r\n"))).To(endWith(exitError, "list.txt:3: "))
		good := save("\ufeffDomain;Note\r\nB.test;x\r\n*.a.test;y\r\n")
		Expect(block("import", good, "--dry-run").Stdout).To(Equal("a.test\nb.test\n"))
		Expect(listed()).To(BeEmpty())
		Expect(block("import", good)).To(endWith(exitOK, "2 new"))
		Expect(listed()).To(Equal([]string{"a.test", "b.test"}))
	})

	It("imports its own list, whatever the notes hold", func() {
		Expect(block("add", "a.test", "192.0.2.1", "--note", "x, \"y\nb.test\x1b[2J").Code).To(Equal(exitOK))
		list := block("list").Stdout
		Expect(list).NotTo(ContainSubstring("\x1b"))
		Expect(block("import", save(list), "--dry-run").Stdout).To(Equal("192.0.2.1\na.test\n"))
	})

	Describe("proof by DNS", func() {
		var (
			dns    *dnstest.Server
			record string
		)
		issue := func(domain string) string {
			return regexp.MustCompile(`_nodionbot\..*`).FindString(block("token", domain).Stdout)
		}
		verify := func(domain string) ending { return block("verify", domain, "--resolver", dns.Addr) }
		BeforeEach(func() { dns, record = dnstest.Start(GinkgoTB()), issue("A.test") })

		It("blocks once the printed record is published, and takes a token only once", func() {
			Expect(verify("a.test")).To(endWith(exitNo, "has no TXT record"))
			Expect(listed()).To(BeEmpty())
			Expect(issue("a.test")).To(Equal(record))

			dns.Add(`_nodionbot.a.test. TXT "other"`, strings.Replace(record, "=", `=" "`, 1))
			Expect(verify("a.test")).To(endWith(exitOK, "Blocked a.test"))
			Expect(block("list").Stdout).To(ContainSubstring("proof by dns: _nodionbot.a.test"))
			Expect(verify("a.test")).To(endWith(exitError, "has no token"))
		})

		It("takes no other domain's token", func() {
			Expect(issue("b.test")).NotTo(BeEmpty())
			dns.Add(strings.Replace(record, "a.test", "b.test", 1))
			Expect(verify("b.test")).To(endWith(exitNo, "but none is"))
			Expect(listed()).To(BeEmpty())
		})

		It("gives no verdict when DNS fails", func() {
			dns.Fail("_nodionbot.a.test")
			Expect(verify("a.test")).To(endWith(exitError, "looking up the TXT record"))
			Expect(listed()).To(BeEmpty())
		})
	})
})
