package mockclock

import (
	"cmp"
	"errors"
	"time"

	"golang.org/x/sys/unix"

	"github.com/nodionbot/conformance/spec/internal/drive/seccomp"
)

// A timerID names a process's POSIX timer or, with the number alarm, the one that sends it SIGALRM.
type timerID struct{ pid, number int }

const alarm = -1

// A timer is one that the tracer keeps instead of the kernel.
type timer struct {
	// origin is the dial's time at which the timer's clock shows 0.
	origin int64
	// deadline is 0 while it is not set.
	deadline, period int64
	// fire tells the program that so many periods have ended.
	fire func(count int64) error
}

// A setting is an itimerspec or an itimerval.
type setting struct{ period, first span }

func (t *Tracer) settingOf(timer *timer, unit time.Duration) setting {
	if timer.deadline == 0 {
		return setting{}
	}
	return setting{spanOf(timer.period, unit), spanOf(max(timer.deadline-t.dial.now.Load(), int64(unit)), unit)}
}

// set starts or stops a timer, and gives its earlier setting.
func (t *Tracer) set(timer *timer, s setting, absolute bool, unit time.Duration) (earlier setting) {
	earlier, timer.deadline = t.settingOf(timer, unit), 0
	if s.first == (span{}) {
		return earlier
	}
	origin := t.dial.now.Load()
	if absolute {
		origin = timer.origin
	}
	timer.deadline, timer.period = s.first.after(origin, unit), s.period.after(0, unit)
	t.expect(timer.deadline)
	return earlier
}

// replaceSetting answers a call whose last two arguments, from index on, point to the new setting and the old.
func (t *Tracer) replaceSetting(th *thread, regs *unix.PtraceRegs, index int, timer *timer, absolute bool, unit time.Duration) error {
	var s setting
	if pointer := *argument(regs, index); pointer != 0 {
		if err := peek(th.tid, pointer, &s); err != nil {
			return err
		}
	}
	if !s.first.valid(unit) || !s.period.valid(unit) {
		return refuse(th, regs, unix.EINVAL)
	}
	return answerSetting(th, regs, index+1, t.set(timer, s, absolute, unit))
}

func answerSetting(th *thread, regs *unix.PtraceRegs, index int, s setting) error {
	if pointer := *argument(regs, index); pointer != 0 {
		if err := poke(th.tid, pointer, s); err != nil {
			return err
		}
	}
	return answer(th, regs, 0)
}

// serveAlarm serves alarm, setitimer and getitimer.
func (t *Tracer) serveAlarm(th *thread, regs *unix.PtraceRegs) error {
	pid, err := seccomp.ProcessOf(th.tid)
	if err != nil {
		return err
	}
	id := timerID{pid, alarm}
	if t.timers[id] == nil {
		t.timers[id] = &timer{fire: func(int64) error { return unix.Kill(pid, unix.SIGALRM) }}
	}
	switch regs.Orig_rax {
	case unix.SYS_SETITIMER:
		return t.replaceSetting(th, regs, 1, t.timers[id], false, time.Microsecond)
	case unix.SYS_GETITIMER:
		return answerSetting(th, regs, 1, t.settingOf(t.timers[id], time.Microsecond))
	}
	left := t.set(t.timers[id], setting{first: span{seconds: int64(uint32(regs.Rdi))}}, false, time.Nanosecond).first
	return answer(th, regs, left.seconds+min(left.fraction, 1))
}

// fireTimers fires each timer that is due, once however many periods have
// passed, and reports whether there were any.
func (t *Tracer) fireTimers(now int64) (fired bool, err error) {
	check := func(timer *timer) {
		if timer.deadline != 0 && timer.deadline <= now {
			late, count := now-timer.deadline, int64(1)
			if timer.deadline = 0; timer.period != 0 && timer.period <= never-now {
				timer.deadline, count = now+timer.period-late%timer.period, 1+late/timer.period
			}
			// Its thread may have ended, or its file been closed.
			if failure := timer.fire(count); errors.Is(failure, unix.ESRCH) || errors.Is(failure, unix.EPIPE) {
				timer.deadline = 0
			} else {
				fired, err = true, cmp.Or(err, failure)
			}
		}
		if timer.deadline != 0 {
			t.expect(timer.deadline)
		}
	}
	for _, timer := range t.timers {
		check(timer)
	}
	for _, file := range t.timerFiles {
		check(&file.timer)
	}
	return fired, err
}
