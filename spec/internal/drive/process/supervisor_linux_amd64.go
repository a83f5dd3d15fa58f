package process

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/nodionbot/conformance/spec/internal/drive/mockclock"
	"github.com/nodionbot/conformance/spec/internal/drive/privatenet"
)

// The harness is one static file, so it starts itself again under these names.
const (
	supervisorName = "conformance-supervisor"
	probeName      = "conformance-probe"
)

// init takes those roles before the rest of the harness is set up, which would slow every start.
func init() {
	switch os.Args[0] {
	case supervisorName:
		runSupervisor()
	case probeName:
		runProbe()
	}
}

// orders are a supervisor's first argument. The program's arguments follow.
type orders struct {
	Program string
	Dial    string
	Network *privatenet.Config
}

// runSupervisor starts the program and serves it. On its first extra file come
// the harness's questions to the tracer; their end means that the harness is gone.
// On the second it writes one line, with the error of the start if there is one,
// and then the tracer's answers.
func runSupervisor() {
	runtime.LockOSThread() // namespaces and tracing belong to a thread
	questions, answers := os.NewFile(3, "questions"), os.NewFile(4, "answers")
	unix.CloseOnExec(3)
	unix.CloseOnExec(4)
	signal.Notify(make(chan os.Signal, 1), unix.SIGTERM) // it is for the program, and goes to the whole group

	pid, tracer, err := startProgram()
	if err != nil {
		fmt.Fprintln(answers, strings.ReplaceAll(err.Error(), "\n", " "))
		os.Exit(1)
	}
	fmt.Fprintln(answers)

	var status unix.WaitStatus
	if tracer != nil {
		status, err = tracer.Run(questions, answers)
	} else {
		go func() {
			_, _ = io.Copy(io.Discard, questions)
			abandon(io.EOF)
		}()
		_, err = unix.Wait4(pid, &status, 0, nil)
	}
	if err != nil {
		abandon(err)
	}
	endLike(status)
}

func startProgram() (pid int, tracer *mockclock.Tracer, err error) {
	var o orders
	if err := json.Unmarshal([]byte(os.Args[1]), &o); err != nil {
		return 0, nil, err
	}
	if o.Network != nil {
		if err := privatenet.Enter(*o.Network, abandon); err != nil {
			return 0, nil, err
		}
	}
	traced := o.Dial != ""
	pid, err = syscall.ForkExec(o.Program, os.Args[2:], &syscall.ProcAttr{Env: os.Environ(), Files: []uintptr{0, 1, 2}, Sys: &syscall.SysProcAttr{Ptrace: traced}})
	switch {
	case traced && errors.Is(err, unix.EPERM):
		return 0, nil, fmt.Errorf("ptrace: %w", err)
	case err != nil:
		return 0, nil, fmt.Errorf("%s: %w", o.Program, err)
	case !traced:
		return pid, nil, nil
	}
	dial, err := mockclock.OpenDial(o.Dial)
	if err == nil {
		tracer, err = mockclock.Attach(pid, dial)
	}
	if err != nil {
		return 0, nil, fmt.Errorf("the clock of %s cannot be moved: %w", o.Program, err)
	}
	return pid, tracer, nil
}

// abandon kills the supervisor's process group, which is the program's too.
func abandon(cause error) {
	if !errors.Is(cause, io.EOF) {
		fmt.Fprintln(os.Stderr, "conformance:", cause)
	}
	_ = unix.Kill(0, unix.SIGKILL)
}

// endLike ends the supervisor with the program's exit status, or by its signal.
func endLike(status unix.WaitStatus) {
	if status.Signaled() {
		// Go would handle the signal, so put back the default, without a second core dump.
		var defaultAction [4]uint64
		const maskSize = 8
		_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(status.Signal()), uintptr(unsafe.Pointer(&defaultAction)), 0, maskSize, 0, 0)
		_ = unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0)
		_ = unix.Tgkill(os.Getpid(), unix.Gettid(), status.Signal())
	}
	syscall.Exit(status.ExitStatus()) // os.Exit sleeps for a second under the race detector
}
