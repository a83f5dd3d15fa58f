package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/nodionbot/conformance/internal/outfile"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/known"
	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
)

// knownFlags name the list of accepted failures.
type knownFlags struct {
	from, to string
	// older holds the lines whose comments a new list keeps.
	older []string
}

func (f *knownFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.from, "known-failing", "", "let the cases, tables and rules in `FILE` fail or hang; one that passes fails the run")
	cmd.Flags().StringVar(&f.to, "write-known-failing", "", "write the cases that fail to `FILE`, for --known-failing")
}

// load reads the list, and makes sure that the new one can be written.
func (f *knownFlags) load(suite scenario.Suite, inputs []string) (list known.List, err error) {
	if f.from != "" {
		if f.older, err = readLines(f.from); err != nil {
			return list, fmt.Errorf("--known-failing: %w", err)
		}
		if list, err = known.Parse(f.older, f.from, suite); err != nil {
			return list, err
		}
	}
	if f.to == "" {
		return list, nil
	}
	err = cmp.Or(outfile.Check(f.to, inputs...), outfile.Writable(f.to))
	if info, absent := os.Stat(f.to); err == nil && absent == nil && info.Mode().IsRegular() && info.Size() > 0 {
		f.older, err = readLines(f.to)
	}
	if err != nil {
		return list, fmt.Errorf("--write-known-failing: %w", err)
	}
	return list, nil
}

func readLines(path string) ([]string, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return known.ReadLines(file, path)
}

func (f *knownFlags) save(run outcome.Run, notes io.Writer) error {
	if f.to == "" {
		return nil
	}
	if o := run.Obstacles; o.Err != nil || o.Required != nil || o.Recorded != nil || o.NothingJudged && o.Cases == nil {
		return fmt.Errorf("%s was not written, since the run judged less than it should", f.to)
	}
	if err := outfile.Replace(f.to, func(w io.Writer) error {
		_, err := io.WriteString(w, run.Renewed().Text(f.older))
		return err
	}); err != nil {
		return fmt.Errorf("--write-known-failing: %w", err)
	}
	fmt.Fprintf(notes, "Wrote the known failures to %s.\n", f.to)
	return nil
}
