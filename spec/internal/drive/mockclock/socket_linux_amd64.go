package mockclock

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// A socket's own timeout (SO_RCVTIMEO) is not an argument of the call that blocks, and trapping every read would
// be slow. So the kernel keeps that timeout in real time, and after each jump of the clock the tracer interrupts
// the threads that should have timed out.

// A socketWait is a thread's sleep in one call on a socket with a timeout.
type socketWait struct {
	// switches is the thread's count of context switches, which tells this sleep from the next.
	switches string
	jumped   int64
	expired  bool
}

var receivingCalls = []int{unix.SYS_READ, unix.SYS_READV, unix.SYS_RECVFROM, unix.SYS_RECVMSG, unix.SYS_RECVMMSG, unix.SYS_ACCEPT, unix.SYS_ACCEPT4}

// noteSocketTimeout watches a setsockopt for SO_RCVTIMEO.
func (t *Tracer) noteSocketTimeout(th *thread, regs *unix.PtraceRegs) error {
	id, err := fileOf(th.tid, regs.Rdi)
	if err != nil || int32(regs.Rsi) != unix.SOL_SOCKET || regs.R10 == 0 {
		return err
	}
	var timeout span
	if err := peek(th.tid, regs.R10, &timeout); err != nil {
		return err
	}
	if delete(t.socketTimeouts, id); timeout != (span{}) && timeout.valid(time.Microsecond) {
		t.socketTimeouts[id] = timeout.after(0, time.Microsecond)
	}
	return nil
}

// expireSocketWaits interrupts the socket reads whose timeout a jump of the clock has passed, and reports
// whether there were any.
func (t *Tracer) expireSocketWaits(jump int64) (woke bool) {
	if len(t.socketTimeouts) == 0 {
		return false
	}
	for _, th := range t.threads {
		// The thread may be running, or gone, and then waits for nothing.
		call, _ := os.ReadFile(fmt.Sprintf("/proc/%d/syscall", th.tid))
		var number int
		var fd uint64
		if _, err := fmt.Sscan(string(call), &number, &fd); err != nil || !slices.Contains(receivingCalls, number) {
			continue
		}
		id, _ := fileOf(th.tid, fd)
		timeout, timed := t.socketTimeouts[id]
		if !timed {
			continue
		}
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", th.tid))
		if _, switches, _ := strings.Cut(string(status), "\nvoluntary_ctxt_switches:"); switches != th.socket.switches {
			th.socket = socketWait{switches: switches}
		}
		if th.socket.jumped += jump; th.socket.jumped >= timeout {
			th.socket.expired, woke = true, true
			_ = unix.PtraceInterrupt(th.tid) // it may have been killed
		}
	}
	return woke
}

// endSocketWait gives an interrupted call the result of a timeout.
func endSocketWait(th *thread) error {
	th.socket = socketWait{}
	var regs unix.PtraceRegs
	if err := unix.PtraceGetRegs(th.tid, &regs); err != nil || int64(regs.Rax) != -int64(unix.EINTR) {
		return err
	}
	regs.Rax = math.MaxUint64 - uint64(unix.EAGAIN) + 1
	return unix.PtraceSetRegs(th.tid, &regs)
}
