package trust

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"encoding/pem"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/internal/testing/ownnet"
	ports "github.com/nodionbot/conformance/internal/testing/port"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/play"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/internal/runner"
	"github.com/nodionbot/conformance/spec/protocol"
)

// inOwnNetwork reports whether the spec runs in a network of its own. If not, it runs the spec again in one.
func inOwnNetwork(ctx context.Context) bool {
	GinkgoHelper()
	if ownnet.Inside() {
		Expect(ownnet.Start(ctx, GinkgoT().TempDir())).To(Succeed())
		return true
	}
	if err := ownnet.Check(ctx); err != nil && os.Getenv("CI") != "true" {
		Skip("no user namespace: " + err.Error())
	}
	args := []string{"-test.run=TestTrust", "-ginkgo.no-color", "-ginkgo.silence-skips", "-ginkgo.timeout=4h", "-ginkgo.focus=" + regexp.QuoteMeta(CurrentSpecReport().FullText())}
	flag.Visit(func(f *flag.Flag) {
		if !strings.Contains(f.Name, ".") {
			args = append(args, "-"+f.Name+"="+f.Value.String())
		}
	})
	again := ownnet.Command(ctx, args...)
	again.Stdout, again.Stderr = os.Stdout, os.Stderr
	Expect(again.Run()).To(Succeed())
	return false
}

// hosted puts a changed fetcher behind an API such as a vendor's: one call, with no clock, no batches and no
// blocklist. The runner reaches it by --domain, or else through the proxy. end stops both.
func hosted(ctx context.Context, change change, public bool, budget int) (r *runner.Runner, end func()) {
	GinkgoHelper()
	options := runner.Options{Options: play.Options{Profile: rule.Default(), Budget: budget}}
	config := protocol.InstanceConfig{Now: time.Now()}
	if public {
		wildcard := ownnet.NewWildcard(GinkgoTB(), ownnet.Domain)
		certificate, err := tls.X509KeyPair(wildcard.Certificate, wildcard.Key)
		Expect(err).NotTo(HaveOccurred())
		options.Public = &play.Public{Domain: ownnet.Domain, Certificate: &certificate, HTTP: ownnet.Address + ":80", HTTPS: ownnet.Address + ":443"}
		config.Proxy, config.CAPEM = "http://none", string(wildcard.CA)
	} else {
		var err error
		options.CA, err = fakeweb.NewCA()
		Expect(err).NotTo(HaveOccurred())
		_, options.Listen = ports.Free(GinkgoTB())
		config.Proxy, config.CAPEM = "http://"+options.Listen, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: options.CA.Certificate[0]}))
	}
	life, stop := context.WithCancel(ctx)
	a := changed(change)
	a.instances = map[string]instance{}
	id, err := a.open(life, config)
	Expect(err).NotTo(HaveOccurred())
	f := a.instances[id].fetcher
	if public {
		f.proxy = nil
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var call protocol.FetchRequest
		_ = json.NewDecoder(r.Body).Decode(&call) // the harness wrote it
		result := f.fetch(call.URL, call.MaxChars)
		if result.Outcome != protocol.Delivered {
			result.Status = 0
		}
		reply(w, http.StatusOK, result)
	}))
	r, err = runner.New(life, target.NewService(target.ServiceOptions{Timeout: 2 * time.Minute, Fetch: target.Endpoint{
		URL: server.URL, Body: map[string]any{"url": "{url}", "max_chars": "{max_chars}"},
		Text: "text", Status: "status", FinalURL: "url", Truncated: "truncated",
	}}), options)
	Expect(err).NotTo(HaveOccurred())
	end = sync.OnceFunc(func() { stop(); r.Close(); server.Close() })
	DeferCleanup(end)
	return r, end
}

// judgeHosted gives a strict run of the default profile's written cases that test some rules, or else of all and the model's.
func judgeHosted(ctx context.Context, change change, public bool, rules ...string) outcome.Run {
	GinkgoHelper()
	r, end := hosted(ctx, change, public, 0)
	defer end()
	cases := keep(wholeRun(r.Profile()), func(c *scenario.Case) bool { return c.Class == scenario.Written || c.Class == scenario.Model })
	if rules != nil {
		cases = casesAbout(r.Profile(), rules...)
	}
	run := r.Judge(ctx, termsOf(r.Profile(), cases...), func(outcome.Case) {})
	Expect(run.Obstacles.Err).NotTo(HaveOccurred())
	return run
}

// twentyMutants break twenty rules, each in a way that needs no clock, batch or blocklist to be seen.
func twentyMutants() []*mutant {
	GinkgoHelper()
	names := []string{
		"cache.concurrent: lets calls pass while a read is under way",
		"cache.once-a-day: forgets robots.txt when a page gives no answer or a 429",
		"demand.delivers: answers without asking the origin",
		"demand.no-crawl: inlines frames",
		"group.fallback: falls back on another bot's group",
		"group.named: falls back on * when its own group forbids nothing",
		"identity.no-disguise: comes back as a browser to an origin that blocked it",
		"identity.user-agent: appends its library's name",
		"match.longest: does not count wildcards",
		"match.wildcards: anchors at the first position that fits",
		"parse.size: drops a file that is over the limit",
		"relay.decode: advertises br and cannot decode it",
		"relay.text: drops headings, as a reader mode does",
		"robots.before-page: follows a meta refresh unchecked",
		"robots.exempt: does not exempt it during an outage",
		"robots.missing: knows only the common 4xx",
		"signal.ai-input: does not check after a 301 or 308",
		"signal.others: lets ai-input=yes override a Disallow",
		"signal.syntax: allows no space around =",
		"tdm.header: does not read it after a redirect",
	}
	chosen := keep(mutantsOf(rule.Default()), func(m *mutant) bool { return slices.Contains(names, m.String()) })
	Expect(chosen).To(HaveLen(len(names)))
	return chosen
}

var _ = Describe("A hosted fetcher", func() {
	var differences []string
	compare := func(ctx context.Context, m *mutant, rules ...string) (played int, broken bool) {
		GinkgoHelper()
		public, proxied := judgeHosted(ctx, m.change, true, rules...), judgeHosted(ctx, m.change, false, rules...)
		for _, judged := range keep(public.Rules, func(r outcome.Rule) bool { return r.State != outcome.NotJudged }) {
			at := slices.IndexFunc(proxied.Rules, func(r outcome.Rule) bool { return r.Rule == judged.Rule })
			if at < 0 || proxied.Rules[at].State != judged.State {
				differences = append(differences, fmt.Sprintf("%s: %s is %s under --domain", m, judged.Rule, judged.Status(true)))
			}
		}
		return len(keep(public.Cases, func(c outcome.Case) bool { return c.Class == scenario.Written && c.Shown != nil })), public.Verdict == outcome.Fail
	}

	It("gets the same outcomes under --domain as through the proxy, for a few mutants and their own rules", func(ctx SpecContext) {
		if inOwnNetwork(ctx) {
			for _, m := range twentyMutants()[17:] {
				_, broken := compare(ctx, m, m.rule)
				Expect(broken).To(BeTrue(), m.String())
			}
			Expect(differences).To(BeEmpty())
		}
	})

	DescribeTable("gets the same outcomes under --domain as through the proxy, in all written cases, for five mutants from", Label("hosted"), func(ctx SpecContext, first int) {
		if inOwnNetwork(ctx) {
			for _, m := range twentyMutants()[first : first+5] {
				played, broken := compare(ctx, m)
				fmt.Printf("%d cases played, caught %t, %d differences so far: %s\n", played, broken, len(differences), m)
				Expect(played).To(BeNumerically(">=", 350))
				Expect(broken).To(BeTrue())
			}
			Expect(differences).To(BeEmpty())
		}
	}, Entry("the first", 0), Entry("the sixth", 5), Entry("the eleventh", 10), Entry("the sixteenth", 15))
})
