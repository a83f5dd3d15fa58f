package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/nodionbot/conformance/internal/outfile"
	"github.com/nodionbot/conformance/spec/internal/show/report"
)

// A reportFile is one format of the report, and where it goes.
type reportFile struct {
	flag, usage, path string
	write             func(io.Writer, *report.Report) error
	file              *os.File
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

// create empties the files before the run, so that a bad path costs no time and
// no earlier verdict is left if this run dies. It refuses the files in taken. The
// caller must call finish even after an error.
func (files reportFiles) create(taken ...string) error {
	var errs []error
	for _, f := range files {
		if f.path == "" || looksLikeFlag(f.path) {
			continue
		}
		var err error
		if f.file, err = outfile.Create(f.path, taken...); err != nil {
			errs = append(errs, fmt.Errorf("--%s: %w", f.flag, err))
		}
		taken = append(taken, f.path)
	}
	return errors.Join(errs...)
}

func (files reportFiles) any() bool {
	return slices.ContainsFunc(files, func(f *reportFile) bool { return f.file != nil })
}

func (files reportFiles) finish(r *report.Report) error {
	var errs []error
	for _, f := range files {
		if f.file == nil {
			continue
		}
		buffer := bufio.NewWriter(f.file)
		if err := errors.Join(f.write(buffer, r), buffer.Flush(), f.file.Close()); err != nil {
			errs = append(errs, fmt.Errorf("--%s: %w", f.flag, err))
		}
	}
	return errors.Join(errs...)
}
