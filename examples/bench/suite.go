package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
)

// A program is one of the project's commands, built into a folder that is the caller's to remove.
type program struct {
	dir, path string
}

func build(name string) (program, error) {
	dir, err := os.MkdirTemp("", "bench")
	if err != nil {
		return program{}, err
	}
	cmd := exec.Command("go", "build", "-o", dir, "./cmd/"+name)
	cmd.Dir = "../.."
	_, err = output(cmd)
	return program{dir, filepath.Join(dir, name)}, err
}

func output(cmd *exec.Cmd) (string, error) {
	out, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	return string(out), nil
}

var allPassed = regexp.MustCompile(`strict: (\d+) passed(, \d+ not chosen)? \(`)

// runSuite gives the number of cases, all of which must pass, and the run's peak memory.
func (p program) runSuite(args ...string) (cases int, peak float64, err error) {
	cmd := exec.Command(p.path, append([]string{"run", "--strict"}, args...)...)
	text, err := output(cmd)
	if err != nil {
		return 0, 0, err
	}
	passed := allPassed.FindStringSubmatch(text)
	if passed == nil {
		return 0, 0, errors.New("the run skipped cases")
	}
	cases, err = strconv.Atoi(passed[1])
	return cases, peakMemory(cmd.ProcessState), err
}

// addedForACommand compares a whole run of a command with one of the written cases alone.
func addedForACommand(m meter) ([]row, error) {
	conformance, err := build("conformance")
	defer os.RemoveAll(conformance.dir)
	if err != nil {
		return nil, err
	}
	judge := func(args ...string) work {
		return func() error {
			cmd := exec.Command(conformance.path, append([]string{"run", "--exec", "curl --disable -sSL {url}"}, args...)...)
			if _, err := output(cmd); cmd.ProcessState.ExitCode() != 1 { // curl breaks the rules
				return fmt.Errorf("curl got no verdict: %w", err)
			}
			return nil
		}
	}
	m.rounds = min(m.rounds, 3)
	c, err := m.compare(judge(), judge("--class", "written"))
	return []row{speedRow("the whole suite on `--exec curl`", "its written cases", c, 1, 0.5)}, err
}

// growthRule has few cases of its own, so that the generated ones make up the run.
const growthRule = "match.tie"

const generatedCase = `version: 1
cases:
  - id: generated-%d
    title: Allow wins a tie, before and after the file is read again
    rules: [` + growthRule + `]
    robots: "User-agent: *\nDisallow: /\nDisallow: /%[1]d\nAllow: /%[1]d"
    steps:
      - {fetch: /%[1]d, expect: delivered}
      - wait: 25h
      - {fetch: /%[1]d, expect: delivered}
      - {fetch: /other, expect: {refused: robots_disallow}}
`

func caseGrowth(m meter) ([]row, error) {
	const usualCases = 300
	conformance, err := build("conformance")
	defer os.RemoveAll(conformance.dir)
	if err != nil {
		return nil, err
	}
	builtIn, _, err := conformance.runSuite("--class", "written", "--rule", growthRule)
	if err != nil {
		return nil, err
	}
	var runs [2]work
	var peaks [2]float64
	for side, want := range []int{usualCases, 10 * usualCases} {
		dir := filepath.Join(conformance.dir, fmt.Sprint(want))
		if err := writeCases(dir, want-builtIn); err != nil {
			return nil, err
		}
		runs[side] = func() (err error) {
			var cases int
			cases, peaks[side], err = conformance.runSuite("--class", "written", "--rule", growthRule, "--fixtures", dir)
			if err == nil && cases != want {
				err = fmt.Errorf("%d cases ran, not %d", cases, want)
			}
			return err
		}
	}
	m.rounds = min(m.rounds, 3)
	c, err := m.compare(runs[0], runs[1])
	c.a.bytes, c.b.bytes = peaks[0], peaks[1]
	return growthRow("cases in a run", fmt.Sprint(usualCases), c), err
}

func writeCases(dir string, count int) error {
	err := os.Mkdir(dir, 0o700)
	for i := 0; i < count && err == nil; i++ {
		err = os.WriteFile(filepath.Join(dir, fmt.Sprintf("%d.yaml", i)), fmt.Appendf(nil, generatedCase, i), 0o600)
	}
	return err
}
