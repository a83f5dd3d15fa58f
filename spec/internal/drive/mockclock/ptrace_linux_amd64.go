package mockclock

import (
	"bytes"
	"errors"
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	syscallStop  = unix.SIGTRAP | 0x80
	maxArguments = 6
)

func argument(regs *unix.PtraceRegs, index int) *uint64 {
	return [maxArguments]*uint64{&regs.Rdi, &regs.Rsi, &regs.Rdx, &regs.R10, &regs.R8, &regs.R9}[index]
}

func bytesOf[T any](value *T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(value)), unsafe.Sizeof(*value))
}

func peek[T any](tid int, address uint64, into *T) error {
	_, err := unix.PtracePeekData(tid, uintptr(address), bytesOf(into))
	return err
}

func poke[T any](tid int, address uint64, value T) error {
	_, err := unix.PtracePokeData(tid, uintptr(address), bytesOf(&value))
	return err
}

// ptrace makes the requests that package unix has no function for.
func ptrace(request, tid int, data uintptr) error {
	if _, _, errno := unix.Syscall6(unix.SYS_PTRACE, uintptr(request), uintptr(tid), 0, data, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

// A thread is the tracer's state for one traced thread.
type thread struct {
	tid int
	// stat is its open file in /proc.
	stat int
	// wait is set while it is in a call whose timeout was replaced.
	wait *wait
	// resumes is the deadline of an interrupted wait that is about to begin again, or 0.
	resumes int64
	// napsUntil is the end of a short sleep, for which it is left stopped, or 0.
	napsUntil int64
	socket    socketWait
}

func newThread(tid int) (*thread, error) {
	stat, err := unix.Open(fmt.Sprintf("/proc/%d/task/%d/stat", tid, tid), unix.O_RDONLY|unix.O_CLOEXEC, 0)
	return &thread{tid: tid, stat: stat}, err
}

// busy reports whether the thread runs, or would if it had a core, the disk or the tracer.
func (th *thread) busy() bool {
	if th.napsUntil != 0 {
		return false
	}
	var start [64]byte // of "tid (name) state ..."
	n, err := unix.Pread(th.stat, start[:], 0)
	if err != nil {
		return false
	}
	state := start[bytes.LastIndexByte(start[:n], ')')+2]
	return state == 'R' || state == 'D' || state == 't'
}

// killed reports whether a stopped thread has been killed since, so that every request on it fails.
func (th *thread) killed() bool {
	_, err := unix.PtraceGetEventMsg(th.tid)
	return errors.Is(err, unix.ESRCH)
}
