//go:build !linux

package chromium

import "os/exec"

func confinements() []confinement { return []confinement{{}} }

// confine has nothing to add here: Chromium exits when its pipe to this process closes.
func confine(*exec.Cmd, confinement) {}

// memoryOf cannot measure a process here.
func memoryOf(int64) int64 { return 0 }
