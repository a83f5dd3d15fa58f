package cli

import (
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/nodionbot/conformance/spec/internal/rule"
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

	var rules []string
	for _, r := range rule.All() {
		rules = append(rules, r.ID)
	}
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("rule", cobra.FixedCompletions(rules, cobra.ShellCompDirectiveNoFileComp))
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

	profiles := profilesWith(func(rule.Profile) bool { return true })
	_ = cmd.RegisterFlagCompletionFunc("profile", cobra.FixedCompletions(profiles, cobra.ShellCompDirectiveNoFileComp))
}

func (f *queryFlags) suite() (scenario.Suite, error) {
	query := f.query
	for _, dir := range f.fixtures {
		query.Folders = append(query.Folders, scenario.Folder{FS: os.DirFS(dir), Name: filepath.ToSlash(dir)})
	}
	return query.Select()
}
