package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/internal/show/report"
)

// requireFlags name the capabilities without which there is no verdict.
type requireFlags struct{ names []string }

func (f *requireFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&f.names, "require", nil, "give no verdict if the target lacks this `CAPABILITY`, such as clock; may be repeated")
	complete(cmd, "require", report.Capabilities)
}

func (f *requireFlags) validate() error {
	for i, name := range f.names {
		f.names[i] = strings.ToLower(strings.TrimSpace(name))
		if !slices.Contains(report.Capabilities(), f.names[i]) {
			return fmt.Errorf("--require: no capability is called %q; they are %s", name, strings.Join(report.Capabilities(), ", "))
		}
	}
	return nil
}

// check compares the target with the flag, and with the known-failing file.
func (f *requireFlags) check(run *report.Run, knownFile string) error {
	var required []scenario.Need
	for _, name := range f.names {
		required = append(required, scenario.Need(name))
	}
	if names, remedies := lacking(run.Target, required); names != "" {
		return fmt.Errorf("the target lacks %s, which --require demands%s", names, remedies)
	}
	if names, remedies := lacking(run.Target, run.Known.Capabilities()); names != "" {
		return fmt.Errorf("the target lacks %s, which it had when %s was written, so less would be judged%s\nTo accept that, edit the file's line \"#: capabilities\"", names, knownFile, remedies)
	}
	return nil
}

func lacking(t target.Description, needs []scenario.Need) (names, remedies string) {
	var lacks []string
	for _, need := range needs {
		if !t.Has(need) && !slices.Contains(lacks, string(need)) {
			lacks = append(lacks, string(need))
			remedies += fmt.Sprintf("\n  %s takes %s", need, report.Remedy(need))
		}
	}
	return strings.Join(lacks, ", "), remedies
}
