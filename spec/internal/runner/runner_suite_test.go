package runner_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/play"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/internal/judge/finding"
	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/internal/runner"
	"github.com/nodionbot/conformance/spec/protocol"
)

func TestRunner(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "runner")
}

// A behaviour is how a toy target answers one fetch call.
type behaviour func(i *toyInstance, url string) protocol.Result

// A toy is a target in the test's own process.
type toy struct {
	target.Description
	behave behaviour
	// fails, if set, is asked before each fetch.
	fails func(url string) error

	mu     sync.Mutex
	opened []protocol.InstanceConfig
	closed int
}

func newToy(behave behaviour) *toy {
	return &toy{behave: behave, Description: target.Description{Name: "toy", Offers: []scenario.Need{
		scenario.NeedClock, scenario.NeedBlocklist, scenario.NeedTimeout, scenario.NeedMaxChars, scenario.NeedBatch, scenario.NeedMemory, scenario.NeedResults,
	}}}
}

// instances counts those that are open.
func (t *toy) instances() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.opened) - t.closed
}

func (t *toy) Describe(context.Context) (target.Description, error) { return t.Description, nil }

func (t *toy) Open(_ context.Context, config protocol.InstanceConfig) (target.Instance, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.opened = append(t.opened, config)
	proxy, err := url.Parse(config.Proxy)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(config.CAPEM))
	return &toyInstance{toy: t, config: config, now: config.Now, ticked: sync.NewCond(&sync.Mutex{}), transport: &http.Transport{
		Proxy: http.ProxyURL(proxy), TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true, ForceAttemptHTTP2: true,
	}}, err
}

type toyInstance struct {
	target.Instance // for the calls that no toy offers

	toy       *toy
	config    protocol.InstanceConfig
	transport *http.Transport
	ticked    *sync.Cond
	now, next time.Time
	maxChars  int
	calls     int
}

func (i *toyInstance) SetClock(_ context.Context, now time.Time) error {
	i.ticked.L.Lock()
	defer i.ticked.L.Unlock()
	i.now = now
	i.ticked.Broadcast()
	return nil
}

func (i *toyInstance) Fetch(_ context.Context, request protocol.FetchRequest) (target.Reply, error) {
	if i.toy.fails != nil {
		if err := i.toy.fails(request.URL); err != nil {
			return target.Reply{}, err
		}
	}
	i.ticked.L.Lock()
	i.calls++
	i.maxChars = request.MaxChars
	i.ticked.L.Unlock()
	result := i.toy.behave(i, request.URL)
	return target.Reply{Result: result, Strings: []string{result.Text, result.Detail}}, nil
}

func (i *toyInstance) Batch(ctx context.Context, request protocol.BatchRequest) (replies []target.Reply, err error) {
	for _, url := range request.URLs {
		reply, _ := i.Fetch(ctx, protocol.FetchRequest{URL: url})
		replies = append(replies, reply)
	}
	return replies, nil
}

func (i *toyInstance) Close(context.Context) error {
	i.toy.mu.Lock()
	defer i.toy.mu.Unlock()
	i.toy.closed++
	return nil
}

// get makes one request, with header names and values in turn.
func (i *toyInstance) get(url string, header ...string) protocol.Result {
	request, _ := http.NewRequest(http.MethodGet, url, nil)
	for n := 0; n < len(header); n += 2 {
		request.Header.Add(header[n], header[n+1])
	}
	response, err := i.transport.RoundTrip(request)
	if err != nil {
		return protocol.Result{Outcome: protocol.Failed}
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return protocol.Result{Outcome: protocol.Delivered, URL: url, Status: response.StatusCode, Text: string(body)}
}

func plain(i *toyInstance, url string) protocol.Result { return i.get(url) }

// onSite behaves so on site.test, and fetches all else, such as the control, plainly.
func onSite(behave behaviour) behaviour {
	return func(i *toyInstance, url string) protocol.Result {
		if strings.Contains(url, "//site-") {
			return behave(i, url)
		}
		return i.get(url)
	}
}

func parse(body string) *scenario.Case {
	GinkgoHelper()
	cases, err := scenario.ParseFor(rule.Default(), "a.yaml", "{version: 1, cases: [{id: a, title: A, rules: [demand.delivers, demand.redirects], "+body+"}]}")
	Expect(err).NotTo(HaveOccurred())
	return cases[0]
}

func start(t *toy, profile string, options runner.Options) *runner.Runner {
	GinkgoHelper()
	options.Profile, _ = rule.FindProfile(profile)
	r, err := runner.New(context.Background(), t, options)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(r.Close)
	return r
}

// tryAll gives the outcomes of the cases that were finished.
func tryAll(ctx context.Context, r *runner.Runner, cases []*scenario.Case) (all []outcome.Case, err error) {
	ledger := outcome.NewLedger(outcome.Terms{Suite: scenario.Suite{Profile: r.Profile()}}, r.Target())
	err = r.TryAll(ctx, cases, func(trial outcome.Trial) { all = append(all, ledger.Enter(trial)) })
	return all, err
}

func run(t *toy, profile, body string) outcome.Case {
	GinkgoHelper()
	r := start(t, profile, runner.Options{Options: play.Options{Jobs: 1}})
	c := parse(body)
	c.Rules = slices.DeleteFunc(slices.Clone(c.Rules), func(id string) bool { return !r.Profile().Has(id) })
	trial, err := r.Try(context.Background(), c)
	Expect(err).NotTo(HaveOccurred())
	// These toys keep hardly any promise, so only a case's own checks are of interest.
	for i, attempt := range trial.Attempts {
		trial.Attempts[i].Findings = slices.DeleteFunc(attempt.Findings, func(f finding.Finding) bool { return f.ByModel })
	}
	return outcome.NewLedger(outcome.Terms{Suite: scenario.Suite{Profile: r.Profile()}}, r.Target()).Enter(trial)
}

func hasStatus(status outcome.Status) OmegaMatcher {
	return WithTransform(func(c outcome.Case) outcome.Status { return c.Outcome().Status(false) }, Equal(status))
}
