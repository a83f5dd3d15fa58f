package mockclock

import (
	"errors"
	"fmt"
	"math"
	"time"

	"golang.org/x/sys/unix"

	"github.com/nodionbot/conformance/spec/internal/drive/seccomp"
)

// A handler deals with a system call that the seccomp filter has trapped. Unless it sets a result, the kernel
// then runs the call.
type handler struct {
	unless seccomp.Test
	handle func(*thread, *unix.PtraceRegs) error
}

// newHandlers chooses the calls at which a thread stops for the tracer.
func (t *Tracer) newHandlers() map[uint64]handler {
	ofCPU := seccomp.IsOneOf(0, int32(unix.ItimerVirtual), int32(unix.ItimerProf))
	handlers := map[uint64]handler{
		unix.SYS_CLOCK_GETTIME:   {seccomp.IsOneOf(0, unix.CLOCK_PROCESS_CPUTIME_ID, unix.CLOCK_THREAD_CPUTIME_ID), t.tellTime},
		unix.SYS_GETTIMEOFDAY:    {seccomp.IsNull(0), t.tellTime},
		unix.SYS_TIME:            {nil, t.tellTime},
		unix.SYS_ALARM:           {nil, t.serveAlarm},
		unix.SYS_SETITIMER:       {ofCPU, t.serveAlarm},
		unix.SYS_GETITIMER:       {ofCPU, t.serveAlarm},
		unix.SYS_TIMER_CREATE:    {nil, t.createTimer},
		unix.SYS_TIMER_SETTIME:   {nil, t.serveTimer},
		unix.SYS_TIMER_GETTIME:   {nil, t.serveTimer},
		unix.SYS_TIMER_DELETE:    {nil, t.serveTimer},
		unix.SYS_TIMERFD_CREATE:  {nil, t.createTimerFile},
		unix.SYS_TIMERFD_SETTIME: {nil, t.serveTimerFile},
		unix.SYS_TIMERFD_GETTIME: {nil, t.serveTimerFile},
		unix.SYS_SETSOCKOPT:      {seccomp.IsNot(2, unix.SO_RCVTIMEO), t.noteSocketTimeout},
		// Deny io_uring, whose timeouts the tracer cannot see. Containers deny it too, so libraries
		// have a fallback.
		unix.SYS_IO_URING_SETUP: {nil, func(th *thread, regs *unix.PtraceRegs) error { return refuse(th, regs, unix.ENOSYS) }},
		unix.SYS_CONNECT:        {nil, func(th *thread, regs *unix.PtraceRegs) error { return t.notePeer(th, regs.Rdi, regs.Rsi, regs.Rdx) }},
		// With TCP Fast Open, sendto also connects.
		unix.SYS_SENDTO: {seccomp.Lacks(3, unix.MSG_FASTOPEN), func(th *thread, regs *unix.PtraceRegs) error { return t.notePeer(th, regs.Rdi, regs.R8, regs.R9) }},
	}
	for number, call := range timedCalls {
		unless := seccomp.IsNull(call.timeout)
		if call.unit == time.Millisecond {
			unless = seccomp.IsOneOf(call.timeout, 0, -1)
		}
		handlers[number] = handler{unless, t.beginWait}
	}
	for _, trap := range t.options.Traps {
		handlers[uint64(trap.Call)] = handler{trap.Unless, func(th *thread, regs *unix.PtraceRegs) error {
			skip, err := trap.Handle(seccomp.Call{Thread: th.tid, Arguments: [...]uint64{regs.Rdi, regs.Rsi, regs.Rdx, regs.R10, regs.R8, regs.R9}})
			if skip {
				return answer(th, regs, 0)
			}
			return err
		}}
	}
	return handlers
}

func (t *Tracer) filter() []unix.SockFilter {
	var rules []seccomp.Rule
	for number, h := range t.handlers {
		rules = append(rules, seccomp.Rule{Call: uint32(number), Unless: h.unless})
	}
	return seccomp.Filter(unix.SECCOMP_RET_TRACE, rules...)
}

func (t *Tracer) enter(th *thread) error {
	var regs unix.PtraceRegs
	if err := unix.PtraceGetRegs(th.tid, &regs); err != nil {
		return err
	}
	number := regs.Orig_rax
	h, known := t.handlers[number]
	if !known {
		return refuse(th, &regs, unix.ENOSYS) // the program's own seccomp filter trapped it; with no tracer, it would get ENOSYS
	}
	err := h.handle(th, &regs)
	if _, ofSystem := errors.AsType[unix.Errno](err); ofSystem {
		return fmt.Errorf("its system call %d cannot be served: %w", number, err)
	}
	return err
}

// finishCall lets the kernel make a call that the filter has stopped, and reads its result into regs.
func (t *Tracer) finishCall(th *thread, regs *unix.PtraceRegs) error {
	if err := t.runToSyscall(th.tid); err != nil {
		return err
	}
	return unix.PtraceGetRegs(th.tid, regs)
}

func refuse(th *thread, regs *unix.PtraceRegs, errno unix.Errno) error {
	return answer(th, regs, -int64(errno))
}

// answer gives a call its result, and keeps it from the kernel.
func answer(th *thread, regs *unix.PtraceRegs, result int64) error {
	regs.Orig_rax, regs.Rax = math.MaxUint64, uint64(result)
	return unix.PtraceSetRegs(th.tid, regs)
}

// origin returns the dial's time at which a clock reads 0. mocked is false for a clock that stays real, such as
// one of CPU time.
func (d *Dial) origin(clock int32) (origin int64, mocked bool) {
	switch {
	case clock < 0 || clock > unix.CLOCK_TAI || realClocks>>clock&1 != 0:
		return 0, false
	case wallClocks>>clock&1 != 0:
		return 0, true
	}
	return d.boot, true
}

// tellTime answers a system call that reads the time, for programs that do not use the vDSO.
func (t *Tracer) tellTime(th *thread, regs *unix.PtraceRegs) (err error) {
	now, result := t.dial.now.Add(int64(time.Microsecond)), int64(0)
	switch regs.Orig_rax {
	case unix.SYS_CLOCK_GETTIME:
		origin, mocked := t.dial.origin(int32(regs.Rdi))
		if !mocked {
			return nil
		}
		err = poke(th.tid, regs.Rsi, spanOf(now-origin, time.Nanosecond))
	case unix.SYS_GETTIMEOFDAY:
		err = poke(th.tid, regs.Rdi, spanOf(now, time.Microsecond))
	case unix.SYS_TIME:
		if result = now / int64(time.Second); regs.Rdi != 0 {
			err = poke(th.tid, regs.Rdi, result)
		}
	}
	if err != nil {
		return err
	}
	return answer(th, regs, result)
}

// A span is a timespec or a timeval. They differ in the unit of the fraction.
type span struct{ seconds, fraction int64 }

func spanOf(nanoseconds int64, unit time.Duration) span {
	return span{nanoseconds / int64(time.Second), nanoseconds % int64(time.Second) / int64(unit)}
}

func (s span) valid(unit time.Duration) bool {
	return s.seconds >= 0 && s.fraction >= 0 && s.fraction < int64(time.Second/unit)
}

const never = math.MaxInt64

// after gives the time that lies the span after an origin.
func (s span) after(origin int64, unit time.Duration) int64 {
	if s.seconds >= (never-origin)/int64(time.Second) {
		return never
	}
	return origin + s.seconds*int64(time.Second) + s.fraction*int64(unit)
}
