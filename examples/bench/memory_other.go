//go:build !unix

package main

import (
	"math"
	"os"
)

// peakMemory is unknown on this system.
func peakMemory(*os.ProcessState) float64 {
	return math.NaN()
}
