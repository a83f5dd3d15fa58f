package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/nodionbot/conformance/internal/outfile"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/known"
	"github.com/nodionbot/conformance/spec/internal/show/report"
)

// knownFlags name the list of accepted failures.
type knownFlags struct{ from, to string }

func (f *knownFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.from, "known-failing", "", "let the cases, tables and rules in `FILE` fail or hang; one that passes fails the run")
	cmd.Flags().StringVar(&f.to, "write-known-failing", "", "write the cases that fail to `FILE`, for --known-failing")
}

// load reads the list, and makes sure that the new one can be written.
func (f *knownFlags) load(suite scenario.Suite, inputs []string) (known.List, error) {
	if f.to != "" {
		if err := cmp.Or(outfile.Check(f.to, inputs...), writable(f.to)); err != nil {
			return known.List{}, fmt.Errorf("--write-known-failing: %w", err)
		}
	}
	if f.from == "" {
		return known.List{}, nil
	}
	file, err := os.Open(f.from)
	if err != nil {
		return known.List{}, fmt.Errorf("--known-failing: %w", err)
	}
	defer file.Close()
	return known.Read(file, f.from, suite)
}

// writable leaves the file as it is, or absent.
func writable(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if errors.Is(err, fs.ErrNotExist) {
		if file, err = os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o666); err == nil {
			defer os.Remove(path)
		}
	}
	if err != nil {
		return err
	}
	return file.Close()
}

func (f *knownFlags) save(run report.Run, r *report.Report, notes io.Writer) error {
	if f.to == "" {
		return nil
	}
	// Hangs leave no verdict, but they can be listed.
	if r.Verdict == report.NoVerdict && (run.Err != nil || r.Summary.Unplayed > 0 || r.Summary.Hung == 0) {
		return fmt.Errorf("%s was not written, since that takes a verdict", f.to)
	}
	if err := os.WriteFile(f.to, []byte(run.Known.Renew(run.Suite, run.Verdicts, run.Target.Offers)), 0o666); err != nil {
		return fmt.Errorf("--write-known-failing: %w", err)
	}
	fmt.Fprintf(notes, "Wrote the known failures to %s.\n", f.to)
	return nil
}
