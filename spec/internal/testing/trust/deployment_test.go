package trust

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/protocol"
)

var _ = Describe("A service", func() {
	p := profile("nodionbot")
	only := func(id string) []*scenario.Case {
		return keep(casesOf(p), func(c *scenario.Case) bool { return c.ID == id })
	}

	It("whose replicas cannot be told apart is asked until each has answered", func(ctx SpecContext) {
		cases := only("new-block-counts-everywhere-http")
		expectPass(ctx, &adapter{lacks: protocol.CapReplicas, balanced: true}, p, cases)
		oneIsTold := &adapter{lacks: protocol.CapReplicas, balanced: true, changes: []change{tellsOneReplica}}
		Expect(brokenRules(failures(ctx, oneIsTold, p, cases))).To(ConsistOf("block.domain"))
	})

	It("has the time that it asks for until a block counts, and no more", func(ctx SpecContext) {
		cases := only("new-block-counts-everywhere-http")
		expectPass(ctx, &adapter{blockWithinMS: 4500, changes: []change{blocksAfter(5 * time.Second)}}, p, cases)
		late := &adapter{blockWithinMS: 4000, changes: []change{blocksAfter(5 * time.Second)}}
		Expect(brokenRules(failures(ctx, late, p, cases))).To(ConsistOf("block.domain"))
	})
})
