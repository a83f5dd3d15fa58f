package specdoc_test

import (
	"flag"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	udiff "github.com/aymanbagabas/go-udiff"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/internal/show/ownerpage"
	"github.com/nodionbot/conformance/spec/internal/show/specdoc"
)

var update = flag.Bool("update", false, "write SPEC.md and docs/nodionbot.md")

func TestSpecdoc(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "specdoc")
}

var _ = Describe("SPEC.md", Ordered, ContinueOnFailure, func() {
	var document string

	BeforeAll(func() {
		mutantCounts, err := os.ReadFile("mutants.json")
		Expect(err).NotTo(HaveOccurred())
		document, err = specdoc.Document(mutantCounts)
		Expect(err).NotTo(HaveOccurred())
	})

	It("is not stale, and nor is NodionBot's page", func() {
		suite, err := scenario.Query{}.Select()
		Expect(err).NotTo(HaveOccurred())
		var page strings.Builder
		Expect(ownerpage.New(suite).Markdown(&page)).To(Succeed())
		for file, generated := range map[string]string{"../../../../SPEC.md": document, "../../../../docs/nodionbot.md": page.String()} {
			if *update {
				Expect(os.WriteFile(file, []byte(generated), 0o644)).To(Succeed())
			}
			saved, err := os.ReadFile(file)
			Expect(err).NotTo(HaveOccurred())
			Expect(udiff.Unified(file, "generated", string(saved), generated)).To(BeEmpty(), "run `make spec`")
		}
	})

	It("sets out each rule once, with an example or the reason for having none", func() {
		for _, r := range rule.All() {
			parts := strings.Split(document, "\n#### "+r.ID+"\n")
			Expect(parts).To(HaveLen(2), r.ID)
			entry, _, _ := strings.Cut(parts[1], "\n#")
			if r.Graded() {
				Expect(entry).To(And(ContainSubstring("**"+string(r.Level)+".**"), ContainSubstring("**Example**")), r.ID)
			} else {
				Expect(entry).To(ContainSubstring(r.Untested), r.ID)
			}
		}
	})

	It("links only to headings that it has", func() {
		var anchors []string
		for _, heading := range regexp.MustCompile(`(?m)^#+ (.+)$`).FindAllStringSubmatch(document, -1) {
			anchors = append(anchors, strings.NewReplacer(".", "", " ", "-").Replace(strings.ToLower(heading[1])))
		}
		links := regexp.MustCompile(`\]\(#([^)]+)\)`).FindAllStringSubmatch(document, -1)
		Expect(links).NotTo(BeEmpty())
		Expect(slices.DeleteFunc(links, func(link []string) bool { return slices.Contains(anchors, link[1]) })).To(BeEmpty())
	})

	It("links each section of an RFC that it cites", func() {
		Expect(document).To(ContainSubstring("Source: [RFC 9309, section 2.2.1](https://www.rfc-editor.org/rfc/rfc9309.html#section-2.2.1) and " +
			"[section 2.2.4](https://www.rfc-editor.org/rfc/rfc9309.html#section-2.2.4)."))
	})

	It("sets the profiles side by side", func() {
		Expect(document).To(ContainSubstring("| [cache.expires](#cacheexpires) | MUST | SHOULD | SHOULD | SHOULD | SHOULD | SHOULD |  | SHOULD |  |\n"))
		Expect(document).To(ContainSubstring("| [google.ftp](#googleftp) |  |  | SHOULD |  |  |  | SHOULD | SHOULD |  |\n"))
	})

	It("shows the counts of mutants that it is given", func() {
		Expect(document).To(MatchRegexp(`#### match.tie\n\n.*\n\n.*with [1-9]\d* mutants caught`))
		Expect(specdoc.Document([]byte(`[]`))).Error().To(MatchError(ContainSubstring("counts of mutants")))
	})
})
