package chromium

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
)

// confinements lists those to try, the strictest first.
func confinements() []confinement {
	all := []confinement{{noNetwork: true}, {}}
	if os.Getuid() == 0 {
		return append([]confinement{{noNetwork: true, asNobody: true}, {asNobody: true}}, all...)
	}
	return all
}

// confine makes Chromium die with this process. A new network namespace has no interface that is up.
func confine(cmd *exec.Cmd, c confinement) {
	attr := &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	cmd.SysProcAttr = attr
	if c.asNobody {
		attr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	if !c.noNetwork {
		return
	}
	attr.Cloneflags = syscall.CLONE_NEWNET
	if uid, gid := os.Getuid(), os.Getgid(); uid != 0 {
		attr.Cloneflags |= syscall.CLONE_NEWUSER
		attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: uid, HostID: uid, Size: 1}}
		attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: gid, HostID: gid, Size: 1}}
	}
}

// memoryOf gives the bytes that a process holds, without the program's own code. One that is gone holds none.
func memoryOf(pid int64) (bytes int64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	for line := range strings.Lines(string(status)) {
		if field, value, _ := strings.Cut(line, ":"); field == "RssAnon" || field == "RssShmem" || field == "VmSwap" {
			var kibibytes int64
			_, _ = fmt.Sscan(value, &kibibytes)
			bytes += kibibytes << 10
		}
	}
	return bytes
}
