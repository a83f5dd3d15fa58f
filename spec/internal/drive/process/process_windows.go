package process

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

func shell(line string) (*exec.Cmd, error) {
	cmd := exec.Command("cmd")
	// cmd.exe does not read the quoting that os/exec would add.
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd /S /C "` + line + `"`}
	return cmd, nil
}

func isolate(cmd *exec.Cmd) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.CreationFlags |= syscall.CREATE_NEW_PROCESS_GROUP
}

func terminate(leader *os.Process) {
	_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(leader.Pid)).Run() // Stop falls back on Kill
}

// Windows finds a program's children only while it runs, so terminate does it all.
func sweep(*os.Process) {}
