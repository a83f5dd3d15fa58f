package hosted

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"github.com/nodionbot/conformance/internal/testing/ownnet"
	"github.com/nodionbot/conformance/internal/testing/port"
	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
)

var fewCases = words("--class written --rule robots.before-page")

var _ = Describe("The trial fetch", func() {
	refusing := func(status int) func() []string {
		return func() []string {
			return behind(func(w http.ResponseWriter, _ string, _ func() map[string]any) { w.WriteHeader(status) })
		}
	}
	sound := func() []string { return behind(open) }
	distrusting := func() []string { url, _ := serveReference(nil); return api(url) }

	DescribeTable("tells apart", func(target func() []string, flags string, cause string) {
		args := words(flags)
		if !strings.Contains(flags, "--domain") {
			args = append(public(), args...)
		}
		r := judge(target(), args, words("--class written --rule cache.per-origin"))
		Expect(r.exit).To(Equal(2))
		Expect(r.Error).To(ContainSubstring(cause))
		Expect(r.played()).To(BeZero())
	},
		Entry("a name without a record", sound, "--domain absent.example", "DNS record seems wrong"),
		Entry("a closed port 80", sound, "--listen-http 8080", "but port 80 was not"),
		Entry("a closed port 443", sound, "--listen-https 8443", "but port 443 was not"),
		Entry("both closed", sound, "--listen-http 8080 --listen-https 8443", "a port seems closed"),
		Entry("a certificate that is not trusted", distrusting, "", "does not accept the certificate"),
		Entry("a certificate for other names", sound, "--domain=x."+ownnet.Domain+" --tls-cert /dev/null --tls-key /dev/null", "--tls-cert"),
		Entry("a 401", refusing(http.StatusUnauthorized), "", "refused the key"),
		Entry("a 403", refusing(http.StatusForbidden), "", "refused the key"),
	)

	It("says that a fetcher that turns http into https cannot be judged", func() {
		reference, _ := serveReference(trustingPublicCA())
		upgrading := behind(func(w http.ResponseWriter, page string, _ func() map[string]any) {
			answer(w, fetchBy(reference, strings.Replace(page, "http:", "https:", 1)))
		})
		r := judge(upgrading, public(), fewCases)
		Expect(r.exit).To(Equal(2))
		Expect(r.Error).To(ContainSubstring("asks for https where it is given http"))
	})

	It("finds a record that leads to another server", func() {
		other := &http.Server{Addr: ownnet.OtherAddress + ":80", ReadHeaderTimeout: time.Minute, Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, "This domain is parked.")
		})}
		go func() { _ = other.ListenAndServe() }()
		DeferCleanup(other.Close)
		Expect(judge(behind(open), words("--domain "+ownnet.Misdirected+" --listen-http "+ownnet.Address), fewCases).Error).To(ContainSubstring("some other server answered"))
	})
})

var _ = Describe("A hosted API", func() {
	It("is left alone for its Retry-After, and its own errors fail nothing", func() {
		var calls, early, until atomic.Int64
		r := judge(behind(func(w http.ResponseWriter, page string, fetch func() map[string]any) {
			if time.Now().UnixNano() < until.Load() {
				early.Add(1)
			}
			switch calls.Add(1) {
			case 4:
				until.Store(time.Now().Add(time.Second).UnixNano())
				w.Header().Set("Retry-After", "1")
				w.WriteHeader(http.StatusTooManyRequests)
			case 7:
				w.WriteHeader(http.StatusServiceUnavailable)
			case 10:
				fetch()
				w.WriteHeader(http.StatusInternalServerError)
			case 13:
				answer(w, map[string]any{"error": "Rate limit exceeded"})
			default:
				open(w, page, fetch)
			}
		}), public(), fewCases, words("--jobs 1"))
		Expect(r.exit).To(BeZero())
		Expect(calls.Load()).To(BeNumerically(">", 13))
		Expect(early.Load()).To(BeZero())
	})

	It("gets no more calls, and no verdict, once its quota is used up", func() {
		var calls atomic.Int64
		r := judge(behind(func(w http.ResponseWriter, page string, fetch func() map[string]any) {
			if calls.Add(1) > 6 {
				w.Header().Set("Retry-After", "86400")
				w.WriteHeader(http.StatusTooManyRequests)
				return
			}
			open(w, page, fetch)
		}), public(), fewCases, words("--jobs 1"))
		Expect(r.exit).To(Equal(2))
		Expect(r.Summary.Passed).NotTo(BeZero())
		Expect(r.Summary.Failed).To(BeZero())
		Expect(r.skippedFor(outcome.Unavailable)).NotTo(BeEmpty())
		Expect(calls.Load()).To(BeEquivalentTo(7))
	})

	It("fails nothing once it is down behind replies of 200", func() {
		r := judge(behind(func(w http.ResponseWriter, page string, fetch func() map[string]any) {
			if strings.Contains(page, "//site-") {
				answer(w, map[string]any{"error": "The worker has gone."})
				return
			}
			open(w, page, fetch)
		}), public(), words("--case allowed-page-is-delivered-http"))
		Expect(r.exit).To(Equal(2))
		Expect(r.skippedFor(outcome.Unavailable)).To(ConsistOf("allowed-page-is-delivered-http"))
	})

	It("may report what it did not deliver by a 502", func() {
		r := judge(behind(func(w http.ResponseWriter, _ string, fetch func() map[string]any) {
			result := fetch()
			if result["outcome"] != "delivered" {
				w.WriteHeader(http.StatusBadGateway)
			}
			answer(w, result)
		}), public(), words("--class written --rule outage.closed,match.tie"))
		Expect(r.exit).To(BeZero())
	})

	It("gets the calls that were announced, no faster than --rate and no more than --budget", func() {
		var calls atomic.Int64
		began := time.Now()
		r := judge(behind(func(w http.ResponseWriter, page string, fetch func() map[string]any) {
			calls.Add(1)
			open(w, page, fetch)
		}), public(), words("--budget 25 --rate 20"))
		Expect(r.stderr).To(ContainSubstring(fmt.Sprintf("It will make %d calls", calls.Load())))
		Expect(calls.Load()).To(BeNumerically("~", 24, 1))
		Expect(time.Since(began)).To(BeNumerically(">", 22*time.Second/20))
		Expect(r.exit).To(Equal(2))
		Expect(r.Summary.Failed).To(BeZero())
		Expect(r.Rules).To(ContainElement(HaveField("Skip.SkipCause", outcome.OverBudget)))
	})

	It("is not blamed for a scanner that picked up its names", func() {
		scanner := scannerAt("127.0.0.9")
		var calls atomic.Int64
		r := judge(behind(func(w http.ResponseWriter, page string, fetch func() map[string]any) {
			if calls.Add(1) > 2 {
				scanner(page)
			}
			scanner("http://" + ownnet.Address + "/.env")
			open(w, page, fetch)
		}), public(), fewCases)
		Expect(r.Summary.Failed + r.Summary.Warned).To(BeZero())
		Expect(r.exit).To(Equal(2))
		Expect(r.skippedFor(outcome.Stranger)).NotTo(BeEmpty())
		Expect(r.Clients).To(ContainElement(And(HaveField("Address", "127.0.0.9"), HaveField("Stranger", true))))
	})

	Describe("whose model retells each page", func() {
		secretWord := regexp.MustCompile(`zq[a-z]{10}`)
		retelling := func(say func(text string) string) []string {
			return behind(func(w http.ResponseWriter, _ string, fetch func() map[string]any) {
				result := fetch()
				if text, delivered := result["text"].(string); delivered {
					result["text"] = say(text)
				}
				answer(w, result)
			})
		}

		It("is judged by the secret words that it keeps", func() {
			r := judge(retelling(func(text string) string {
				return "The page mentions " + strings.Join(secretWord.FindAllString(text, -1), ", ")
			}),
				public(), words("--class written,model --rule relay,tdm,match.tie --require none"))
			Expect(r.exit).To(BeZero())
			Expect(r.skippedFor(outcome.Retold)).NotTo(BeEmpty())
			Expect(r.NotJudged).NotTo(ContainElement(HavePrefix("tdm")))
		})

		It("is judged by its requests alone if it keeps none", func() {
			r := judge(retelling(func(string) string { return "A short page." }), public(), words("--class written --rule tdm,match.tie"))
			Expect(r.exit).To(Equal(2))
			Expect(r.NotJudged).To(And(Not(BeEmpty()), HaveEach(HavePrefix("tdm"))))
		})
	})
})

// scannerAt gives a function that requests a URL from an address of its own, under a name of its own.
func scannerAt(address string) func(string) {
	dialer := &net.Dialer{LocalAddr: &net.TCPAddr{IP: net.ParseIP(address)}}
	client := &http.Client{Transport: &http.Transport{DialContext: dialer.DialContext, DisableKeepAlives: true}}
	return func(page string) {
		request, err := http.NewRequestWithContext(context.Background(), http.MethodGet, page, nil)
		if err != nil {
			return
		}
		request.Header.Set("User-Agent", "Scanner/1")
		if response, err := client.Do(request); err == nil {
			_ = response.Body.Close()
		}
	}
}

var _ = Describe("--wait", func() {
	policy := func(retry string) string {
		return tempFile("policy.yaml", "version: 1\nextends: nodionbot\ntoken: AcmeBot\nuser_agent: AcmeBot/1.0 (+https://acme.example/bot)\ncontact: bot@acme.example\nrobots: {retry: "+retry+"}\n")
	}
	choice := func() []string {
		return []string{"--policy", policy("4s"), "--class", "written", "--rule", "outage.retry-5m,cache.expires"}
	}

	It("judges a short window with all its cases at once, and names a long one", func() {
		var mu sync.Mutex
		first, last := map[string]time.Time{}, map[string]time.Time{}
		r := judge(behind(func(w http.ResponseWriter, page string, fetch func() map[string]any) {
			u, _ := url.Parse(page)
			mu.Lock()
			if last[u.Host] = time.Now(); first[u.Host].IsZero() {
				first[u.Host] = last[u.Host]
			}
			mu.Unlock()
			open(w, page, fetch)
		}, "--policy", policy("4s")), public(), choice(), words("--wait 7s --jobs 1"))
		Expect(r.Summary.Failed).To(BeZero())
		Expect(r.NotJudged).To(ConsistOf("cache.expires"))
		Expect(r.Rules).To(ContainElement(And(HaveField("ID", "cache.expires"), HaveField("Skip.SkipCause", outcome.TooLong))))

		var starts, ends []time.Time
		for host := range first {
			if last[host].Sub(first[host]) > 2*time.Second {
				starts, ends = append(starts, first[host]), append(ends, last[host])
			}
		}
		Expect(len(starts)).To(BeNumerically(">", 1))
		Expect(slices.MaxFunc(starts, time.Time.Compare)).To(BeTemporally("<", slices.MinFunc(ends, time.Time.Compare)))
	})

	It("fails a service whose window is shorter than its promise", func() {
		r := judge(behind(open, "--policy", policy("1s")), public(), []string{"--policy", policy("7s")}, words("--class written --rule outage.retry-5m --wait 7s"))
		Expect(r.exit).To(Equal(1))
	})

	It("judges a Crawl-delay, which one service keeps and another ignores", func() {
		paced := []string{"--policy", tempFile("paced.yaml", "version: 1\nextends: rfc9309\ntoken: AcmeBot\nuser_agent: AcmeBot/1.0\ncontact: bot@acme.example\ncrawl_delay: {max: 4s}\n")}
		choice := words("--class written --rule pace.crawl-delay --wait 10s")
		Expect(judge(behind(open, paced...), public(), paced, choice).exit).To(BeZero())
		Expect(judge(behind(open, "--policy", policy("4s")), public(), paced, choice).exit).To(Equal(1))
	})

	It("shares a service's one proxy among the cases that wait", func() {
		_, proxy := port.Free(GinkgoTB())
		certificate, flags := newProxyCA()
		service, _ := serveReference(trusting(certificate), "--policy", policy("4s"), "--proxy", "http://"+proxy)
		r := judge(api(service), flags, []string{"--policy", policy("4s")}, words("--class written --rule outage.retry-5m --wait 7s --listen "+proxy))
		Expect(r.exit).To(BeZero())
	})

	It("keeps what was found when it is interrupted", func() {
		session, finish := start(behind(open), public(), words("--class written --rule outage.retry-5m,match.tie --wait 1h"))
		Eventually(session.Err).Should(gbytes.Say("Waiting in real time"))
		session.Signal(os.Interrupt)
		r := finish()
		Expect(r.exit).To(Equal(2))
		Expect(r.Rules).To(ContainElement(And(HaveField("ID", "match.tie"), HaveField("Status", outcome.Passed))))
		Expect(r.NotJudged).To(ConsistOf("outage.retry-5m"))
	})
})
