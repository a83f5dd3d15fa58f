package mockclock

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"unsafe"

	"golang.org/x/sys/unix"
)

// install puts a process under the dial, before the first instruction of a new
// program. The filter is inherited, so only the first process needs it.
func (t *Tracer) install(pid int, withFilter bool) error {
	const userCode64 = 0x33
	var start unix.PtraceRegs
	if err := unix.PtraceGetRegs(pid, &start); err != nil {
		return err
	}
	if start.Cs != userCode64 {
		return errors.New("it is a 32-bit program")
	}

	// Make the process run the system calls itself: overwrite its first instruction with `syscall`, and restore
	// it afterwards.
	var first, mask uint64
	all := uint64(math.MaxUint64)
	if err := cmp.Or(peek(pid, start.Rip, &first), signalMask(unix.PTRACE_GETSIGMASK, pid, &mask)); err != nil {
		return err
	}
	const syscallInstruction = uint16(0x050f)
	if err := cmp.Or(poke(pid, start.Rip, syscallInstruction), signalMask(unix.PTRACE_SETSIGMASK, pid, &all)); err != nil {
		return err
	}
	p := puppet{tracer: t, pid: pid, start: start}
	p.call("mmap", unix.SYS_MMAP, codePage, pageSize, unix.PROT_READ|unix.PROT_EXEC, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_FIXED_NOREPLACE, math.MaxUint64)
	p.write(codePage, t.code)
	fd := p.call("opening "+t.dial.path, unix.SYS_OPEN, dialName, unix.O_RDWR)
	p.call("mmap", unix.SYS_MMAP, dialPage, pageSize, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED|unix.MAP_FIXED_NOREPLACE, fd)
	p.call("close", unix.SYS_CLOSE, fd)
	if withFilter {
		p.call("prctl", unix.SYS_PRCTL, unix.PR_SET_NO_NEW_PRIVS, 1)
		p.call("seccomp", unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW, filterHead)
	}
	return cmp.Or(p.err, t.redirectVDSO(pid),
		poke(pid, start.Rip, first), signalMask(unix.PTRACE_SETSIGMASK, pid, &mask), unix.PtraceSetRegs(pid, &start))
}

// redirectVDSO points the vDSO's clock symbols at the stubs. A runtime adds a symbol's value to the vDSO's
// address, so the value is the difference, which may wrap around.
func (t *Tracer) redirectVDSO(pid int) error {
	base, err := vdsoBase(pid)
	for offset, stub := range t.symbols {
		err = cmp.Or(err, poke(pid, base+offset, stub-base))
	}
	return err
}

// A puppet is a stopped process into which the tracer injects system calls. After an error its
// methods do nothing.
type puppet struct {
	tracer *Tracer
	pid    int
	start  unix.PtraceRegs
	err    error
}

func (p *puppet) call(what string, number uint64, arguments ...uint64) uint64 {
	if p.err != nil {
		return 0
	}
	regs := p.start
	regs.Rax = number
	for i := range maxArguments {
		*argument(&regs, i) = 0
	}
	for i, value := range arguments {
		*argument(&regs, i) = value
	}
	// One stop on the way into the call, and one on the way out.
	p.err = cmp.Or(unix.PtraceSetRegs(p.pid, &regs), p.tracer.runToSyscall(p.pid), p.tracer.runToSyscall(p.pid), unix.PtraceGetRegs(p.pid, &regs))
	if result := int64(regs.Rax); p.err == nil && result < 0 {
		p.err = fmt.Errorf("%s: %w", what, unix.Errno(-result))
	}
	return regs.Rax
}

// write copies data into a new page of the process. It skips the words that are zero, as the page's already are.
func (p *puppet) write(address uint64, data []byte) {
	for at := 0; at < len(data) && p.err == nil; at += 8 {
		if word := [8]byte(data[at:]); word != [8]byte{} {
			p.err = poke(p.pid, address+uint64(at), word)
		}
	}
}

// runToSyscall resumes a process until it enters or leaves a system call.
func (t *Tracer) runToSyscall(pid int) error {
	for {
		var status unix.WaitStatus
		if err := unix.PtraceSyscall(pid, 0); err != nil {
			return err
		}
		if _, err := unix.Wait4(pid, &status, unix.WALL, nil); err != nil {
			return err
		}
		if !status.Stopped() {
			t.exited(pid, status)
			return unix.ESRCH
		}
		if status.StopSignal() == syscallStop {
			return nil
		}
	}
}

func signalMask(request, pid int, mask *uint64) error {
	if _, _, errno := unix.Syscall6(unix.SYS_PTRACE, uintptr(request), uintptr(pid), unsafe.Sizeof(*mask), uintptr(unsafe.Pointer(mask)), 0, 0); errno != 0 {
		return errno
	}
	return nil
}
