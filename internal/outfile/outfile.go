// Package outfile writes a command's output files: whole or not at all, and never over a file that the command reads.
package outfile

import (
	"fmt"
	"os"
	"path/filepath"
)

// Check gives an error if path is one of the other files under any name: by
// another spelling, or by a link. The files need not exist. Empty names are ignored.
func Check(path string, others ...string) error {
	for _, other := range others {
		if path != "" && other != "" && same(path, other) {
			return fmt.Errorf("%s is named twice, and would be overwritten", path)
		}
	}
	return nil
}

func same(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA != nil && errB != nil {
		dirA, _ := os.Stat(filepath.Dir(a))
		dirB, _ := os.Stat(filepath.Dir(b))
		return filepath.Base(a) == filepath.Base(b) && os.SameFile(dirA, dirB)
	}
	// A terminal, a pipe or /dev/null loses nothing by being written to.
	return os.SameFile(infoA, infoB) && infoA.Mode().IsRegular()
}
