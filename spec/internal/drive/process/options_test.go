//go:build linux && amd64

package process_test

import (
	"context"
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

func startWith(options process.Options, program string, args ...string) *process.Process {
	GinkgoHelper()
	p, err := options.Start(exec.Command(program, args...))
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(p.Stop)
	return p
}

var _ = Describe("a program under a clock", func() {
	start := time.Date(2031, time.May, 6, 7, 8, 9, 0, time.UTC)
	var clock *process.Clock
	BeforeEach(func(ctx context.Context) {
		allowed(process.CheckClock(ctx))
		var err error
		clock, err = process.NewClock(start)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(clock.Remove)
	})
	run := func(program string, args ...string) *process.Process {
		GinkgoHelper()
		return startWith(process.Options{Clock: clock}, program, args...)
	}

	DescribeTable("ends each kind of wait when the clock says so, and no sooner",
		func(ctx context.Context, launch func() *process.Process, ways string) {
			p := launch()
			Eventually(p.Output, time.Minute).Should(Equal("ready"))
			Expect(clock.Set(ctx, start.Add(59*time.Minute))).To(Succeed())
			Expect(p.Output()).To(Equal("ready"))
			Expect(clock.Set(ctx, start.Add(62*time.Minute))).To(Succeed())
			Eventually(p.Done(), time.Minute).Should(BeClosed())
			Expect(strings.Fields(p.Output())).To(ConsistOf(strings.Fields("ready " + ways)))
		},
		Entry("in static C", func() *process.Process {
			program := filepath.Join(GinkgoT().TempDir(), "waits")
			output, err := exec.Command(installed("cc"), "-static", "-pthread", "-o", program, "testdata/waits.c").CombinedOutput()
			Expect(err).NotTo(HaveOccurred(), "%s", output)
			return run(program)
		}, "sleep nanosleep deadline poll ppoll epoll select condition semaphore sigtimedwait timerfd alarm setitimer"),
		Entry("in Python", func() *process.Process { return run(installed("python3"), "testdata/waits.py") }, "sleep event asyncio"),
		Entry("in a shell's child", func() *process.Process { return run("sh", "-c", "echo ready; sleep 3600; date -u +%F") }, "2031-05-06"),
	)

	It("carries Node.js over a jump that overflows its event loop's count", func(ctx context.Context) {
		p := run(installed("node"), "-e", "setTimeout(() => console.log('fired'), 60_000); console.log('ready')")
		Eventually(p.Output, time.Minute).Should(Equal("ready"))
		Expect(clock.Set(ctx, start.Add(31*24*time.Hour))).To(Succeed())
		Eventually(p.Output, time.Minute).Should(Equal("ready\nfired"))
	})

	It("lets time pass by itself while the program sleeps", func() {
		Expect(run("sleep", "0.2").Wait()).To(Succeed())
		Expect(clock.Now()).To(BeTemporally(">=", start.Add(200*time.Millisecond)))
	})

	It("lets hardly any pass while it computes", func() {
		began := time.Now()
		run("sh", "-c", "while :; do :; done")
		time.Sleep(500 * time.Millisecond)
		Expect(clock.Now().Sub(start)).To(BeNumerically("<", time.Since(began)/10))
	})

	It("never goes back, and refuses a date that it cannot hold", func(ctx context.Context) {
		Expect(clock.Set(ctx, start.Add(-time.Hour))).To(Succeed())
		Expect(clock.Now()).To(Equal(start))
		Expect(clock.Set(ctx, start.AddDate(300, 0, 0))).To(MatchError(ContainSubstring("beyond the year 2250")))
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
		Expect(process.Options{Clock: clock}.Start(exec.Command(notProgram))).Error().To(MatchError(notProgram + ": exec format error"))
	})
})
