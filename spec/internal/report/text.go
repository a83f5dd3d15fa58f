package report

import (
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/internal/runner"
)

// Text writes each failure, and then a table by rule family.
func Text(w io.Writer, run *Run) error {
	for _, result := range run.Results {
		if len(result.Mismatches) > 0 {
			fmt.Fprintln(w, Failure(result, run.Profile, run.Command))
		}
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "family\tpassed\tfailed\twarned\tskipped")
	for _, family := range rule.Families() {
		counts := map[runner.Status]int{}
		for _, result := range run.Results {
			if result.Case.Tests(family.Name) {
				counts[result.Status]++
			}
		}
		if len(counts) > 0 {
			fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\n", family.Name, counts[runner.Passed], counts[runner.Failed], counts[runner.Warned], counts[runner.Skipped])
		}
	}
	fmt.Fprintf(table, "all cases\t%d\t%d\t%d\t%d\n", run.Count(runner.Passed), run.Count(runner.Failed), run.Count(runner.Warned), run.Count(runner.Skipped))
	return table.Flush()
}
