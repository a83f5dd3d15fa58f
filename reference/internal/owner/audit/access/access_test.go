package access_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/reference/internal/owner/audit/access"
	"github.com/nodionbot/conformance/reference/internal/owner/audit/mend"
	"github.com/nodionbot/conformance/reference/internal/owner/crawler"
)

func TestAccess(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "access")
}

var bot = crawler.Crawler{Token: "A"}

func read(rules ...string) mend.Readings {
	return mend.Read("User-agent: *\n" + strings.Join(rules, "\n"))
}

var _ = Describe("a comparison", func() {
	It("finds a path that opens only where two rules meet", func() {
		Expect(access.Compare(read("Disallow: /*.pdf$"), read("Disallow: /*.pdf$", "Allow: /archive/"), []crawler.Crawler{bot})).To(
			Equal([]access.Change{{Crawler: bot, Opened: []string{"/archive/*.pdf"}}}))
	})

	It("finds a path that a signal opens only under an Allow", func() {
		const signals, list = "Content-Signal: ai-input=no", "Disallow: /\nAllow: /*.pdf$"
		Expect(access.Compare(read(list, signals), read(list, signals, "Content-Signal: /a/ ai-input=yes"), []crawler.Crawler{crawler.NodionBot})).To(
			ConsistOf(HaveField("Opened", ConsistOf("/a/*.pdf"))))
	})

	It("takes an overlap for opened where another rule covers only a part of it", func() {
		const rules = "Disallow: /b*\nAllow: /b*b$" // the new rule opens "/b" alone
		Expect(access.Compare(read(rules), read(rules, "Allow: /*b$"), []crawler.Crawler{bot})).To(ConsistOf(HaveField("Opened", Not(BeEmpty()))))
	})

	It("finds a change wherever trying every short path finds one", func() {
		paths := []string{"/"}
		for i := 0; len(paths[i]) < 5; i++ {
			paths = append(paths, paths[i]+"a", paths[i]+"b", paths[i]+"c")
		}
		for seed := range 1000 {
			r := rand.New(rand.NewPCG(uint64(seed), 24))
			rule := func() string {
				path := make([]byte, r.IntN(4))
				for i := range path {
					path[i] = "aabb*"[r.IntN(5)]
				}
				return []string{"Allow: /", "Disallow: /"}[r.IntN(2)] + string(path) + []string{"", "", "$"}[r.IntN(3)]
			}
			rules := []string{rule(), rule(), rule(), rule(), rule()}
			before, after := read(rules[:4]...), read(rules[1:]...)
			changes, err := access.Compare(before, after, []crawler.Crawler{bot})
			Expect(err).NotTo(HaveOccurred())
			i := slices.IndexFunc(paths, func(p string) bool { return !bot.Check(before.Strict, p).Allowed && bot.Check(after.Strict, p).Allowed })
			if i >= 0 && (len(changes) == 0 || len(changes[0].Opened) == 0) {
				Fail(fmt.Sprintf("seed %d: %s opens unseen when the last of %q replaces the first", seed, paths[i], rules))
			}
		}
	})

	It("gives up on too many pairs of rules", func() {
		var disallows, allows []string
		for i := range 600 {
			disallows, allows = append(disallows, fmt.Sprint("Disallow: /x*aaaa", i)), append(allows, fmt.Sprint("Allow: /y*", i))
		}
		Expect(access.Compare(read(disallows...), read(slices.Concat(disallows, allows)...), []crawler.Crawler{bot})).Error().To(MatchError(access.ErrTooMany))
	})
})
