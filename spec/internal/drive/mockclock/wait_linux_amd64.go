package mockclock

import (
	"math"
	"time"

	"golang.org/x/sys/unix"
)

// A timedCall is a system call that waits with a timeout.
type timedCall struct {
	// timeout is the index of that argument: a count of milliseconds, or a pointer
	// to a span whose fraction has another unit.
	timeout int
	unit    time.Duration
	// remainder, if not 0, is the index of the pointer through which it tells the time left.
	remainder int
}

var timedCalls = map[uint64]timedCall{
	unix.SYS_FUTEX:           {timeout: 3, unit: time.Nanosecond},
	unix.SYS_FUTEX_WAITV:     {timeout: 3, unit: time.Nanosecond},
	unix.SYS_FUTEX_WAIT:      {timeout: 4, unit: time.Nanosecond},
	unix.SYS_IO_GETEVENTS:    {timeout: 4, unit: time.Nanosecond},
	unix.SYS_IO_PGETEVENTS:   {timeout: 4, unit: time.Nanosecond},
	unix.SYS_NANOSLEEP:       {timeout: 0, unit: time.Nanosecond, remainder: 1},
	unix.SYS_CLOCK_NANOSLEEP: {timeout: 2, unit: time.Nanosecond, remainder: 3},
	unix.SYS_EPOLL_WAIT:      {timeout: 3, unit: time.Millisecond},
	unix.SYS_EPOLL_PWAIT:     {timeout: 3, unit: time.Millisecond},
	unix.SYS_EPOLL_PWAIT2:    {timeout: 3, unit: time.Nanosecond},
	unix.SYS_POLL:            {timeout: 2, unit: time.Millisecond},
	unix.SYS_PPOLL:           {timeout: 2, unit: time.Nanosecond, remainder: 2},
	unix.SYS_SELECT:          {timeout: 4, unit: time.Microsecond, remainder: 4},
	unix.SYS_PSELECT6:        {timeout: 4, unit: time.Nanosecond, remainder: 4},
	unix.SYS_RT_SIGTIMEDWAIT: {timeout: 2, unit: time.Nanosecond},
	unix.SYS_SEMTIMEDOP:      {timeout: 3, unit: time.Nanosecond},
	unix.SYS_MQ_TIMEDSEND:    {timeout: 4, unit: time.Nanosecond},
	unix.SYS_MQ_TIMEDRECEIVE: {timeout: 4, unit: time.Nanosecond},
}

// A wait is a blocking call whose timeout the tracer has made endless. At its deadline the tracer interrupts it,
// and restarts it with a timeout of zero, so that the kernel supplies the real result of a timeout.
type wait struct {
	call     timedCall
	original uint64
	deadline int64
	woken    bool
}

// Errors by which the kernel asks itself to make a call again (linux/errno.h).
const (
	restartSys      = 512
	restartNoIntr   = 513
	restartNoHand   = 514 // unless a signal's handler runs; then the result is EINTR
	restartByRecord = 516
)

// Operations of futex(2).
const (
	futexWait          = 0
	futexLockPI        = 6
	futexWaitBitset    = 9
	futexWaitRequeuePI = 11
	futexLockPI2       = 13
	futexPrivate       = 128
	futexRealtime      = 256
)

// timeoutOrigin gives the time from which a call's timeout counts, if it has one.
func (t *Tracer) timeoutOrigin(regs *unix.PtraceRegs, now int64) (origin int64, timed bool) {
	switch regs.Orig_rax {
	case unix.SYS_CLOCK_NANOSLEEP:
		if origin, timed = t.dial.origin(int32(regs.Rdi)); regs.Rsi&unix.TIMER_ABSTIME == 0 {
			origin = now
		}
		return origin, timed
	case unix.SYS_FUTEX_WAITV:
		return t.dial.origin(int32(regs.R8))
	case unix.SYS_FUTEX_WAIT:
		return t.dial.origin(int32(regs.R9))
	case unix.SYS_MQ_TIMEDSEND, unix.SYS_MQ_TIMEDRECEIVE:
		return 0, true
	case unix.SYS_FUTEX:
		switch uint32(regs.Rsi) &^ futexPrivate {
		case futexWait:
			return now, true
		case futexWaitBitset, futexWaitRequeuePI, futexLockPI2:
			return t.dial.boot, true
		case futexWaitBitset | futexRealtime, futexWaitRequeuePI | futexRealtime, futexLockPI2 | futexRealtime, futexLockPI:
			return 0, true
		}
		return 0, false
	}
	return now, true
}

// longestNap is the longest sleep for which a thread is simply left stopped, with its signals delayed. Go's
// runtime sleeps that briefly thousands of times, and each then costs one ptrace stop instead of four.
const longestNap = time.Millisecond

func (t *Tracer) beginWait(th *thread, regs *unix.PtraceRegs) error {
	call, now, resumes := timedCalls[regs.Orig_rax], t.dial.now.Load(), th.resumes
	th.resumes = 0
	origin, timed := t.timeoutOrigin(regs, now)
	if !timed {
		return nil
	}
	register := argument(regs, call.timeout)
	var timeout span
	endless, zero := uint64(endlessTime), uint64(zeroTime)
	if call.unit == time.Millisecond {
		timeout, endless, zero = spanOf(int64(int32(*register))*int64(call.unit), call.unit), math.MaxUint64, 0
	} else if err := peek(th.tid, *register, &timeout); err != nil {
		return err
	}
	if !timeout.valid(call.unit) || timeout == (span{}) {
		return nil
	}

	if deadline := timeout.after(origin, call.unit); regs.Orig_rax == unix.SYS_NANOSLEEP && resumes == 0 && deadline-now <= int64(longestNap) {
		th.napsUntil = deadline
		t.expect(deadline)
		return answer(th, regs, 0)
	}
	th.wait = &wait{call: call, original: *register, deadline: resumes}
	if resumes == 0 {
		th.wait.deadline = timeout.after(origin, call.unit)
	}
	if th.wait.deadline > now {
		*register = endless
		t.expect(th.wait.deadline)
	} else {
		*register, th.wait.woken = zero, true
	}
	return unix.PtraceSetRegs(th.tid, regs)
}

func (t *Tracer) endWait(th *thread) error {
	w := th.wait
	th.wait = nil
	var regs unix.PtraceRegs
	if err := unix.PtraceGetRegs(th.tid, &regs); err != nil {
		return err
	}
	*argument(&regs, w.call.timeout) = w.original
	interrupted := false
	switch -int64(regs.Rax) {
	case int64(unix.EINTR), restartSys, restartNoIntr, restartNoHand, restartByRecord:
		interrupted, th.resumes = true, w.deadline
		regs.Rax = math.MaxUint64 - restartNoHand + 1
	}
	// A sleep tells the time left only if it was cut short; select and ppoll always do.
	if pointer := *argument(&regs, w.call.remainder); w.call.remainder != 0 && pointer != 0 && (interrupted || w.call.remainder == w.call.timeout) {
		_ = poke(th.tid, pointer, spanOf(max(w.deadline-t.dial.now.Load(), 0), w.call.unit)) // the call's result stands
	}
	return unix.PtraceSetRegs(th.tid, &regs)
}

// wakeWaits interrupts the waits that are due, and reports whether there were any.
func (t *Tracer) wakeWaits(now int64) (woke bool) {
	for _, th := range t.threads {
		switch w := th.wait; {
		case th.napsUntil > now:
			t.expect(th.napsUntil)
		case th.napsUntil != 0:
			th.napsUntil, woke = 0, true
			_ = unix.PtraceCont(th.tid, 0) // it may have been killed
		case w == nil || w.woken:
		case w.deadline <= now:
			w.woken, woke = true, true
			_ = unix.PtraceInterrupt(th.tid) // it may have been killed
		default:
			t.expect(w.deadline)
		}
	}
	return woke
}
