//go:build !linux

package chromium

import "os/exec"

const hasNamespaces = false

// confine has nothing to add here: Chromium exits when its pipe to this process closes.
func confine(*exec.Cmd, bool) {}

// memoryOf cannot measure a process here.
func memoryOf(int64) int64 { return 0 }
