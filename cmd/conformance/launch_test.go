//go:build linux && amd64

package main_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"unsafe"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
	"golang.org/x/sys/unix"
)

// denied runs the command on a machine that seems to forbid system calls, as a container may.
func denied(calls []uint32, args ...string) *gexec.Session {
	GinkgoHelper()
	started := make(chan *gexec.Session, 1)
	go func() {
		defer GinkgoRecover()
		defer close(started)
		runtime.LockOSThread() // the filter is this thread's and its children's, and ends with it
		filter := []unix.SockFilter{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}}
		for _, call := range calls {
			filter = append(filter, unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: call, Jf: 1},
				unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)})
		}
		filter = append(filter, unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW})
		Expect(unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)).To(Succeed())
		_, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]})))
		Expect(errno).To(BeZero())
		started <- launch(conformanceBinary, args...)
	}()
	return (<-started).Wait()
}

var _ = Describe("--clock", func() {
	BeforeEach(func() { needFlags("--clock") })
	const reachProxy = " --proxy {proxy} --ca-file {ca_file} --state {state}"

	DescribeTable("passes the reference on every time window",
		func(target func() []string) {
			args := []string{"run", "--strict", "--clock", "--require", "clock,memory", "--class", "written", "--rule", "cache,outage,demand.only-on-request"}
			Expect(conformance(append(args, target()...)...)).To(And(gexec.Exit(0), WithTransform(stdout, Not(ContainSubstring("in doubt")))))
		},
		Entry("as an MCP server", func() []string { return []string{"--mcp", nodionbotBinary + " mcp" + reachProxy} }),
		Entry("as a service", func() []string {
			address := freeAddress()
			return []string{"--start", nodionbotBinary + " serve --listen " + address + reachProxy,
				"--http", "http://" + address + "/v1/fetch", "--http-body", `{"url": "{url}"}`, "--http-text", "text"}
		}),
	)

	It("judges the windows of an adapter that has no clock", func() {
		address := freeAddress()
		_, port, _ := net.SplitHostPort(address)
		template, _ := filepath.Abs("../../examples/python")
		adapter := tempFile("real_time.py", strings.NewReplacer(`["clock"]`, "[]", "self.now -", "datetime.now() -", "= self.now,", "= datetime.now(),").
			Replace(contentOf(template+"/adapter.py")))
		args := []string{"run", "--start", "PYTHONPATH=" + template + " " + python() + " -B " + adapter + " " + port, "--target", "http://" + address, "--case", keptCase + "," + expiresCase}
		Expect(stdout(conformance(args...))).To(ContainSubstring("2 skipped"))
		Expect(conformance(append(args, "--clock")...)).To(passes(2))
	})

	Describe("with a command that goes by the age of a file", func() {
		judge := func(seconds int, first string, flags ...string) *gexec.Session {
			GinkgoHelper()
			need("curl")
			script := tempFile("fetch.sh", fmt.Sprintf(`%s
				copy=$2/$(echo "$1" | cut -d/ -f3)
				[ -e "$copy" ] && [ $(($(date +%%s) - $(date -r "$copy" +%%s))) -lt %d ] || curl -so "$copy" "${1%%/*}/robots.txt"
				grep -q "Disallow: /${1##*/}$" "$copy" || curl -s "$1"`, first, seconds))
			return conformance(append([]string{"run", "--clock", "--exec", "sh " + script + " {url} {state}", "--case", keptCase + "," + expiresCase}, flags...)...)
		}
		const day = 24 * 60 * 60

		It("finds an error of two seconds", func() {
			Expect(judge(day, "")).To(passes(2))
			Expect(judge(day+2, "")).To(gexec.Exit(1))
			Expect(judge(day-2, "")).To(gexec.Exit(1))
		})

		It("passes it with the file outside {state}, and names the cause where that is a writable folder", func() {
			folder := GinkgoT().TempDir()
			elsewhere := `set -- "$1" ` + folder
			Expect(judge(day, elsewhere)).To(passes(2))
			Expect(os.ReadDir(folder)).To(BeEmpty())
			Expect(judge(day, elsewhere, "--writable", folder)).To(And(gexec.Exit(1), WithTransform(stdout, ContainSubstring("{state}"))))
		})

		It("does not blame it for the second that it sleeps away", func() {
			Expect(judge(day, "sleep 1.1")).To(passes(2))
			Expect(judge(day-60, "sleep 1.1")).To(gexec.Exit(1))
		})
	})

	It("gives no verdict if the requests come from a process outside the clock", func() {
		need("curl")
		calls, replies := tempPath("calls"), tempPath("replies")
		Expect(unix.Mkfifo(calls, 0o600)).To(Succeed())
		Expect(unix.Mkfifo(replies, 0o600)).To(Succeed())
		launch("sh", "-c", `exec 3<>"$0"; while read -r proxy url <&3; do curl -s --noproxy '' -x "$proxy" "$url" >"$1"; done`, calls, replies)
		client := fmt.Sprintf(`sh -c 'echo "$0 $1" >%s; cat %s' {proxy} {url}`, calls, replies)
		Expect(conformance("run", "--clock", "--writable", os.TempDir(), "--exec", client, "--case", expiresCase)).To(givesNoVerdict("--clock did not take"))
	})

	It("names a database that runs outside the clock", func() {
		need("curl")
		database := httptest.NewServer(http.NotFoundHandler())
		DeferCleanup(database.Close)
		client := `sh -c 'curl -s --noproxy 127.0.0.1 ` + database.URL + `; curl -s "$0"' {url} {state}`
		Expect(conformance("run", "--clock", "--exec", client, "--case", expiresCase)).To(And(gexec.Exit(1),
			WithTransform(stdout, And(ContainSubstring(database.Listener.Addr().String()), ContainSubstring("`services`")))))
	})

	Describe("with a command that prunes old files", func() {
		var precious string
		var args []string
		BeforeEach(func() {
			precious = tempFile("precious", "mine")
			prune := fmt.Sprintf(`sh -c 'find %s -type f -mtime +30 -delete; exec %s fetch --proxy "$1" --state "$2" "$0"' {url} {proxy} {state}`, filepath.Dir(precious), nodionbotBinary)
			args = []string{"run", "--clock", "--exec", prune, "--case", expiresCase}
		})
		noMounts := []uint32{unix.SYS_MOUNT, unix.SYS_UNSHARE}

		It("keeps the user's files, with or without a mount namespace", func() {
			Expect(conformance(args...)).To(passes(1))
			Expect(denied(noMounts, args...)).To(passes(1))
			Expect(precious).To(BeAnExistingFile())
		})

		It("runs it only with --writable where nothing can keep them", func() {
			nothing := append(noMounts, unix.SYS_LANDLOCK_CREATE_RULESET)
			Expect(denied(nothing, args...)).To(givesNoVerdict("--writable /"))
			Expect(precious).To(BeAnExistingFile())
			Expect(denied(nothing, append(args, "--writable", "/")...)).To(passes(1))
			Expect(precious).NotTo(BeAnExistingFile())
		})
	})

	It("names the cause and the remedy where ptrace is forbidden", func() {
		Expect(denied([]uint32{unix.SYS_PTRACE}, "run", "--clock", "--exec", "true {url}")).To(givesNoVerdict("ptrace: operation not permitted", "SYS_PTRACE"))
	})
})

var _ = Describe("--intercept", func() {
	BeforeEach(func() { needFlags("--intercept") })
	const cases = httpCase + "," + httpsCase

	DescribeTable("leads the reference, with its address guard and no proxy, to the fake web",
		func(target func() []string) {
			Expect(conformance(append([]string{"run", "--intercept", "--case", cases}, target()...)...)).To(passes(2))
		},
		Entry("as a command", func() []string { return []string{"--exec", nodionbotBinary + " fetch {url}"} }),
		Entry("as an MCP server", func() []string { return []string{"--mcp", nodionbotBinary + " mcp"} }),
		Entry("as an adapter", func() []string {
			address := freeAddress()
			return []string{"--start", nodionbotBinary + " adapter --listen " + address, "--target", "http://" + address}
		}),
	)

	It("puts the replicas of a service, and what runs beside them, in one network", func() {
		needFlags("--clock")
		file := configFile(referenceConfig+"clock: true\nintercept: true\nservices:\n  cache: "+need("redis-server")+" --port {port} --dir {state} --appendonly yes --appendfsync always\n",
			"--state {state}", "--redis redis://127.0.0.1:{cache.port}", " --proxy {proxy} --ca-file {ca_file}", "", "block list", "state init")
		Expect(conformance("run", "--config", file, "--case", httpsCase+","+keptCase+","+expiresCase)).To(passes(3))
	})

	It("makes Chromium trust the CA, without which there is no verdict", func() {
		command := need("chromium") + " --headless --disable-gpu --disable-background-networking --user-data-dir={state} --dump-dom {url}"
		if os.Geteuid() == 0 {
			command += " --no-sandbox"
		}
		args := []string{"run", "--exec", command, "--call-timeout", "50s", "--fixtures", "testdata/secure", "--case", "secure-page"}
		Expect(launch(conformanceBinary, append(args, "--intercept")...).Wait("3m")).To(passes(1))
		args[2] += " --proxy-server={proxy}"
		Expect(launch(conformanceBinary, args...).Wait("3m")).To(givesNoVerdict("does not trust", "add --intercept"))
	})

	It("names the cause and the remedy where namespaces are forbidden", func() {
		Expect(denied([]uint32{unix.SYS_UNSHARE}, "run", "--intercept", "--exec", "true {url}")).To(givesNoVerdict("network namespace: operation not permitted", "apparmor"))
	})
})

var _ = Describe("a run that is ended from outside", func() {
	var temp, report string
	// underWay gives a run whose command waits for a child that has left its process group, and that child's id.
	underWay := func(flags ...string) (session *gexec.Session, pid int) {
		GinkgoHelper()
		needFlags(flags...)
		temp, report = GinkgoT().TempDir(), tempPath("report.json")
		pidFile := tempFile("pid", "")
		cmd := exec.Command(conformanceBinary, append([]string{"run", "--json", report, "--call-timeout", "1h", "--writable", filepath.Dir(pidFile),
			"--exec", "sh -c 'setsid sleep 100000000 & echo $! >" + pidFile + "; wait' {url}", "--case", httpCase}, flags...)...)
		cmd.Env = append(os.Environ(), "TMPDIR="+temp)
		session, err := gexec.Start(cmd, GinkgoWriter, GinkgoWriter)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(func() { session.Kill().Wait() })
		Eventually(func() (int, error) { return fmt.Sscanln(contentOf(pidFile), &pid) }).Should(Equal(1))
		return session, pid
	}
	ended := func(pid int) func() bool {
		return func() bool {
			stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
			return err != nil || strings.Contains(string(stat), ") Z ")
		}
	}

	DescribeTable("by SIGHUP leaves no child and no folder, and writes its report",
		func(flags ...string) {
			// Under nohup, a child ignores the signal too, unless its parent catches it.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
			DeferCleanup(signal.Reset, syscall.SIGHUP)
			session, pid := underWay(flags...)
			Eventually(session.Signal(syscall.SIGHUP)).Should(gexec.Exit(2))
			Eventually(ended(pid)).Should(BeTrue())
			Expect(os.ReadDir(temp)).To(BeEmpty())
			Expect(contentOf(report)).To(ContainSubstring("hangup"))
		},
		Entry("as it is"),
		Entry("under both flags", "--clock", "--intercept"),
	)

	DescribeTable("by SIGKILL leaves no child",
		func(flags ...string) {
			session, pid := underWay(flags...)
			session.Kill()
			Eventually(ended(pid)).Should(BeTrue())
		},
		Entry("as it is"),
		Entry(nil, "--clock"),
		Entry(nil, "--intercept"),
	)
})
