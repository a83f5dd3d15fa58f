package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/nodionbot/conformance/internal/outfile"
	"github.com/nodionbot/conformance/spec/internal/show/report"
)

// A reportFile is one format of the report, and where it goes.
type reportFile struct {
	flag, usage, path string
	write             func(io.Writer, *report.Report) error
	// usable is set once the path has been checked.
	usable bool
}

type reportFiles []*reportFile

func registerReportFiles(cmd *cobra.Command) reportFiles {
	files := reportFiles{
		{flag: "json", usage: "write a JSON report to `FILE`", write: report.JSON},
		{flag: "junit", usage: "write a JUnit XML report to `FILE`", write: report.JUnit},
		{flag: "html", usage: "write a report for browsers to `FILE`", write: report.HTML},
	}
	for _, f := range files {
		cmd.Flags().StringVar(&f.path, f.flag, "", f.usage)
	}
	return files
}

// empty clears the files before the run, so that a bad path costs no time and no
// earlier verdict is left if this run dies. It refuses the files in taken.
func (files reportFiles) empty(taken ...string) error {
	var errs []error
	for _, f := range files {
		if f.path == "" || looksLikeFlag(f.path) {
			continue
		}
		err := outfile.Empty(f.path, taken...)
		if f.usable, taken = err == nil, append(taken, f.path); err != nil {
			errs = append(errs, fmt.Errorf("--%s: %w", f.flag, err))
		}
	}
	return errors.Join(errs...)
}

func (files reportFiles) any() bool {
	return slices.ContainsFunc(files, func(f *reportFile) bool { return f.usable })
}

func (files reportFiles) write(r *report.Report) error {
	var errs []error
	for _, f := range files {
		if !f.usable {
			continue
		}
		if err := outfile.Replace(f.path, func(w io.Writer) error { return f.write(w, r) }); err != nil {
			errs = append(errs, fmt.Errorf("--%s: %w", f.flag, err))
		}
	}
	return errors.Join(errs...)
}
