package hosted

import (
	"bytes"
	"context"
	"encoding/json"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"

	"github.com/nodionbot/conformance/internal/testing/ownnet"
	"github.com/nodionbot/conformance/internal/testing/port"
	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
	"github.com/nodionbot/conformance/spec/internal/show/report"
)

// dirVariable names the folder with the programs, which are built before the network is left.
const dirVariable = "HOSTED_TEST_DIR"

var dir = os.Getenv(dirVariable)

func TestHosted(t *testing.T) {
	if !ownnet.Inside() {
		runInside(t)
		return
	}
	wildcard := ownnet.NewWildcard(t, ownnet.Domain)
	g := NewWithT(t)
	g.Expect(ownnet.Start(t.Context(), dir)).To(Succeed())
	for name, content := range map[string][]byte{"wildcard.pem": wildcard.Certificate, "wildcard.key": wildcard.Key, "public-ca.pem": wildcard.CA} {
		g.Expect(os.WriteFile(filepath.Join(dir, name), content, 0o600)).To(Succeed())
	}
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(10 * time.Minute)
	suite, reporter := GinkgoConfiguration()
	if suite.LabelFilter == "" {
		suite.LabelFilter = "!hosted" // make hosted plays these
	}
	RunSpecs(t, "Hosted fetchers", suite, reporter)
}

func runInside(t *testing.T) {
	if err := ownnet.Check(t.Context()); err != nil && os.Getenv("CI") != "true" {
		t.Skip("no user namespace:", err)
	}
	programs := t.TempDir()
	output, err := exec.CommandContext(t.Context(), "go", "build", "-o", programs+"/", "../../../../cmd/...").CombinedOutput()
	NewWithT(t).Expect(err).NotTo(HaveOccurred(), "%s", output)
	again := ownnet.Command(t.Context(), slices.DeleteFunc(slices.Clone(os.Args[1:]), func(arg string) bool { return strings.HasPrefix(arg, "-test.testlogfile") })...)
	again.Env, again.Stdout, again.Stderr = append(again.Env, dirVariable+"="+programs), os.Stdout, os.Stderr
	NewWithT(t).Expect(again.Run()).To(Succeed())
}

// public holds the flags of the docs' recipe.
func public() []string {
	return []string{
		"--domain", ownnet.Domain, "--tls-cert", filepath.Join(dir, "wildcard.pem"), "--tls-key", filepath.Join(dir, "wildcard.key"),
		"--listen-http", ownnet.Address + ":80", "--listen-https", ownnet.Address + ":443",
	}
}

// trusting makes a program trust a CA as it would a public one: from its environment, with no word from the harness.
func trusting(caFile string) []string {
	return []string{"SSL_CERT_FILE=" + caFile, "PERL_LWP_SSL_CA_FILE=" + caFile}
}

func trustingPublicCA() []string { return trusting(filepath.Join(dir, "public-ca.pem")) }

func launch(env []string, program string, args ...string) *gexec.Session {
	GinkgoHelper()
	cmd := exec.CommandContext(context.Background(), program, args...)
	cmd.Env, cmd.SysProcAttr = append(os.Environ(), env...), &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	session, err := gexec.Start(cmd, nil, nil)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() { session.Kill().Wait() })
	return session
}

func awaitListener(address string, server *gexec.Session) {
	GinkgoHelper()
	Eventually(func() error {
		Expect(server.ExitCode()).To(Equal(-1), "%s", server.Err.Contents())
		conn, err := new(net.Dialer).DialContext(context.Background(), "tcp", address)
		if err == nil {
			_ = conn.Close()
		}
		return err
	}).Should(Succeed())
}

// A run is a finished `conformance run`.
type run struct {
	*report.Report
	exit           int
	stdout, stderr string
}

func start(args ...[]string) (session *gexec.Session, finish func() run) {
	GinkgoHelper()
	file := filepath.Join(GinkgoT().TempDir(), "report.json")
	session = launch(nil, filepath.Join(dir, "conformance"), slices.Concat([]string{"run", "--strict", "--json", file}, slices.Concat(args...))...)
	return session, func() run {
		GinkgoHelper()
		Eventually(session).Should(gexec.Exit())
		GinkgoWriter.Printf("%s%.6000s", session.Err.Contents(), session.Out.Contents())
		text, err := os.ReadFile(file)
		Expect(err).NotTo(HaveOccurred())
		r, err := report.Read(bytes.NewReader(text))
		Expect(err).NotTo(HaveOccurred())
		return run{r, session.ExitCode(), string(session.Out.Contents()), string(session.Err.Contents())}
	}
}

func judge(args ...[]string) run {
	GinkgoHelper()
	_, finish := start(args...)
	return finish()
}

func words(text string) []string { return strings.Fields(text) }

func (r run) played() int { return r.Summary.Passed + r.Summary.Failed + r.Summary.Warned }

func (r run) skippedFor(reason outcome.Reason) (ids []string) {
	for _, c := range r.Cases {
		if c.SkipCause == reason {
			ids = append(ids, c.ID)
		}
	}
	return ids
}

func tempFile(name, content string) string {
	GinkgoHelper()
	path := filepath.Join(GinkgoT().TempDir(), name)
	Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
	return path
}

// serveReference starts `nodionbot serve`, and gives its URL and its state.
func serveReference(env []string, args ...string) (url, state string) {
	GinkgoHelper()
	_, address := port.Free(GinkgoTB())
	state = GinkgoT().TempDir()
	awaitListener(address, launch(env, filepath.Join(dir, "nodionbot"), append([]string{"serve", "--listen", address, "--state", state, "--allow-private"}, args...)...))
	return "http://" + address, state
}

// api describes a vendor's one call at a URL.
func api(url string) []string {
	return []string{"--config", tempFile("api.yaml", "version: 1\nfetch: {url: '"+url+"/v1/fetch', body: {url: '{url}'}, text: text, status: status}\n")}
}

// A gate stands before the reference, as a vendor's front end does. It answers a call itself, or takes the reference's reply from fetch.
type gate func(w http.ResponseWriter, pageURL string, fetch func() map[string]any)

func behind(g gate, args ...string) []string {
	GinkgoHelper()
	reference, _ := serveReference(trustingPublicCA(), args...)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var call struct{ URL string }
		_ = json.NewDecoder(r.Body).Decode(&call) // the harness wrote it
		g(w, call.URL, func() map[string]any { return fetchBy(reference, call.URL) })
	}))
	DeferCleanup(server.Close)
	return api(server.URL)
}

// fetchBy gives the reply of the reference at a URL, or nil.
func fetchBy(reference, page string) (result map[string]any) {
	body, _ := json.Marshal(map[string]string{"url": page})
	if response, err := http.Post(reference+"/v1/fetch", "application/json", bytes.NewReader(body)); err == nil {
		defer response.Body.Close()
		_ = json.NewDecoder(response.Body).Decode(&result)
	}
	return result
}

func answer(w http.ResponseWriter, result any) { _ = json.NewEncoder(w).Encode(result) }

func open(w http.ResponseWriter, _ string, fetch func() map[string]any) { answer(w, fetch()) }
