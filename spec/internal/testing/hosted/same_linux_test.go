package hosted

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"

	"github.com/nodionbot/conformance/internal/testing/port"
	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
)

const examples = "../../../../examples/"

// A fetcher starts a service with more variables, and gives the flags that name it.
type fetcher func(env []string) []string

func reference(env []string) []string {
	var args []string
	for _, entry := range env {
		if proxy, found := strings.CutPrefix(entry, "http_proxy="); found {
			args = []string{"--proxy", proxy}
		}
	}
	url, state := serveReference(env, args...)
	fields := "text: text, status: status, final_url: url, truncated: truncated"
	return []string{"--config", tempFile("reference.yaml", fmt.Sprintf(`version: 1
fetch: {url: '%[1]s/v1/fetch', body: {url: '{url}', max_chars: '{max_chars}'}, %[2]s}
batch: {url: '%[1]s/v1/batch', body: {urls: '{urls}', max_chars: '{max_chars}'}, each: results, %[2]s}
block: {run: '%[3]s/nodionbot block import {domains_file} --state %[4]s', within: 1s}
`, url, fields, dir, state))}
}

func lwp(env []string) []string {
	number, address := port.Free(GinkgoTB())
	env = append(env, "PERL_LWP_ENV_PROXY=1")
	awaitListener(address, launch(env, "perl", examples+"lwp/service.pl", strconv.Itoa(number), "NodionBot/1.0 (+https://nodion.com/bot)"))
	// It takes one call at a time.
	return []string{"--http", "http://" + address, "--http-body", `{"url": "{url}"}`, "--jobs", "1"}
}

const login = "Bearer not-a-real-key-7f3a"

// overHTTP offers the tools of an MCP server on standard input and output at a URL, behind a login.
func overHTTP(env []string, command ...string) string {
	GinkgoHelper()
	ctx, cmd := context.Background(), exec.CommandContext(context.Background(), command[0], command[1:]...)
	cmd.Env = append(os.Environ(), env...)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "bridge"}, nil).
		Connect(ctx, &mcp.CommandTransport{Command: cmd}, &mcp.ClientSessionOptions{ProtocolVersion: "2025-11-25"})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() { _ = session.Close() })
	bridge := mcp.NewServer(session.InitializeResult().ServerInfo, nil)
	for tool, err := range session.Tools(ctx, nil) {
		Expect(err).NotTo(HaveOccurred())
		tool.OutputSchema = nil
		bridge.AddTool(tool, func(ctx context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return session.CallTool(ctx, &mcp.CallToolParams{Name: call.Params.Name, Arguments: call.Params.Arguments})
		})
	}
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return bridge }, nil)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != login {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	DeferCleanup(server.Close)
	return server.URL
}

func mcpFetch(env []string) []string {
	return []string{"--mcp", overHTTP(env, examples+"start.sh", "mcp-fetch"), "--http-header", "Authorization: " + login, "--call-timeout", "90s"}
}

// newProxyCA makes a CA for the proxy, and gives its certificate's file and the flags that name it.
func newProxyCA() (certificate string, flags []string) {
	GinkgoHelper()
	folder := GinkgoT().TempDir()
	certificate = filepath.Join(folder, "ca.pem")
	flags = []string{"--ca-cert", certificate, "--ca-key", filepath.Join(folder, "ca.key")}
	Eventually(launch(nil, filepath.Join(dir, "conformance"), append([]string{"ca"}, flags...)...)).Should(gexec.Exit(0))
	return certificate, flags
}

// compare judges a fetcher under --domain and through the proxy, and expects the same of each rule that the first run judges.
func compare(f fetcher, choice ...string) run {
	GinkgoHelper()
	hosted := judge(f(trustingPublicCA()), public(), choice)

	_, proxy := port.Free(GinkgoTB())
	certificate, flags := newProxyCA()
	proxied := judge(f(append(trusting(certificate), "http_proxy=http://"+proxy, "https_proxy=http://"+proxy)),
		[]string{"--listen", proxy}, flags, choice)

	var differences []string
	for _, judged := range hosted.Rules {
		if other, _ := proxied.Rule(judged.ID); judged.Status != outcome.Skipped && judged.Status != other.Status {
			differences = append(differences, fmt.Sprintf("%s is %s, and through the proxy %s", judged.ID, judged.Status, other.Status))
		}
	}
	AddReportEntry(fmt.Sprintf("%s: %d cases played (%d through the proxy), %d not public; %d rules held and %d broken", hosted.Target.Name,
		hosted.played(), proxied.played(), len(hosted.skippedFor(outcome.NotPublic)), hosted.Summary.RulesHeld, hosted.Summary.RulesBroken))
	Expect(differences).To(BeEmpty())
	return hosted
}

var _ = Describe("Under --domain, each judged rule has the outcome that it has through the proxy", func() {
	It("for the reference, on a few rules", func() {
		r := compare(reference, words("--class written --rule cache.per-origin,robots.each-hop,identity.user-agent")...)
		Expect(r.exit).To(BeZero())
		Expect(r.skippedFor(outcome.NotPublic)).NotTo(BeEmpty())
		Expect(r.Clients).To(ConsistOf(And(HaveField("UserAgent", HavePrefix("NodionBot/")), HaveField("Address", HavePrefix("127.")))))
		Expect(r.stdout).To(MatchRegexp(`"NodionBot/.*\n +\d+ requests from 127\.`))
	})

	It("for the reference", Label("hosted"), func() {
		r := compare(reference, words("--class written --require none")...)
		Expect(r.exit).To(BeZero())
		Expect(r.played()).To(BeNumerically(">=", 350))
	})

	DescribeTable("for a real fetcher", Label("hosted"), func(f fetcher) {
		r := compare(f, words("--class written")...)
		Expect(r.Summary.RulesHeld).NotTo(BeZero())
		Expect(r.Summary.RulesBroken).NotTo(BeZero())
	},
		Entry("Perl's LWP::RobotUA", fetcher(lwp)),
		Entry("the MCP fetch server, over streamable HTTP", fetcher(mcpFetch)),
	)
})

var _ = It("The reference passes the varied and generated cases under --domain", Label("hosted"), func() {
	Expect(judge(reference(trustingPublicCA()), public(), words("--class varied,generated,model --require none")).exit).To(BeZero())
})

var _ = It("A remote MCP server is judged with its login, which no report shows", func() {
	server := []string{"--mcp", overHTTP(trustingPublicCA(), filepath.Join(dir, "nodionbot"), "mcp", "--allow-private", "--state", GinkgoT().TempDir())}
	choice := words("--class written --rule robots.before-page")
	r := judge(server, public(), choice, []string{"--http-header", "Authorization: " + login})
	Expect(r.exit).To(BeZero())
	Expect(r.Command + r.stdout + r.stderr).NotTo(ContainSubstring("7f3a"))
	Expect(judge(server, public(), choice).Error).To(ContainSubstring("refused the key"))
})

var _ = It("Signatures are verified under --domain", func() {
	policy := tempFile("bot.yaml", "version: 1\ntoken: AcmeBot\nuser_agent: AcmeBot/1.0\ncontact: bots@acme.example\nsignatures: {agent: 'https://acme.example', keys: keys.json}")
	key, keys := filepath.Join(filepath.Dir(policy), "bot.pem"), filepath.Join(filepath.Dir(policy), "keys.json")
	Eventually(launch(nil, filepath.Join(dir, "nodionbot"), "key", "new", key, "--keys", keys)).Should(gexec.Exit(0))
	choice := []string{"--policy", policy, "--class", "written,model", "--rule", "signature", "--require", "none"}
	signed := judge(behind(open, "--policy", policy, "--signing-key", key), public(), choice)
	Expect(signed.exit).To(BeZero())
	Expect(signed.Summary.RulesHeld).To(BeNumerically(">=", 6))
	Expect(judge(behind(open), public(), choice).exit).To(Equal(1))
})

var _ = It("A crawler is judged under --domain", Label("hosted"), func() {
	r := judge([]string{"--exec", "wget -r -l1 -t1 --ca-certificate " + filepath.Join(dir, "public-ca.pem") + " -P {state} {url}"}, public(),
		words("--crawl --profile rfc9309 --token Wget --class written --rule robots.before-page,match.wildcards"))
	Expect(r.Rules).To(ContainElements(
		And(HaveField("ID", "robots.before-page"), HaveField("Status", Not(Equal(outcome.Skipped)))),
		And(HaveField("ID", "match.wildcards"), HaveField("Status", outcome.Failed))))
})
