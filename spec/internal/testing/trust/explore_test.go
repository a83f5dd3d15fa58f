package trust

import (
	"strings"
	"testing/fstest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/explore"
	"github.com/nodionbot/conformance/spec/protocol"
)

// A search that finds only a broken SHOULD plays all its timelines, so a short one comes first.
const few, plenty = 10, 200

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
				var found *explore.Finding
				for _, count := range []int{few, few * 6, plenty} {
					var err error
					found, err = explore.Search{Runner: runnerFor(changed(m.change), p, 2), Seed: seed, Timelines: count}.Run(ctx)
					if Expect(err).NotTo(HaveOccurred()); found != nil && (m.broad || found.Case.Outcome().Level == m.level(p)) {
						break
					}
				}
				Expect(found).NotTo(BeNil(), "seed %d", seed)
				GinkgoWriter.Printf("timeline %d\n%s", found.Timeline, found.YAML)
				if !m.broad {
					Expect(found.Case.Outcome().Level).To(Equal(m.level(p)))
				}

				cases, err := scenario.LoadFor(p, scenario.Folder{FS: fstest.MapFS{"found.yaml": {Data: []byte(found.YAML)}}})
				Expect(err).NotTo(HaveOccurred())
				Expect(len(cases[0].Steps)).To(BeNumerically("<=", 12))
				Expect(failures(ctx, changed(m.change), p, cases)).To(HaveLen(1))
				for _, build := range correct {
					expectPass(ctx, build(), p, cases)
				}
			}
		})
	}

	It("finds a bug in a target without a clock", func(ctx SpecContext) {
		careless := &adapter{lacks: protocol.CapClock, changes: []change{func(f *fetcher) { f.gates = f.gates[:2] }}}
		found, err := explore.Search{Runner: runnerFor(careless, p, 2), Seed: 1, Timelines: plenty}.Run(ctx)
		Expect(err).NotTo(HaveOccurred())
		Expect(found.Case.Broken()).To(ConsistOf(HavePrefix("signal.")))
	})

	for name, build := range correct {
		It("finds nothing in "+name, func(ctx SpecContext) {
			for _, seed := range seeds() {
				Expect(explore.Search{Runner: runnerFor(build(), p, 4), Seed: seed, Timelines: few}.Run(ctx)).To(BeNil())
			}
		})
	}
})
