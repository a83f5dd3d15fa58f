package audit_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
	"github.com/nodionbot/conformance/reference/internal/owner/audit"
	"github.com/nodionbot/conformance/reference/internal/owner/audit/want"
	"github.com/nodionbot/conformance/reference/internal/owner/crawler"
	"github.com/nodionbot/conformance/reference/internal/testing/testenv"
)

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

// randomCase returns a file, its one kind of line end, and a policy.
func randomCase(seed int) (text, eol string, policy want.Policy) {
	r := rand.New(rand.NewPCG(uint64(seed), 6))
	var lines []string
	for range r.IntN(5) {
		for range 1 + r.IntN(2)*r.IntN(3) {
			lines = append(lines, "User-agent: "+pick(r, "*", "*", "*", "Other", "NodionBot", "gptbot/1.0", "CCBot", "Googlebot", "Applebot", "PerplexityBot", "msnbot"))
			if r.IntN(6) == 0 {
				lines = append(lines, pick(r, "Crawl-delay: 2", "Content-Signal: ai-input=no"))
			}
		}
		for range r.IntN(5) {
			lines = append(lines, pick(r,
				pick(r, "Disallow: ", "Disallow: ", "Allow: ")+pick(r, "", "/", "/", "/*", "/$", "/admin/", "/admin/open", "/blog", "/*.pdf$", "/caf\xe9"),
				pick(r, "Disallow: /", "Disallow: /admin/", "", "Sitemap: https://a.test/s.xml", "Content-Signal: "+pick(r, "", "/ ", "/blog ")+"ai-train=no, ai-input="+pick(r, "yes", "no")),
			))
		}
	}
	for i := range lines {
		if r.IntN(5) == 0 {
			lines[i] += fmt.Sprintf(" # note %d", i)
		}
	}
	eol = pick(r, "\n", "\r\n", "\r")
	if len(lines) < 2 {
		eol = "\n"
	}
	policy = want.Policy{}
	for _, purpose := range []crawler.Purpose{crawler.Search, crawler.Training, crawler.User} {
		policy[purpose] = pick(r, robots.Yes, robots.Yes, robots.No, robots.Unstated)
	}
	return pick(r, "", "\uFEFF") + strings.Join(lines, eol) + pick(r, "", eol), eol, policy
}

var (
	// onlyWishes keeps the one mend that these files can need out of a diff.
	onlyWishes  = []string{"not-inherited"}
	samplePaths = []string{"/", "/page", "/admin/", "/admin/open", "/admin/a.pdf", "/blog/a", "/blog/a.pdf", "/a.pdf", "/caf%E9"}
	keptText    = regexp.MustCompile(`# note \d+|Sitemap`)
)

// violation says what a rewrite did to c that it must not, or "".
func violation(c crawler.Crawler, wanted robots.Preference, before, after *robots.File) string {
	was, _ := c.Group(before)
	is, _ := c.Group(after)
	for _, path := range samplePaths {
		open, wasOpen := c.Check(after, path).Allowed, c.Check(before, path).Allowed
		rule := before.Named("*").Check(path)
		private := !rule.Allowed && (len(rule.Line.Text) > len("Disallow: /*") || want.IsAllowList(before.Named("*")) && path != "/")
		switch {
		case wanted == robots.Unstated && (open != wasOpen || is.CrawlDelay() != was.CrawlDelay() || is.AIInput(path).Allowed != was.AIInput(path).Allowed):
			return "changed " + path
		case wanted == robots.No && open:
			return "left open " + path
		case wanted == robots.Yes && private && open && !was.Check(path).Allowed:
			return "opened the private " + path
		case wanted == robots.Yes && path == "/" && !open && !want.IsAllowList(before.Named("*")):
			return "left closed /"
		}
	}
	return ""
}

var _ = Describe("what the owner wants, for random files", func() {
	It("is all that changes, and nothing is left to find", func() {
		for seed := range 400 {
			text, eol, policy := randomCase(seed)
			result, err := policy.Rewrite(text, crawler.BuiltIn())
			Expect(err).NotTo(HaveOccurred())
			story := func() string { return fmt.Sprintf("seed %d, %v:\n%q\nbecame\n%q", seed, policy, text, result) }

			before, after := robots.Parse([]byte(text)), robots.Parse([]byte(result))
			for _, c := range crawler.BuiltIn().With(crawler.Crawler{Token: "Other"}, crawler.Crawler{Token: "Unnamed"}) {
				if v := violation(c, policy[c.Purpose], before, after); v != "" {
					Fail(c.Token + ": " + v + "; " + story())
				}
			}
			Expect(keptText.FindAllString(result, -1)).To(Equal(keptText.FindAllString(text, -1)), story)
			Expect(strings.ContainsAny(strings.ReplaceAll(result, eol, ""), "\r\n")).To(BeFalse(), story)
			Expect(strings.LastIndex(result, "\uFEFF")).To(Equal(strings.LastIndex(text, "\uFEFF")), story)

			again := auditFile(result, audit.Options{Want: policy, Strict: true, Ignore: onlyWishes})
			Expect(again.Diff).To(BeEmpty(), story)
			// A list of paths that leaves out the home page is all that a diff may leave to the owner.
			shutOut := slices.ContainsFunc(again.Crawlers, func(v audit.Verdict) bool { return policy[v.Purpose] == robots.Yes && !v.Allowed })
			Expect(strings.Contains(found(again), "want-unmet")).To(Equal(shutOut), story)
			if policy[crawler.Search] != robots.Unstated && policy[crawler.Training] != robots.Unstated && policy[crawler.User] != robots.Unstated {
				Expect(again.Passed && len(again.Ignored) == 0).To(Equal(!shutOut), story)
			}
		}
	})

	It("is a diff that patch applies", func() {
		patch := testenv.Program(GinkgoTB(), "patch")
		dir := GinkgoT().TempDir()
		for seed := range 100 {
			text, _, policy := randomCase(seed)
			name := []string{"robots.txt", "my robots.txt"}[seed%2]
			report, err := audit.File(GinkgoT().Context(), name, strings.NewReader(text), "/", audit.Options{Want: policy, Ignore: onlyWishes})
			Expect(err).NotTo(HaveOccurred())
			Expect(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)).To(Succeed())
			cmd := exec.Command(patch, "--batch", "--fuzz=0", "-p1")
			cmd.Dir, cmd.Stdin = dir, strings.NewReader(report.Diff)
			output, err := cmd.CombinedOutput()
			Expect(err).NotTo(HaveOccurred(), "seed %d: %s", seed, output)
			result, _ := policy.Rewrite(text, crawler.BuiltIn())
			Expect(cmp.Or(report.Changed, text)).To(Equal(result))
			Expect(os.ReadFile(filepath.Join(dir, name))).To(BeEquivalentTo(result), "seed %d", seed)
		}
	})
})
