// Command mutate changes Go files of the reference mechanically, one change at a time, and
// lets the harness alone judge each result. It builds with -overlay, and so edits no file.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

var (
	sample = flag.Int("sample", 0, "judge only so many mutants, chosen by the seed; 0 judges all")
	seed   = flag.Uint64("seed", 1, "the seed of the sample")
	only   = flag.String("only", "", "judge only the mutants whose line of output holds this text")
)

// policies are the flags under each of which a mutant is judged.
var policies = []string{
	"--profile=nodionbot", "--policy=internal/testing/mutate/policy.yaml", "--profile=ai-training",
	"--profile=claudebot", "--profile=applebot", "--profile=googlebot", "--profile=adsbot-google",
}

// A fate is what came of a mutant.
type fate string

const (
	unbuilt  fate = "does not compile"
	failed   fate = "fails"
	stopped  fate = "gets no verdict" // it crashes or hangs, which is no pass
	survived fate = "SURVIVES"
)

// longestRun ends a mutant that loops for ever.
const longestRun = 10 * time.Minute

func main() {
	flag.Parse()
	if err := judgeAll(flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func judgeAll(paths []string) error {
	var mutants []mutant
	for _, path := range paths {
		more, err := mutantsOf(path)
		if err != nil {
			return err
		}
		mutants = append(mutants, more...)
	}
	mutants = slices.DeleteFunc(mutants, func(m mutant) bool { return !strings.Contains(m.String(), *only) })
	folder, err := os.MkdirTemp("", "mutate")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	if *sample == 0 {
		*sample = len(mutants)
	}
	fmt.Printf("%d mutants in %d files\n", len(mutants), len(paths))
	counts, judged := map[fate]int{}, 0
	for _, i := range rand.New(rand.NewPCG(*seed, 0)).Perm(len(mutants)) {
		result, err := judge(mutants[i], folder)
		if err != nil {
			return err
		}
		fmt.Printf("%-16s %s\n", result, mutants[i])
		if counts[result]++; result != unbuilt {
			judged++
		}
		if judged == *sample {
			break
		}
	}
	fmt.Printf("%d judged: %d fail, %d get no verdict, %d survive\n", judged, counts[failed], counts[stopped], counts[survived])
	return nil
}

func judge(m mutant, folder string) (fate, error) {
	program := filepath.Join(folder, "conformance")
	overlay, err := writeOverlay(m, folder)
	if err != nil {
		return "", err
	}
	err = exec.Command("go", "build", "-overlay", overlay, "-ldflags=-s -w", "-o", program, "./cmd/conformance").Run()
	if errors.As(err, new(*exec.ExitError)) {
		return unbuilt, nil
	} else if err != nil {
		return "", err
	}
	for _, policy := range policies {
		// The written cases come first, since they take a third of the time and catch most.
		for _, choice := range [][]string{{"--class", "written"}, nil} {
			if result, err := play(program, append([]string{"run", "--strict", "--require", "none", policy}, choice...)); result != survived {
				return result, err
			}
		}
	}
	return survived, nil
}

func play(program string, args []string) (fate, error) {
	ctx, cancel := context.WithTimeout(context.Background(), longestRun)
	defer cancel()
	err := exec.CommandContext(ctx, program, args...).Run()
	switch exit, ran := errors.AsType[*exec.ExitError](err); {
	case err == nil:
		return survived, nil
	case !ran:
		return "", err
	case exit.ExitCode() == 1:
		return failed, nil
	}
	return stopped, nil
}

func writeOverlay(m mutant, folder string) (string, error) {
	source, err := m.source()
	if err != nil {
		return "", err
	}
	changed, overlay := filepath.Join(folder, "mutant.go"), filepath.Join(folder, "overlay.json")
	text, err := json.Marshal(map[string]any{"Replace": map[string]string{m.at.Filename: changed}})
	return overlay, errors.Join(err, os.WriteFile(changed, source, 0o600), os.WriteFile(overlay, text, 0o600))
}
