//go:build unix

package main

import (
	"os"
	"syscall"
)

// peakMemory is in a unit that differs between systems, so it serves for ratios alone.
func peakMemory(process *os.ProcessState) float64 {
	return float64(process.SysUsage().(*syscall.Rusage).Maxrss)
}
