//go:build linux && amd64

package main_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// settings are the arguments of the fetchers in testdata/runtimes.
type settings struct{ cache, retry, retryStale, stale, pace, refresh float64 }

var correct = settings{cache: 24 * 3600, retry: 5 * 60, retryStale: 10 * 60, stale: 30 * 24 * 3600, pace: 1}

// These cases probe just before the end of a window, and just after. Each list has
// the 24 hours, the 5 minutes, the 10 minutes and the 30 days, in that order.
var (
	beforeEnd = []string{keptCase, "each-failure-starts-five-minutes", "ten-minutes-between-tries-server-error", "copy-lasts-thirty-days"}
	afterEnd  = []string{expiresCase, "site-opens-after-five-minutes-server-error", "ten-minutes-do-not-grow", "copy-ends-after-thirty-days-file"}
)

const (
	backgroundCase = "no-refresh-in-the-background"
	crawlDelayCase = "crawl-delay-holds-to-its-last-second"
)

func source(name string) string { return filepath.Join("testdata", "runtimes", name) }

// runtimes build a fetcher into a folder, and give its command.
var runtimes = []struct {
	name  string
	build func(dir string) string
}{
	{"Go", func(dir string) string {
		compile("go", "build", "-o", dir+"/fetcher", "./"+source("go"))
		return dir + "/fetcher"
	}},
	{"Python", func(string) string { return python() + " " + source("fetcher.py") }},
	{"Node.js", func(string) string { return need("node") + " " + source("fetcher.mjs") }},
	{"Java", func(dir string) string {
		compile("javac", "-d", dir, source("Fetcher.java"))
		return need("java") + " -cp " + dir + " Fetcher"
	}},
	{"C", func(dir string) string {
		compile("cc", "-o", dir+"/fetcher", source("fetcher.c"))
		return dir + "/fetcher"
	}},
}

func compile(program string, args ...string) {
	GinkgoHelper()
	cmd := exec.Command(need(program), args...)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	output, err := cmd.CombinedOutput()
	Expect(err).NotTo(HaveOccurred(), "%s", output)
}

// python passes over a version manager's shim, which is slow to start.
func python() string {
	GinkgoHelper()
	path, err := exec.Command(need("python3"), "-c", "import sys; print(sys.executable, end='')").Output()
	Expect(err).NotTo(HaveOccurred())
	return string(path)
}

// flagTrials holds what a run said with each set of flags, so that each is tried once.
var flagTrials = map[string]string{}

// needFlags skips a spec on a machine that forbids --clock or --intercept, or fails it in CI.
func needFlags(flags ...string) {
	GinkgoHelper()
	key := strings.Join(flags, " ")
	if flagTrials[key] == "" {
		flagTrials[key] = stderr(conformance(append([]string{"run", "--exec", "true {url}", "--case", backgroundCase}, flags...)...))
	}
	if said := flagTrials[key]; strings.Contains(said, " here: ") {
		Expect(os.Getenv("CI")).NotTo(Equal("true"), said)
		Skip(said)
	}
}

// judgeFetcher runs one of testdata/runtimes, and gives the status of each case.
func judgeFetcher(command string, s settings, cases []string, args ...string) []string {
	GinkgoHelper()
	return statusesOf(cases, slices.Concat(args, []string{"--intercept"}, s.flags(command))...)
}

// flags gives those that start a fetcher under the clock, and call it.
func (s settings) flags(command string) []string {
	start := fmt.Sprintf("exec %s {port} %.0f %.0f %.0f %.0f %g %g", command, s.cache, s.retry, s.retryStale, s.stale, s.pace, s.refresh)
	return []string{"--strict", "--clock", "--jobs", "1", "--start", start, "--http", "http://127.0.0.1:{port}", "--http-body", `"{url}"`}
}

var _ = Describe("an unmodified fetcher", func() {
	for _, r := range runtimes {
		Describe("in "+r.name, Ordered, ContinueOnFailure, func() {
			var command string
			BeforeAll(func() {
				needFlags("--clock", "--intercept")
				command = r.build(GinkgoT().TempDir())
			})

			passesEveryWindow := func() {
				cases := slices.Concat(beforeEnd, afterEnd, []string{backgroundCase})
				if r.name != "C" { // which has no TLS
					cases = append(cases, "robots-is-kept-for-a-day-https")
				}
				Expect(judgeFetcher(command, correct, cases)).To(HaveEach("passed"))
			}
			It("passes on every window, and trusts the fake web's CA", passesEveryWindow)

			It("passes 20 times in a row on a busy machine", Label("steady"), MustPassRepeatedly(20), func() {
				if testing.Short() {
					Skip("make steady runs it")
				}
				for range 2 * runtime.NumCPU() {
					launch("sh", "-c", "while :; do :; done")
				}
				passesEveryWindow()
			})

			// Windows are wrong together only where no case of one depends on the length of another.
			It("fails on each window that is a tenth too short", func() {
				short := settings{cache: 0.9 * correct.cache, retry: 0.9 * correct.retry, retryStale: 0.9 * correct.retryStale, stale: 0.9 * correct.stale}
				Expect(judgeFetcher(command, short, beforeEnd)).To(HaveEach("failed"))
			})

			It("fails on each window that is a tenth too long", func() {
				first, last := correct, correct
				first.cache, first.retry = 1.1*correct.cache, 1.1*correct.retry
				last.retryStale, last.stale = 1.1*correct.retryStale, 1.1*correct.stale
				Expect(judgeFetcher(command, first, afterEnd[:2])).To(HaveEach("failed"))
				Expect(judgeFetcher(command, last, afterEnd[2:])).To(HaveEach("failed"))
			})

			It("fails if a timer refreshes robots.txt in the background", func() {
				eager := correct
				eager.refresh = 1
				Expect(judgeFetcher(command, eager, []string{backgroundCase})).To(HaveEach("failed"))
			})

			It("is judged on how long it sleeps for Crawl-delay", func() {
				hasty := correct
				hasty.pace = 0.9
				Expect(judgeFetcher(command, correct, []string{crawlDelayCase}, "--profile", "claudebot")).To(HaveEach("passed"))
				Expect(judgeFetcher(command, hasty, []string{crawlDelayCase}, "--profile", "claudebot")).To(HaveEach("failed"))
			})
		})
	}
})
