//go:build linux && amd64

package process_test

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/spec/internal/drive/process"
)

// allowed skips a spec that the machine cannot run, or fails it in CI.
func allowed(err error) {
	GinkgoHelper()
	if err != nil && os.Getenv("CI") != "true" {
		Skip(err.Error())
	}
	Expect(err).NotTo(HaveOccurred())
}

func installed(program string) string {
	GinkgoHelper()
	path, err := exec.LookPath(program)
	allowed(err)
	return path
}

func supervise(options process.Options) *process.Supervisor {
	GinkgoHelper()
	options.Files.Folder = must(filepath.EvalSymlinks(GinkgoT().TempDir()))
	s := must(process.NewSupervisor(options))
	DeferCleanup(s.Close)
	return s
}

func startWith(s *process.Supervisor, program string, args ...string) *process.Process {
	GinkgoHelper()
	p := must(s.Start(process.Command{Cmd: exec.Command(program, args...)}))
	DeferCleanup(p.Stop)
	return p
}

var start = time.Date(2031, time.May, 6, 7, 8, 9, 0, time.UTC)

const waysInC = "sleep nanosleep deadline poll ppoll epoll select condition semaphore sigtimedwait " +
	"timerfd shared_timerfd alarm setitimer posix_timer timer_thread socket_timeout"

var _ = Describe("a program under a clock", func() {
	var clock *process.Supervisor
	BeforeEach(func(ctx context.Context) {
		allowed(process.CheckClock(ctx))
		clock = supervise(process.Options{Clock: start})
	})
	run := func(program string, args ...string) *process.Process {
		GinkgoHelper()
		return startWith(clock, program, args...)
	}
	inC := func(compiler string, flags ...string) func() *process.Process {
		return func() *process.Process {
			program := filepath.Join(GinkgoT().TempDir(), "waits")
			output, err := exec.Command(installed(compiler), append(flags, "-pthread", "-o", program, "testdata/waits.c")...).CombinedOutput()
			Expect(err).NotTo(HaveOccurred(), "%s", output)
			return run(program)
		}
	}

	DescribeTable("ends each kind of wait when the clock says so, and no sooner",
		func(ctx context.Context, launch func() *process.Process, ways string) {
			p := launch()
			Eventually(p.Output, time.Minute).Should(Equal("ready"))
			Expect(clock.SetClock(ctx, start.Add(59*time.Minute))).To(Succeed())
			Expect(p.Output()).To(Equal("ready"))
			Expect(clock.SetClock(ctx, start.Add(62*time.Minute))).To(Succeed())
			Eventually(p.Done(), time.Minute).Should(BeClosed())
			Expect(strings.Fields(p.Output())).To(ConsistOf(strings.Fields("ready " + ways)))
		},
		Entry("in static C", inC("cc", "-static"), waysInC),
		Entry("in C on musl", inC("musl-gcc"), waysInC),
		Entry("in Python", func() *process.Process { return run(installed("python3"), "testdata/waits.py") }, "sleep event asyncio"),
		Entry("in a shell's child", func() *process.Process { return run("sh", "-c", "echo ready; sleep 3600; date -u +%F") }, "2031-05-06"),
	)

	It("carries Node.js over a jump that overflows its event loop's count", func(ctx context.Context) {
		p := run(installed("node"), "-e", "setTimeout(() => console.log('fired'), 60_000); console.log('ready')")
		Eventually(p.Output, time.Minute).Should(Equal("ready"))
		Expect(clock.SetClock(ctx, start.Add(31*24*time.Hour))).To(Succeed())
		Eventually(p.Output, time.Minute).Should(Equal("ready\nfired"))
	})

	It("lets time pass by itself while the program sleeps", func() {
		Expect(run("sleep", "0.2").Wait()).To(Succeed())
		Expect(clock.Now()).To(BeTemporally(">=", start.Add(200*time.Millisecond)))
	})

	It("lets hardly any pass for one that sleeps while another computes, and none while none runs", func() {
		time.Sleep(200 * time.Millisecond)
		run("sh", "-c", "while :; do :; done")
		run("sleep", "3600")
		began := time.Now()
		time.Sleep(500 * time.Millisecond)
		Expect(clock.Now().Sub(start)).To(BeNumerically("<", time.Since(began)/10))
	})

	It("gets no io_uring, whose timeouts cannot be moved", func() {
		const setUp = "import ctypes, errno; c = ctypes.CDLL(None, use_errno=True); c.syscall(425, 1, bytes(120)); print(errno.errorcode[ctypes.get_errno()])"
		p := run(installed("python3"), "-c", setUp)
		Expect(p.Wait()).To(Succeed())
		Expect(p.Output()).To(Equal("ENOSYS"))
	})

	It("is ended, with the cause, by a wait that cannot be served", func(ctx context.Context) {
		p := run(installed("python3"), "-c", "import ctypes; ctypes.CDLL(None).syscall(35, 8, 0)")
		Expect(p.Wait()).To(MatchError(ContainSubstring("system call 35 cannot be served")))
		Expect(clock.SetClock(ctx, start.Add(time.Hour))).To(MatchError(clock.Err()))
	})

	It("is seen to connect to a program outside the clock, and not to its own", func() {
		outside := must(net.Listen("tcp", "127.0.0.1:0"))
		DeferCleanup(outside.Close)
		const connect = `import socket, sys
own = socket.create_server(("127.0.0.1", 0))
for port in own.getsockname()[1], int(sys.argv[1]):
    socket.create_connection(("127.0.0.1", port))`
		Expect(run(installed("python3"), "-c", connect, fmt.Sprint(outside.Addr().(*net.TCPAddr).Port)).Wait()).To(Succeed())
		Expect(clock.Observed().Outsiders).To(ConsistOf(outside.Addr().String()))
	})

	It("never goes back, and refuses a date that it cannot hold", func(ctx context.Context) {
		Expect(clock.SetClock(ctx, start.Add(-time.Hour))).To(Succeed())
		Expect(clock.Now()).To(Equal(start))
		Expect(clock.SetClock(ctx, start.AddDate(300, 0, 0))).To(MatchError(ContainSubstring("beyond the year 2250")))
	})

	It("ends as the program does", func() {
		Expect(run("sh", "-c", "exit 3").Wait()).To(MatchError("exit status 3"))
		Expect(run("sh", "-c", "ulimit -c 0; kill -SEGV $$").Wait()).To(MatchError("signal: segmentation fault"))
	})

	It("lets the program handle the request to end", func() {
		p := run("sh", "-c", "trap 'echo bye; exit 0' TERM; echo ready; sleep 3600 & wait")
		Eventually(p.Output, time.Minute).Should(Equal("ready"))
		p.Stop()
		Expect(p.Output()).To(Equal("ready\nbye"))
	})

	It("says why a program cannot be started", func() {
		notProgram := filepath.Join(GinkgoT().TempDir(), "text")
		Expect(os.WriteFile(notProgram, []byte("text"), 0o700)).To(Succeed())
		Expect(clock.Start(process.Command{Cmd: exec.Command(notProgram)})).Error().To(MatchError(notProgram + ": exec format error"))
	})
})
