package mockclock

import (
	"math"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/nodionbot/conformance/spec/internal/drive/seccomp"
)

// A signalEvent is the start of a sigevent: how a POSIX timer tells of its end.
type signalEvent struct {
	value                  uint64
	signal, manner, thread int32
}

// Values of sigev_notify and si_code.
const (
	notifyNone   = 1
	notifyThread = 4
	codeTimer    = -2
)

// timerSignal is a siginfo_t as a timer sends it.
type timerSignal struct {
	signal, _, code, _ int32
	timer, overrun     int32
	value              uint64
	_                  [96]byte
}

// createTimer lets the kernel make a POSIX timer, which is never set, and keeps one in its place.
func (t *Tracer) createTimer(th *thread, regs *unix.PtraceRegs) error {
	origin, mocked := t.dial.origin(int32(regs.Rdi))
	if !mocked {
		return nil
	}
	pid, err := seccomp.ProcessOf(th.tid)
	if err != nil {
		return err
	}
	if err := t.finishCall(th, regs); err != nil || regs.Rax != 0 {
		return err
	}
	var number int32
	if err := peek(th.tid, regs.Rdx, &number); err != nil {
		return err
	}
	event := signalEvent{value: uint64(number), signal: int32(unix.SIGALRM)}
	if regs.Rsi != 0 {
		if err := peek(th.tid, regs.Rsi, &event); err != nil {
			return err
		}
	}
	t.timers[timerID{pid, int(number)}] = &timer{origin: origin, fire: func(count int64) error { return event.send(pid, number, count) }}
	return nil
}

func (e signalEvent) send(pid int, number int32, count int64) error {
	info := &timerSignal{signal: e.signal, code: codeTimer, timer: number, overrun: int32(min(count-1, math.MaxInt32)), value: e.value}
	var errno unix.Errno
	switch e.manner {
	case notifyNone:
	case notifyThread:
		_, _, errno = unix.Syscall6(unix.SYS_RT_TGSIGQUEUEINFO, uintptr(pid), uintptr(e.thread), uintptr(e.signal), uintptr(unsafe.Pointer(info)), 0, 0)
	default:
		_, _, errno = unix.Syscall(unix.SYS_RT_SIGQUEUEINFO, uintptr(pid), uintptr(e.signal), uintptr(unsafe.Pointer(info)))
	}
	if errno != 0 {
		return errno
	}
	return nil
}

// serveTimer serves timer_settime, timer_gettime and timer_delete. A timer of CPU time is the kernel's.
func (t *Tracer) serveTimer(th *thread, regs *unix.PtraceRegs) error {
	pid, err := seccomp.ProcessOf(th.tid)
	id := timerID{pid, int(int32(regs.Rdi))}
	switch timer := t.timers[id]; {
	case err != nil || timer == nil || id.number == alarm:
		return err
	case regs.Orig_rax == unix.SYS_TIMER_SETTIME:
		return t.replaceSetting(th, regs, 2, timer, regs.Rsi&unix.TIMER_ABSTIME != 0, time.Nanosecond)
	case regs.Orig_rax == unix.SYS_TIMER_GETTIME:
		return answerSetting(th, regs, 1, t.settingOf(timer, time.Nanosecond))
	}
	delete(t.timers, id)
	return nil
}
