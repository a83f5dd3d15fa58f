package robots_test

import (
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
)

func mayTrain(rules, target string) bool {
	return robots.Parse([]byte("User-agent: a\n"+rules)).For("a").Usage("train-ai", target).Allowed
}

var _ = DescribeTable("Content-Usage on /a/b",
	func(rules string, allowed bool) { Expect(mayTrain(rules, "/a/b")).To(Equal(allowed)) },
	Entry("forbids with n", "content-usage :\ttrain-ai=n # no", false),
	Entry("takes the longest path", "Content-Usage: /a/ train-ai=y\nContent-Usage: train-ai=n", true),
	Entry("takes it even if it is silent", "Content-Usage: /a/\tsearch=y\nContent-Usage: /a train-ai=n", true),
	Entry("lets n win among equal paths", "Content-Usage: /a train-ai=y\nContent-Usage: /a train-ai=n\nContent-Usage: /a search=y", false),
	Entry("knows wildcards", "Content-Usage: /*b$ train-ai=n", false),
	Entry("skips another path", "Content-Usage: /b train-ai=n", true),
	Entry("ignores parameters and unknown keys", "Content-Usage: x=1, train-ai=n;why=\"no\"", false),
	Entry("takes a key's last value", "Content-Usage: train-ai=n, train-ai", true),
	Entry("takes only a token", `Content-Usage: train-ai="n"`, true),
	Entry("takes no list", `Content-Usage: train-ai=(n)`, true),
	Entry("reads nothing of a malformed dictionary", "Content-Usage: train-ai=n, Search=n", true),
	Entry("ends its group, as any rule does", "Content-Usage: train-ai=y\nUser-agent: b\nContent-Usage: train-ai=n", true),
	Entry("binds stacked agents", "User-agent: b\nContent-Usage: train-ai=n", false),
)

var _ = It("keeps the categories of Content-Usage apart", func() {
	g := group(all + "Content-Usage: ai-use=n, train-ai=y")
	Expect(g.Usage("ai-use", "/").Allowed).To(BeFalse())
	Expect(g.Usage("train-ai", "/").Allowed).To(BeTrue())
})

// FuzzContentUsage reads any bytes as rules and as a header, which must agree on a statement.
func FuzzContentUsage(f *testing.F) {
	f.Add("train-ai=n;a=:AA==:, search=(1 @2 %\"x\")", "/")
	f.Add("/a* train-ai=n\nUser-agent: b", "/a")
	f.Fuzz(func(t *testing.T, statement, target string) {
		byRule, byHeader := !mayTrain("Content-Usage: "+statement, target), robots.UsageForbids("train-ai", statement)
		if byHeader && !strings.Contains(statement, "train-ai=n") {
			t.Fatalf("%q forbids training", statement)
		}
		if byHeader && !byRule && !strings.Contains(statement, "#") && len(statement) < 10_000 {
			t.Fatalf("%q forbids as a header, and not as a rule", statement)
		}
	})
}
