package blocklist_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/reference/internal/state/blocklist"
	"github.com/nodionbot/conformance/reference/internal/state/store"
)

func TestBlocklist(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "blocklist")
}

var ctx = context.Background()

var _ = DescribeTable("ParseBlockable reads a name as browsers do",
	func(text, want string) { Expect(blocklist.ParseBlockable(text)).To(Equal(want)) },
	Entry(nil, " Example.COM. ", "example.com"),
	Entry(nil, "x.test", "x.test"),
	Entry(nil, "BÜCHER.example", "xn--bcher-kva.example"),
	Entry(nil, "XN--BCHER-KVA.example", "xn--bcher-kva.example"),
	Entry(nil, "faß.de", "xn--fa-hia.de"),
	Entry(nil, "βόλος.com", "xn--nxasmm1c.com"),
	Entry(nil, "ｅxample。com。", "example.com"),
	Entry(nil, "r3---a_b.example.com", "r3---a_b.example.com"),
	Entry(nil, "*.example.com", "example.com"),
	Entry(nil, ".example.com", "example.com"),
	Entry(nil, "HTTPS://*.Example.com:8443/a?b#c", "example.com"),
	Entry(nil, "example.com:8080", "example.com"),
	Entry(nil, "faß.de/path", "xn--fa-hia.de"),
	Entry(nil, "ann.github.io", "ann.github.io"),
	Entry(nil, "http://192.0.2.1/", "192.0.2.1"),
	Entry(nil, "[2001:DB8:0::1]", "2001:db8::1"),
	Entry(nil, "2001:db8::001.", "2001:db8::1"),
	Entry(nil, "２001:db8:0::1", "2001:db8::1"),
)

var _ = DescribeTable("ParseBlockable refuses",
	func(text, cause string) {
		Expect(blocklist.ParseBlockable(text)).Error().To(MatchError(ContainSubstring(cause)))
	},
	Entry(nil, "com", "public suffix"),
	Entry(nil, "*.CO.UK.", "public suffix"),
	Entry(nil, "https://github.io/", "public suffix"),
	Entry(nil, "公司.cn", "public suffix"),
	Entry(nil, "example", "not a whole domain name"),
	Entry(nil, "", "not a domain name"),
	Entry(nil, "a..test", "not a domain name"),
	Entry(nil, "a b.test", "not a domain name"),
	Entry(nil, "a*.test", "not a domain name"),
	Entry(nil, "ann@a.test", "not a domain name"),
	Entry(nil, "12/25/2026", "not a domain name"),
	Entry(nil, "25.12.2026", "not a domain name"),
	Entry(nil, strings.Repeat("a", 64)+".test", "not a domain name"),
	Entry("a name that would be slow to map", strings.Repeat("ż.", 400)+"test", "too long"),
	Entry(nil, "192.0.2.0/24", "address range"),
	Entry(nil, "https://ann:pw@a.test/", "user name or password"),
)

type listed []string

func (l listed) FindBlocks(_ context.Context, domains []string) (blocks []store.Block, _ error) {
	for _, domain := range domains {
		if slices.Contains(l, domain) {
			blocks = append(blocks, store.Block{Domain: domain})
		}
	}
	return blocks, nil
}

type brokenStore struct{}

func (brokenStore) FindBlocks(context.Context, []string) ([]store.Block, error) {
	return nil, errors.New("no disk")
}

var _ = Describe("a List", func() {
	DescribeTable("names the domain that covers a host",
		func(host, want string) {
			list, err := blocklist.New(listed{"shop.a.test", "192.0.2.1"}, "Straße.test.")
			Expect(err).NotTo(HaveOccurred())
			for range 2 {
				domain, blocked, err := list.Blocked(ctx, host)
				Expect(err).NotTo(HaveOccurred())
				Expect(domain).To(Equal(want))
				Expect(blocked).To(Equal(want != ""))
			}
		},
		Entry(nil, "SHOP.a.test.", "shop.a.test"),
		Entry(nil, "x.y.shop.a.test", "shop.a.test"),
		Entry(nil, "a$b.xn--.shop.a.test", "shop.a.test"),
		Entry(nil, "xn--0.shop.a.test", "shop.a.test"),
		Entry(nil, "a.test", ""),
		Entry(nil, "myshop.a.test", ""),
		Entry(nil, "shop.a.test.example", ""),
		Entry(nil, "www.xn--strae-oqa.test", "xn--strae-oqa.test"),
		Entry(nil, "strasse.test", ""),
		Entry(nil, "::ffff:c000:201", "192.0.2.1"),
	)

	It("gives no answer that it cannot check", func() {
		list, err := blocklist.New(brokenStore{})
		Expect(err).NotTo(HaveOccurred())
		Expect(list.Blocked(ctx, "a.test")).Error().To(MatchError(store.ErrUnavailable))
	})

	It("refuses a fixed domain that is none", func() {
		Expect(blocklist.New(listed{}, "https://a.test/")).Error().To(MatchError(ContainSubstring("not a domain name")))
	})
})
