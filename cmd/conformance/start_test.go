//go:build unix

package main_test

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
)

var _ = Describe("--start", func() {
	var address, serve string
	BeforeEach(func() {
		address = freeAddress()
		serve = fmt.Sprintf("'%s' adapter --listen %s", nodionbotBinary, address)
	})
	dial := func() error {
		conn, err := net.Dial("tcp", address)
		if err == nil {
			conn.Close()
		}
		return err
	}
	signal := func(pidFile string, signal syscall.Signal) {
		GinkgoHelper()
		pid, err := strconv.Atoi(strings.TrimSpace(contentOf(pidFile)))
		Expect(err).NotTo(HaveOccurred())
		Expect(syscall.Kill(pid, signal)).To(Succeed())
	}
	// underWay starts a run that lasts for minutes, and waits until it has begun.
	underWay := func(command string, args ...string) *gexec.Session {
		GinkgoHelper()
		cases := tempFile("slow.yaml", "version: 1\ncases:\n  - id: slow\n    title: Slow\n    rules: [demand.only-on-request]\n    steps:\n"+
			strings.Repeat("      - {wait: 1s, expect: {only: []}}\n", 1000)+
			"  - {id: then-quick, title: Quick, rules: [demand.only-on-request], steps: [{fetch: {/page: delivered}}]}\n")
		args = append([]string{"run", "--fixtures", filepath.Dir(cases), "--case", "slow", "--target", "http://" + address, "--start", command}, args...)
		session := launch(conformanceBinary, args...)
		Eventually(session.Err).Should(gbytes.Say("Judging"))
		return session
	}

	It("waits for the target, and stops it though it is not the shell's own process", func() {
		Expect(gate("--target", "http://"+address, "--start", "sleep 0.3; "+serve+" & wait")).To(gexec.Exit(0))
		Expect(dial()).To(MatchError(syscall.ECONNREFUSED))
	})

	It("shows, as text, the output of a command that dies", func() {
		Expect(gate("--target", "http://"+address, "--start-timeout", "1h", "--start", `printf 'no \033[2J config\n' >&2; exit 3`)).To(givesNoVerdict("exit status 3", `  | no \x1b[2J config`))
	})

	It("shows the output of a target that dies midway", func() {
		pidFile := tempPath("pid")
		session := underWay(fmt.Sprintf("echo $$ > '%s'; echo last words; exec %s", pidFile, serve))
		signal(pidFile, syscall.SIGKILL)
		Eventually(session).Should(gexec.Exit(2))
		Expect(stderr(session)).To(And(ContainSubstring("down or died"), ContainSubstring("  | last words")))
	})

	It("restarts a target that froze in one case, and judges the others", func() {
		// The adapter is not the shell's own process, and cannot act on SIGTERM once it is frozen.
		pids := tempPath("pids")
		report := tempPath("r.json")
		session := underWay(fmt.Sprintf("%s & echo $! >> '%s'; wait", serve, pids), "--case", "then-quick", "--jobs", "1", "--call-timeout", "2s", "--json", report)
		signal(pids, syscall.SIGSTOP)
		Expect(session.Wait()).To(givesNoVerdict("hangs in 1 case: slow"))
		Expect(reportIn(report).statuses()).To(Equal(map[string]string{"slow": "skipped", "then-quick": "passed"}))
		Expect(strings.Fields(contentOf(pids))).To(HaveLen(2))
		Expect(dial()).To(MatchError(syscall.ECONNREFUSED))
	})

	It("gives up on a command that never answers", func() {
		Expect(gate("--target", "http://"+address, "--start-timeout", "200ms", "--start", "sleep 600")).To(givesNoVerdict("did not answer within 200ms", "was still running"))
	})

	It("refuses where something answers already", func() {
		trace := tempPath("started")
		Expect(gate("--target", flawedTarget(), "--start", "touch '"+trace+"'")).To(givesNoVerdict("something already answers"))
		Expect(trace).NotTo(BeAnExistingFile())
	})

	DescribeTable("stops the target, and reports no verdict, on",
		func(signal os.Signal) {
			json := tempPath("r.json")
			session := underWay(serve+" & wait", "--json", json).Signal(signal)
			Eventually(session).Should(gexec.Exit(2))
			Expect(dial()).To(MatchError(syscall.ECONNREFUSED))
			Expect(reportIn(json)).To(And(HaveField("Verdict", "none"), HaveField("Error", ContainSubstring(signal.String()))))
		},
		Entry("Ctrl-C", os.Interrupt),
		Entry("SIGTERM", syscall.SIGTERM),
	)

	It("leaves no target and no earlier report, even when it is killed", func() {
		json := tempFile("r.json", "green")
		underWay(serve, "--json", json).Kill()
		Eventually(dial).Should(MatchError(syscall.ECONNREFUSED))
		Expect(contentOf(json)).To(BeEmpty())
	})
})

var _ = Describe("Ctrl-C", func() {
	It("deletes the open instance, and keeps the results so far", func() {
		stuck, deleted := make(chan bool, 1), make(chan bool, 5)
		target := flawedTarget(
			afterFetches(2, func(w http.ResponseWriter, r *http.Request) { stuck <- true; hangs(w, r) }),
			func(_ http.ResponseWriter, r *http.Request) bool {
				if r.Method == http.MethodDelete {
					deleted <- true
				}
				return false
			})
		session := launch(conformanceBinary, gateRun("--target", target, "--jobs", "1", "--call-timeout", "1h")...)
		Eventually(stuck).Should(Receive())
		Eventually(session.Interrupt()).Should(gexec.Exit(2))
		Expect(deleted).To(HaveLen(3))
		Expect(stdout(session)).To(ContainSubstring("2 passed, 3 not played"))
	})
})
