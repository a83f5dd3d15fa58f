package cli

import (
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nodionbot/conformance/spec/internal/compare"
	"github.com/nodionbot/conformance/spec/internal/report"
)

var compareFormats = map[string]func(io.Writer, *compare.Comparison) error{
	"text": compare.Text, "markdown": compare.Markdown, "html": compare.HTML,
}

func newCompareCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "compare A.json B.json...",
		Short: "Set the reports of several runs side by side",
		Long: `Print a matrix of rules by implementation, from reports of "run --json".
With two reports, also list what changed from the first to the second.

Exit code 0: nothing regressed. 1: a case is now broken or skipped. 2: there is no
verdict, because a run had none, or the second lacks cases or has another profile.`,
		Example: `  conformance compare main.json branch.json
  conformance compare --format html ours.json colly.json scrapy.json > matrix.html`,
		Args: cobra.MinimumNArgs(2),
		RunE: func(cmd *cobra.Command, files []string) error { return runCompare(cmd.OutOrStdout(), format, files) },
	}
	cmd.Flags().StringVar(&format, "format", "text", "the output's `FORMAT`: text, markdown or html")
	complete(cmd, "format", func() []string { return slices.Sorted(maps.Keys(compareFormats)) })
	return cmd
}

func runCompare(out io.Writer, format string, files []string) error {
	write, ok := compareFormats[strings.ToLower(format)]
	if !ok {
		return fmt.Errorf("--format is text, markdown or html, not %q", format)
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
	if err := write(out, comparison); err != nil {
		return err
	}
	if err := comparison.Doubt(); err != nil {
		return fmt.Errorf("no verdict: %w", err)
	}
	if comparison.Regressed() {
		return errBroken
	}
	return nil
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
