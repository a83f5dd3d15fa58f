package mockclock

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/nodionbot/conformance/spec/internal/drive/seccomp"
)

// A timerID names a process's timerfd or, with alarmFD, the timer that sends it SIGALRM.
type timerID struct{ pid, fd int }

const alarmFD = -1

// A timer is one that the tracer keeps instead of the kernel.
type timer struct{ deadline, period int64 }

// A setting is an itimerspec or an itimerval.
type setting struct{ period, first span }

// setTimer starts or stops a timer, and gives its earlier setting.
func (t *Tracer) setTimer(id timerID, s setting, origin int64, unit time.Duration) (earlier setting) {
	if old, set := t.timers[id]; set {
		earlier = setting{spanOf(old.period, unit), spanOf(max(old.deadline-t.dial.now.Load(), int64(unit)), unit)}
	}
	delete(t.timers, id)
	if s.first != (span{}) {
		t.timers[id] = &timer{deadline: s.first.after(origin, unit), period: s.period.after(0, unit)}
		t.expect(t.timers[id].deadline)
	}
	return earlier
}

func (t *Tracer) setAlarm(th *thread, regs *unix.PtraceRegs) error {
	pid, err := seccomp.ProcessOf(th.tid)
	if err != nil {
		return err
	}
	left := t.setTimer(timerID{pid, alarmFD}, setting{first: span{seconds: int64(uint32(regs.Rdi))}}, t.dial.now.Load(), time.Nanosecond).first
	return answer(th, regs, left.seconds+min(left.fraction, 1))
}

func (t *Tracer) setIntervalTimer(th *thread, regs *unix.PtraceRegs) error {
	pid, err := seccomp.ProcessOf(th.tid)
	if err != nil {
		return err
	}
	return t.replaceSetting(th, regs, 1, timerID{pid, alarmFD}, t.dial.now.Load(), time.Microsecond)
}

func (t *Tracer) setTimerFile(th *thread, regs *unix.PtraceRegs) error {
	pid, err := seccomp.ProcessOf(th.tid)
	if err != nil {
		return err
	}
	id := timerID{pid, int(int32(regs.Rdi))}
	info, err := os.ReadFile(fmt.Sprintf("/proc/%d/fdinfo/%d", th.tid, id.fd))
	if err != nil {
		return err
	}
	_, rest, _ := strings.Cut(string(info), "\nclockid: ")
	number, _, _ := strings.Cut(rest, "\n")
	clock, err := strconv.Atoi(number)
	if err != nil {
		return err
	}
	origin, _ := t.dial.origin(int32(clock))
	if regs.Rsi&unix.TFD_TIMER_ABSTIME == 0 {
		origin = t.dial.now.Load()
	}
	if err := id.setFile(0); err != nil { // a new setting forgets an expiry that was not read
		return err
	}
	return t.replaceSetting(th, regs, 2, id, origin, time.Nanosecond)
}

// replaceSetting answers a call whose last two arguments, from index on, point to the new setting and the old.
func (t *Tracer) replaceSetting(th *thread, regs *unix.PtraceRegs, index int, id timerID, origin int64, unit time.Duration) error {
	var s setting
	if err := peek(th.tid, *argument(regs, index), &s); err != nil {
		return err
	}
	if !s.first.valid(unit) || !s.period.valid(unit) {
		return unix.EINVAL
	}
	earlier := t.setTimer(id, s, origin, unit)
	if pointer := *argument(regs, index+1); pointer != 0 && poke(th.tid, pointer, earlier) != nil {
		return answer(th, regs, -int64(unix.EFAULT))
	}
	return answer(th, regs, 0)
}

// setFile sets the real timerfd to expire after some nanoseconds, or with 0 stops it.
func (id timerID) setFile(nanoseconds int64) error {
	fd, err := seccomp.Borrow(id.pid, id.fd)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	return unix.TimerfdSettime(fd, 0, &unix.ItimerSpec{Value: unix.Timespec{Nsec: nanoseconds}}, nil)
}

func (id timerID) fire() error {
	if id.fd == alarmFD {
		return unix.Kill(id.pid, unix.SIGALRM)
	}
	return id.setFile(1)
}

// fireTimers fires each timer that is due, once however many periods have
// passed, and reports whether there were any.
func (t *Tracer) fireTimers(now int64) (fired bool) {
	for id, timer := range t.timers {
		if timer.deadline <= now {
			fired = true
			if closed := id.fire() != nil; closed || timer.period == 0 || timer.period > never-now {
				delete(t.timers, id)
				continue
			}
			timer.deadline = now + timer.period - (now-timer.deadline)%timer.period
		}
		t.expect(timer.deadline)
	}
	return fired
}
