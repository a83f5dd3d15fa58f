package mockclock

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// The tracer looks at the program when a deadline is near, within these bounds.
	shortestTick = time.Millisecond
	longestTick  = 20 * time.Millisecond
	// busyTick is the shortest while the program is busy. Runtimes have threads that
	// take many tiny naps, and to end one stops the thread four times.
	busyTick = 8 * time.Millisecond
	// While a program is busy its clock is this many times slower than a real one.
	// It cannot stop, since one thread may spin until another's timer fires.
	busySlowdown = 50
)

// A Tracer keeps a program and its children under a dial. Linux takes a tracer's
// requests from one thread alone, so call its methods on the locked thread that
// started the program. It collects every child of its own process.
type Tracer struct {
	dial    *Dial
	code    []byte
	symbols map[uint64]uint64

	program int
	ended   *unix.WaitStatus
	threads map[int]*thread
	timers  map[timerID]*timer

	// At the last tick the real time was ticked, and the dial showed seen.
	ticked, nextTick time.Time
	seen             int64
	// minTick is shortestTick or busyTick, by what the last tick found.
	minTick time.Duration
}

// Attach takes over a child that was started with SysProcAttr.Ptrace.
func Attach(pid int, dial *Dial) (*Tracer, error) {
	code, err := newCodePage(dial)
	if err != nil {
		return nil, err
	}
	symbols, err := vdsoSymbols()
	if err != nil {
		return nil, fmt.Errorf("reading the vDSO: %w", err)
	}
	t := &Tracer{dial: dial, code: code, symbols: symbols, program: pid, threads: map[int]*thread{pid: newThread(pid)}, timers: map[timerID]*timer{}}
	awaitStop := func() error {
		_, err := unix.Wait4(pid, nil, unix.WUNTRACED, nil)
		return err
	}
	if err := cmp.Or(awaitStop(), unix.PtraceSetOptions(pid, unix.PTRACE_O_TRACESYSGOOD|unix.PTRACE_O_EXITKILL), t.install(pid, true)); err != nil {
		return nil, err
	}
	// Only a thread that was seized can be interrupted, so let go, with a stop, and seize it.
	const options = unix.PTRACE_O_TRACESYSGOOD | unix.PTRACE_O_EXITKILL | unix.PTRACE_O_TRACESECCOMP |
		unix.PTRACE_O_TRACEEXEC | unix.PTRACE_O_TRACECLONE | unix.PTRACE_O_TRACEFORK | unix.PTRACE_O_TRACEVFORK
	if err := cmp.Or(unix.Kill(pid, unix.SIGSTOP), unix.PtraceDetach(pid), awaitStop(), ptrace(unix.PTRACE_SEIZE, pid, options)); err != nil {
		return nil, err
	}
	return t, unix.Kill(pid, unix.SIGCONT)
}

// Run serves the program until it ends. For each byte on questions it writes one
// to answers, once all timers that are due have fired and the program is at rest.
// At the end of questions it gives [io.EOF].
func (t *Tracer) Run(questions, answers *os.File) (unix.WaitStatus, error) {
	watched := []unix.PollFd{{Fd: int32(questions.Fd()), Events: unix.POLLIN}}
	unanswered := 0
	t.seen = t.dial.now.Load()
	for t.ended == nil {
		stopped, err := t.serveStop()
		if err != nil {
			return 0, err
		}
		if stopped && time.Now().Before(t.nextTick) {
			continue
		}
		// The SIGCHLD of the next stop cuts this short.
		timeout := unix.NsecToTimespec(max(int64(time.Until(t.nextTick)), 0))
		if ready, _ := unix.Ppoll(watched, &timeout, nil); ready > 0 {
			if _, err := io.ReadFull(questions, make([]byte, 1)); err != nil {
				return 0, err
			}
			unanswered++
		} else if time.Now().Before(t.nextTick) {
			continue
		}
		// Threads are looked at one by one, and one may wake another in between, so look twice.
		if settled := t.tick(); unanswered > 0 && settled && t.resting() {
			_, _ = answers.Write(make([]byte, unanswered)) // if the harness is gone, questions ends too
			unanswered = 0
		} else if unanswered > 0 {
			t.expect(t.seen)
		}
	}
	return *t.ended, nil
}

// tick lets time pass, and reports whether the program is at rest with nothing due.
func (t *Tracer) tick() (settled bool) {
	// Time in which the tracer itself was kept waiting does not count.
	passed := min(time.Since(t.ticked), t.nextTick.Sub(t.ticked))
	resting := t.resting()
	if t.minTick = shortestTick; !resting {
		passed, t.minTick = passed/busySlowdown, busyTick
	}
	// Counting from seen, tracers that share a dial do not add up their ticks.
	t.dial.advance(t.seen + int64(passed))
	t.ticked, t.seen = time.Now(), t.dial.now.Load()
	t.nextTick = t.ticked.Add(longestTick)
	woke, fired := t.wakeWaits(t.seen), t.fireTimers(t.seen)
	return resting && !woke && !fired
}

// expect brings the next tick forward for a deadline.
func (t *Tracer) expect(deadline int64) {
	if at := t.ticked.Add(min(max(time.Duration(deadline-t.seen), t.minTick), longestTick)); at.Before(t.nextTick) {
		t.nextTick = at
	}
}

func (t *Tracer) resting() bool {
	for _, th := range t.threads {
		if th.busy() {
			return false
		}
	}
	return true
}

// serveStop deals with one thread that has stopped or ended, if there is any.
func (t *Tracer) serveStop() (found bool, err error) {
	var status unix.WaitStatus
	tid, err := unix.Wait4(-1, &status, unix.WALL|unix.WNOHANG, nil)
	if tid <= 0 {
		return false, err
	}
	if !status.Stopped() {
		t.exited(tid, status)
		return true, nil
	}
	th := t.threads[tid]
	if th == nil {
		th = newThread(tid)
		t.threads[tid] = th
	}

	// A thread may be killed at any moment, and then every request on it fails.
	deliver := 0
	switch event, signal := status>>16, status.StopSignal(); {
	case event == unix.PTRACE_EVENT_SECCOMP:
		_ = t.enter(th)
	case signal == syscallStop && th.wait != nil:
		_ = t.endWait(th)
	case event == unix.PTRACE_EVENT_EXEC:
		if err := t.beginProgram(th); err != nil && !errors.Is(err, unix.ESRCH) {
			program, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", tid))
			return true, fmt.Errorf("the clock of %s cannot be moved: %w", program, err)
		}
	case event == unix.PTRACE_EVENT_STOP && signal != unix.SIGTRAP:
		_ = ptrace(unix.PTRACE_LISTEN, tid, 0) // it stays stopped until SIGCONT
		return true, nil
	case event == 0:
		deliver, th.resumes = int(signal), 0
	}
	if th.wait != nil {
		_ = unix.PtraceSyscall(tid, deliver)
	} else {
		_ = unix.PtraceCont(tid, deliver)
	}
	return true, nil
}

// beginProgram follows an execve, in which the calling thread takes the process's id.
func (t *Tracer) beginProgram(th *thread) error {
	if former, err := unix.PtraceGetEventMsg(th.tid); err == nil && int(former) != th.tid {
		t.forget(int(former))
	}
	th.wait, th.resumes = nil, 0
	if err := t.runToSyscall(th.tid); err != nil {
		return err
	}
	return t.install(th.tid, false)
}

func (t *Tracer) exited(tid int, status unix.WaitStatus) {
	t.forget(tid)
	maps.DeleteFunc(t.timers, func(id timerID, _ *timer) bool { return id.pid == tid })
	if tid == t.program {
		t.ended = &status
	}
}

func (t *Tracer) forget(tid int) {
	if th := t.threads[tid]; th != nil {
		_ = unix.Close(th.stat)
		delete(t.threads, tid)
	}
}
