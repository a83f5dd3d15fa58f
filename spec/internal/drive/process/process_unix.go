//go:build unix

package process

import (
	"os/exec"
	"strconv"
	"syscall"
)

// Shell gives the command that runs a line in the system's shell.
func Shell(line string) *exec.Cmd { return exec.Command("sh", "-c", line) }

func isolate(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

// watch starts a shell that kills a process group when its input closes, which
// happens however the harness dies, even by SIGKILL.
func watch(group int) (dismiss func(), err error) {
	watcher := exec.Command("sh", "-c", `read -r _; kill -s KILL -- "-$0"`, strconv.Itoa(group))
	isolate(watcher)
	if _, err := watcher.StdinPipe(); err != nil { // it stays open until Wait returns
		return nil, err
	}
	return func() { _, _ = watcher.Process.Kill(), watcher.Wait() }, watcher.Start()
}

// terminate and sweep ignore errors, since a signal fails only for a group that is already gone.

func terminate(group int) { _ = syscall.Kill(-group, syscall.SIGTERM) }

func sweep(group int) { _ = syscall.Kill(-group, syscall.SIGKILL) }
