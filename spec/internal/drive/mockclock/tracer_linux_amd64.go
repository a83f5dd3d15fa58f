package mockclock

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/nodionbot/conformance/spec/internal/drive/seccomp"
)

const (
	// The tracer looks at the program when a deadline is near, within these bounds.
	shortestTick = time.Millisecond
	longestTick  = 20 * time.Millisecond
	// busyTick is the shortest while the program is busy. Runtimes have threads that
	// take many tiny naps, and each of those costs a stop.
	busyTick = 8 * time.Millisecond
	// While a program is busy its clock is this many times slower than a real one.
	// It cannot stop, since one thread may spin until another's timer fires.
	busySlowdown = 50
	// leastJump tells a jump by the harness from the clock's own progress in one tick, which is less.
	leastJump = 5 * longestTick
)

// Options connect a [Tracer] to its supervisor.
type Options struct {
	// Traps are further calls to watch.
	Traps []seccomp.Trap
	// Ended is told of each thread that ends.
	Ended func(tid int, status unix.WaitStatus)
	// Outsider is told once of each address, or path of a socket, at which a
	// program reaches one that is not under the clock.
	Outsider func(peer string)
	// PrivateNetwork says that no IP address leads to such a program.
	PrivateNetwork bool
}

// A Tracer keeps programs and their children under a dial. Linux accepts ptrace requests from one thread alone,
// so call its methods on the locked thread that starts the programs. It reaps every child of its own process.
//
// If it fails to handle a system call, the trace ends, since that call would run in real time.
type Tracer struct {
	dial     *Dial
	options  Options
	handlers map[uint64]handler
	code     []byte
	symbols  map[uint64]uint64

	threads        map[int]*thread
	timers         map[timerID]*timer
	timerFiles     map[fileID]*timerFile
	socketTimeouts map[fileID]int64
	// peers holds the addresses that have been classified already, as under the clock or not.
	peers map[string]bool
	// atRest are called when the programs next rest.
	atRest []func()

	// ticked is the real time of the last tick, and seen is what the dial showed then.
	ticked, nextTick time.Time
	seen             int64
	// minTick is shortestTick or busyTick, by what the last tick found.
	minTick time.Duration
}

// NewTracer returns a tracer with no programs.
func NewTracer(dial *Dial, options Options) (t *Tracer, err error) {
	t = &Tracer{
		dial: dial, options: options, seen: dial.now.Load(), threads: map[int]*thread{}, peers: map[string]bool{},
		timers: map[timerID]*timer{}, timerFiles: map[fileID]*timerFile{}, socketTimeouts: map[fileID]int64{},
	}
	t.handlers = t.newHandlers()
	if t.code, err = newCodePage(dial, t.filter()); err != nil {
		return nil, err
	}
	if t.symbols, err = vdsoSymbols(); err != nil {
		return nil, fmt.Errorf("reading the vDSO: %w", err)
	}
	return t, nil
}

// Attach takes over a child that was started with SysProcAttr.Ptrace.
func (t *Tracer) Attach(pid int) (err error) {
	awaitStop := func() error {
		_, err := unix.Wait4(pid, nil, unix.WUNTRACED, nil)
		return err
	}
	if err := cmp.Or(awaitStop(), unix.PtraceSetOptions(pid, unix.PTRACE_O_TRACESYSGOOD|unix.PTRACE_O_EXITKILL), t.install(pid, true)); err != nil {
		return err
	}
	// PTRACE_INTERRUPT works only after PTRACE_SEIZE, so stop the process, detach, and seize it.
	const options = unix.PTRACE_O_TRACESYSGOOD | unix.PTRACE_O_EXITKILL | unix.PTRACE_O_TRACESECCOMP |
		unix.PTRACE_O_TRACEEXEC | unix.PTRACE_O_TRACECLONE | unix.PTRACE_O_TRACEFORK | unix.PTRACE_O_TRACEVFORK
	if err := cmp.Or(unix.Kill(pid, unix.SIGSTOP), unix.PtraceDetach(pid), awaitStop(), ptrace(unix.PTRACE_SEIZE, pid, options)); err != nil {
		return err
	}
	t.threads[pid], err = newThread(pid)
	return cmp.Or(err, unix.Kill(pid, unix.SIGCONT))
}

// AtRest calls done from [Tracer.Run], once all timers that are due have fired and the programs are at rest.
func (t *Tracer) AtRest(done func()) { t.atRest = append(t.atRest, done) }

// Run serves the programs, and calls read whenever a file can be read, until either fails.
func (t *Tracer) Run(fd int, read func() error) error {
	runtime.GOMAXPROCS(2) // this thread keeps one to itself
	for {
		stopped, err := t.serveStop()
		if err != nil {
			return err
		}
		if stopped && time.Now().Before(t.nextTick) {
			continue
		}
		if readable(fd, time.Until(t.nextTick)) {
			if err := read(); err != nil {
				return err
			}
		} else if time.Now().Before(t.nextTick) {
			continue
		}
		settled, err := t.tick()
		switch {
		case err != nil:
			return fmt.Errorf("a timer cannot be fired: %w", err)
		case t.atRest == nil:
		// Threads are looked at one by one, and one may wake another in between, so look twice.
		case settled && t.resting():
			for _, done := range t.atRest {
				done()
			}
			t.atRest = nil
		default:
			t.expect(t.seen)
		}
	}
}

// readable waits until fd can be read, or the SIGCHLD of the next ptrace stop interrupts. It makes a raw system
// call, since Go's scheduler would otherwise wake another thread each time.
func readable(fd int, within time.Duration) bool {
	watched, timeout := unix.PollFd{Fd: int32(fd), Events: unix.POLLIN}, unix.NsecToTimespec(max(int64(within), 0))
	ready, _, _ := unix.RawSyscall6(unix.SYS_PPOLL, uintptr(unsafe.Pointer(&watched)), 1, uintptr(unsafe.Pointer(&timeout)), 0, 0, 0)
	return ready == 1
}

// tick lets time pass, and reports whether the programs are at rest with nothing due.
func (t *Tracer) tick() (settled bool, err error) {
	// Count at most the planned length of the tick, so that time in which the tracer was not
	// scheduled is left out.
	passed := min(time.Since(t.ticked), t.nextTick.Sub(t.ticked))
	resting := t.resting()
	if t.minTick = shortestTick; !resting {
		passed, t.minTick = passed/busySlowdown, busyTick
	}
	before := t.seen
	if len(t.threads) > 0 { // with no program running, the clock stands still
		t.dial.advance(before + int64(passed))
	}
	t.ticked, t.seen = time.Now(), t.dial.now.Load()
	t.nextTick = t.ticked.Add(longestTick)
	woke := t.wakeWaits(t.seen)
	if jump := t.seen - before; jump > int64(leastJump) {
		woke = t.expireSocketWaits(jump) || woke
	}
	fired, err := t.fireTimers(t.seen)
	return resting && !woke && !fired, err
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
	switch {
	case errors.Is(err, unix.ECHILD):
		return false, nil
	case tid <= 0:
		return false, err
	case !status.Stopped():
		t.exited(tid, status)
		return true, nil
	}
	th := t.threads[tid]
	if th == nil {
		th, err = newThread(tid)
		t.threads[tid] = th
	}
	if err == nil {
		err = t.resume(th, status)
	}
	if err == nil || th.killed() {
		return true, nil
	}
	program, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", tid))
	return true, fmt.Errorf("%s cannot run under the mock clock: %w", filepath.Base(program), err)
}

// resume does what a stop asks for, and lets the thread go on.
func (t *Tracer) resume(th *thread, status unix.WaitStatus) (err error) {
	deliver := 0
	switch event, signal := status>>16, status.StopSignal(); {
	case event == unix.PTRACE_EVENT_SECCOMP:
		err = t.enter(th)
	case signal == syscallStop && th.wait != nil:
		err = t.endWait(th)
	case event == unix.PTRACE_EVENT_EXEC:
		err = t.beginProgram(th)
	case event == unix.PTRACE_EVENT_STOP && signal != unix.SIGTRAP:
		return ptrace(unix.PTRACE_LISTEN, th.tid, 0) // it stays stopped until SIGCONT
	case event == unix.PTRACE_EVENT_STOP && th.socket.expired:
		err = endSocketWait(th)
	case event == 0:
		deliver, th.resumes = int(signal), 0
	}
	switch {
	case err != nil || th.napsUntil != 0:
		return err
	case th.wait != nil:
		return unix.PtraceSyscall(th.tid, deliver)
	}
	return unix.PtraceCont(th.tid, deliver)
}

// beginProgram follows an execve, in which the calling thread takes the process's id.
func (t *Tracer) beginProgram(th *thread) error {
	if former, err := unix.PtraceGetEventMsg(th.tid); err == nil && int(former) != th.tid {
		t.forget(int(former))
	}
	th.wait, th.resumes, th.napsUntil = nil, 0, 0
	maps.DeleteFunc(t.timers, func(id timerID, _ *timer) bool { return id.pid == th.tid && id.number != alarm })
	if err := t.runToSyscall(th.tid); err != nil {
		return err
	}
	return t.install(th.tid, false)
}

func (t *Tracer) exited(tid int, status unix.WaitStatus) {
	t.forget(tid)
	maps.DeleteFunc(t.timers, func(id timerID, _ *timer) bool { return id.pid == tid })
	t.options.Ended(tid, status)
}

func (t *Tracer) forget(tid int) {
	if th := t.threads[tid]; th != nil {
		_ = unix.Close(th.stat)
		delete(t.threads, tid)
	}
}
