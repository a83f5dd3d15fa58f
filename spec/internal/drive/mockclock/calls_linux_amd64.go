package mockclock

import (
	"encoding/binary"
	"math"
	"time"

	"golang.org/x/sys/unix"

	"github.com/nodionbot/conformance/spec/internal/drive/seccomp"
)

// newFilter chooses the calls at which a thread stops for the tracer.
func newFilter() []unix.SockFilter {
	var rules []seccomp.Rule
	for number, call := range timedCalls {
		unless := seccomp.IsNull(call.timeout)
		if call.unit == time.Millisecond {
			unless = seccomp.IsOneOf(call.timeout, 0, -1)
		}
		rules = append(rules, seccomp.Rule{Call: uint32(number), Unless: unless})
	}
	for _, number := range []uint32{unix.SYS_GETTIMEOFDAY, unix.SYS_TIME, unix.SYS_CONNECT, unix.SYS_ALARM, unix.SYS_TIMERFD_SETTIME} {
		rules = append(rules, seccomp.Rule{Call: number})
	}
	return seccomp.Filter(unix.SECCOMP_RET_TRACE, append(rules,
		seccomp.Rule{Call: unix.SYS_SENDTO, Unless: seccomp.Lacks(3, unix.MSG_FASTOPEN)},
		seccomp.Rule{Call: unix.SYS_CLOCK_GETTIME, Unless: seccomp.IsOneOf(0, unix.CLOCK_PROCESS_CPUTIME_ID, unix.CLOCK_THREAD_CPUTIME_ID)},
		seccomp.Rule{Call: unix.SYS_SETITIMER, Unless: seccomp.IsOneOf(0, int32(unix.ItimerVirtual), int32(unix.ItimerProf))},
	)...)
}

// enter deals with a call that the filter chose. After an error, such as a bad
// pointer, the call goes to the kernel as it is.
func (t *Tracer) enter(th *thread) error {
	var regs unix.PtraceRegs
	if err := unix.PtraceGetRegs(th.tid, &regs); err != nil {
		return err
	}
	switch regs.Orig_rax {
	case unix.SYS_CLOCK_GETTIME, unix.SYS_GETTIMEOFDAY, unix.SYS_TIME:
		return t.tellTime(th, &regs)
	case unix.SYS_CONNECT:
		return t.notePort(th, regs.Rsi)
	case unix.SYS_SENDTO: // with TCP Fast Open, it connects too
		return t.notePort(th, regs.R8)
	case unix.SYS_ALARM:
		return t.setAlarm(th, &regs)
	case unix.SYS_SETITIMER:
		return t.setIntervalTimer(th, &regs)
	case unix.SYS_TIMERFD_SETTIME:
		return t.setTimerFile(th, &regs)
	default:
		return t.beginWait(th, &regs)
	}
}

// answer gives a call its result, and keeps it from the kernel.
func answer(th *thread, regs *unix.PtraceRegs, result int64) error {
	regs.Orig_rax, regs.Rax = math.MaxUint64, uint64(result)
	return unix.PtraceSetRegs(th.tid, regs)
}

// origin gives the dial's time at which a clock shows 0. A CPU clock has none.
func (d *Dial) origin(clock int32) (origin int64, mocked bool) {
	switch {
	case clock < 0 || clock > unix.CLOCK_TAI || realClocks>>clock&1 != 0:
		return 0, false
	case wallClocks>>clock&1 != 0:
		return 0, true
	}
	return d.boot, true
}

// tellTime serves the programs that do without the vDSO.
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

func (t *Tracer) notePort(th *thread, address uint64) error {
	var head struct {
		family uint16
		port   [2]byte
	}
	err := peek(th.tid, address, &head)
	if head.family == unix.AF_INET || head.family == unix.AF_INET6 {
		t.dial.connected[binary.BigEndian.Uint16(head.port[:])] = true
	}
	return err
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
