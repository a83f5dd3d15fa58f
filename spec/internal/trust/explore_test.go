package trust

import (
	"strings"
	"testing/fstest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/spec/internal/explore"
	"github.com/nodionbot/conformance/spec/internal/scenario"
	"github.com/nodionbot/conformance/spec/protocol"
)

const timelines = 200

func seeds() []uint64 {
	if *thorough {
		return []uint64{1, 2, 3, 4, 5}
	}
	return []uint64{1}
}

var _ = Describe("Explore", Label("explore"), func() {
	p := profile("nodionbot")
	correct := map[string]func() *adapter{
		"the plain fetcher":    func() *adapter { return changed() },
		"all variants at once": func() *adapter { return changed(allVariants) },
		"one global cache":     func() *adapter { return &adapter{global: true} },
	}

	for _, m := range mutantsOf(p) {
		if m.unexplorable || !strings.HasPrefix(m.rule, "cache.") && !strings.HasPrefix(m.rule, "outage.") {
			continue
		}
		It("finds "+m.String(), func(ctx SpecContext) {
			for _, seed := range seeds() {
				finding, err := explore.Search(ctx, strictRunner(changed(m.change), p, 1), seed, timelines)
				Expect(err).NotTo(HaveOccurred())
				Expect(finding).NotTo(BeNil(), "seed %d", seed)
				GinkgoWriter.Printf("timeline %d\n%s", finding.Timeline, finding.YAML)
				if !m.broad {
					Expect(finding.Result.Level).To(Equal(m.level(p)))
				}

				cases, err := scenario.Load(p.Token, scenario.Folder{FS: fstest.MapFS{"found.yaml": {Data: []byte(finding.YAML)}}})
				Expect(err).NotTo(HaveOccurred())
				Expect(len(cases[0].Steps)).To(BeNumerically("<=", 12))
				Expect(failures(ctx, changed(m.change), p, cases)).To(HaveLen(1))
				for _, build := range correct {
					expectPass(ctx, build(), p, cases)
				}
			}
		})
	}

	findsNothing := func(name string, build func() *adapter) {
		It("finds nothing in "+name, func(ctx SpecContext) {
			finding, err := explore.Search(ctx, strictRunner(build(), p, 1), 1, timelines)
			Expect(err).NotTo(HaveOccurred())
			if finding != nil {
				Fail("a false alarm:\n" + finding.YAML)
			}
		})
	}
	for name, build := range correct {
		findsNothing(name, build)
	}
	for _, v := range keep(variants, func(v *variant) bool { return oneOf("outage", v.scope...) && v.apart }) {
		findsNothing("a fetcher that "+v.name, func() *adapter { return changed(v.change) })
	}

	It("has no verdict on a target without a clock", func(ctx SpecContext) {
		_, err := explore.Search(ctx, strictRunner(&adapter{lacks: protocol.CapClock}, p, 1), 1, timelines)
		Expect(err).To(MatchError(ContainSubstring("`clock`")))
	})
})
