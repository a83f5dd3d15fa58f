//go:build unix

package process

import (
	"os"
	"os/exec"
	"syscall"
)

// watched runs $1 beside a watcher that ends the group when its input closes,
// which happens however the harness dies, even by SIGKILL.
const watched = `exec 3<&0 </dev/null
(read -r _ <&3; kill 0) >/dev/null 2>&1 &
exec sh -c "$1" 3<&-`

func shell(line string) (*exec.Cmd, error) {
	cmd := exec.Command("sh", "-c", watched, "sh", line)
	_, err := cmd.StdinPipe() // cmd holds it open until Wait returns
	return cmd, err
}

func isolate(cmd *exec.Cmd) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Setpgid = true
}

// A signal fails only for a group that is gone already.

func terminate(leader *os.Process) { _ = syscall.Kill(-leader.Pid, syscall.SIGTERM) }

func sweep(leader *os.Process) { _ = syscall.Kill(-leader.Pid, syscall.SIGKILL) }
