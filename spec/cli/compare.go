package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nodionbot/conformance/internal/outfile"
	"github.com/nodionbot/conformance/spec/internal/show/compare"
	"github.com/nodionbot/conformance/spec/internal/show/report"
)

var compareFormats = map[string]func(io.Writer, *compare.Comparison) error{
	"text": compare.Text, "markdown": compare.Markdown, "html": compare.HTML,
}

type compareCommand struct {
	format, html string
	behaviour    bool
}

func newCompareCommand() *cobra.Command {
	c := &compareCommand{}
	cmd := &cobra.Command{
		Use:   "compare A.json B.json...",
		Short: "Set the reports of several runs side by side",
		Long: `Print a matrix of rules by implementation, from reports of "run --json".
With two reports, also list what changed from the first to the second.

Exit code 0: nothing regressed. 1: a case is now broken or skipped or, with --behaviour,
the two differ. 2: there is no verdict, because a run had none, or the second lacks
cases or has another profile. A case that is now skipped counts as a regression, since a
lost capability could hide any failure. One that was not judged before does not.

--strict and --known-failing in a run change nothing here. --behaviour ignores times,
tunnels, resends, the order of overlapping calls, texts, and header values that are hidden
or new each time. It also shows how each target answers the open points of SPEC.md, which a
run asks after its cases if it has --json or --html and no --case. A report may be 256 MiB.`,
		Example: `  conformance compare main.json branch.json
  conformance compare --behaviour old.json rewrite.json
  conformance compare --html matrix.html ours.json colly.json scrapy.json`,
		Args: cobra.MinimumNArgs(2),
		RunE: c.run,
	}
	cmd.Flags().StringVar(&c.format, "format", "text", "the output's `FORMAT`: text, markdown or html")
	cmd.Flags().StringVar(&c.html, "html", "", "write the comparison for browsers to `FILE` too")
	cmd.Flags().BoolVar(&c.behaviour, "behaviour", false, "list where two targets sent other requests or gave other outcomes, though both pass")
	complete(cmd, "format", func() []string { return slices.Sorted(maps.Keys(compareFormats)) })
	return cmd
}

func (c *compareCommand) run(cmd *cobra.Command, files []string) error {
	write, ok := compareFormats[strings.ToLower(c.format)]
	switch {
	case !ok:
		return fmt.Errorf("--format is text, markdown or html, not %q", c.format)
	case c.behaviour && len(files) != 2:
		return fmt.Errorf("--behaviour compares two reports, not %d", len(files))
	}
	if err := cmp.Or(requireValues(cmd), c.emptyHTML(files)); err != nil {
		return err
	}
	inputs := make([]compare.Input, len(files))
	for i, file := range files {
		r, err := readReport(file)
		if err != nil {
			return err
		}
		inputs[i] = compare.Input{File: file, Report: r}
	}
	comparison := compare.New(inputs)
	if c.behaviour {
		comparison.CompareBehaviour()
	}
	// The file comes first, since a closed pipe on stdout ends the process.
	if err := errors.Join(c.writeHTML(comparison), write(cmd.OutOrStdout(), comparison)); err != nil {
		return err
	}
	if err := comparison.Doubt(); err != nil {
		return fmt.Errorf("no verdict: %w", err)
	}
	if comparison.Regressed() || comparison.Behaviour.Differs() {
		return errBroken
	}
	return nil
}

// emptyHTML empties the file first, so that no earlier comparison is left if this one fails.
// It refuses a report, which is what `--html a.json b.json c.json` names when FILE is forgotten.
func (c *compareCommand) emptyHTML(files []string) error {
	if c.html == "" || looksLikeFlag(c.html) {
		return nil
	}
	if info, err := os.Stat(c.html); err == nil && info.Mode().IsRegular() && outfile.Check(c.html, files...) == nil {
		if _, err := readReport(c.html); err == nil {
			return fmt.Errorf("--html: %s is a JSON report, and would be overwritten", c.html)
		}
	}
	if err := outfile.Empty(c.html, files...); err != nil {
		return fmt.Errorf("--html: %w", err)
	}
	return nil
}

func (c *compareCommand) writeHTML(comparison *compare.Comparison) error {
	if c.html == "" {
		return nil
	}
	return outfile.Replace(c.html, func(w io.Writer) error { return compare.HTML(w, comparison) })
}

func readReport(path string) (*report.Report, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	r, err := report.Read(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return r, nil
}
