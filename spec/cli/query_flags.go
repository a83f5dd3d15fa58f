package cli

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/nodionbot/conformance/spec/internal/scenario"
)

// queryFlags choose cases.
type queryFlags struct {
	query    scenario.Query
	fixtures []string
}

func (f *queryFlags) register(cmd *cobra.Command) {
	f.registerSource(cmd)
	flags := cmd.Flags()
	flags.StringSliceVar(&f.query.Rules, "rule", nil, "only the cases of this rule `ID` or family; may be repeated")
	flags.StringSliceVar(&f.query.Cases, "case", nil, "only the case with this `ID`; may be repeated")
	complete(cmd, "rule", ruleNames)
	complete(cmd, "case", f.caseNames)
}

// registerSource adds the flags that say which cases there are, without narrowing them.
func (f *queryFlags) registerSource(cmd *cobra.Command) {
	f.registerProfile(cmd)
	cmd.Flags().StringArrayVar(&f.fixtures, "fixtures", nil, "add the scenario files below `DIR`; may be repeated")
	_ = cmd.MarkFlagDirname("fixtures")
}

func (f *queryFlags) registerProfile(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.query.Profile, "profile", "nodionbot", "the `NAME` of the promises to judge by")
	flags.StringVar(&f.query.Token, "token", "", "the crawler's product token, a `NAME`, under profile rfc9309 (default NodionBot)")
	complete(cmd, "profile", profileNames)
}

func (f *queryFlags) suite() (scenario.Suite, error) {
	query := f.query
	for i, dir := range f.fixtures {
		if slices.Contains(f.fixtures[:i], dir) {
			continue // cobra parses the flags twice for a completion
		}
		query.Folders = append(query.Folders, scenario.Folder{FS: os.DirFS(dir), Name: filepath.ToSlash(dir)})
	}
	return query.Select()
}

// caseNames gives the ids of the cases that the flags so far leave to choose from.
func (f *queryFlags) caseNames() []string {
	open := *f
	open.query.Cases = nil
	suite, _ := open.suite() // the command itself will name the fault
	var names []string
	for _, c := range suite.Cases {
		names = append(names, c.ID)
	}
	return names
}
