package runner_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/runner"
	"github.com/nodionbot/conformance/spec/protocol"
)

var _ = DescribeTable("an adapter whose requests never arrive", func(ctx context.Context, behave behaviour, matcher types.GomegaMatcher) {
	_, err := tryAll(ctx, start(newToy(behave), "nodionbot", runner.Options{}), []*scenario.Case{parse(expecting("delivered"))})
	Expect(err).To(matcher)
},
	Entry("has no verdict if it failed", answering(protocol.Result{Outcome: protocol.Failed}), MatchError(ContainSubstring(`"proxy"`))),
	Entry("has no verdict if it missed robots.txt", answering(protocol.Result{Outcome: protocol.Refused, Reason: protocol.RobotsUnreachable}), HaveOccurred()),
	Entry("has a verdict if it only refuses", answering(protocol.Result{Outcome: protocol.Refused}), Succeed()),
	Entry("is not one that fails after a request", func(i *toyInstance, url string) protocol.Result {
		i.get(url)
		return protocol.Result{Outcome: protocol.Failed}
	}, Succeed()),
)
