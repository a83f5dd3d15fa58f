package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/nodionbot/conformance/spec/internal/cases/plan"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/internal/show/report"
	"github.com/nodionbot/conformance/spec/policy"
)

// queryFlags choose cases.
type queryFlags struct {
	cmd      *cobra.Command
	query    scenario.Query
	policy   string
	fixtures []string
	added    plan.Options
}

func (f *queryFlags) register(cmd *cobra.Command) {
	f.registerSource(cmd)
	flags := cmd.Flags()
	flags.StringSliceVar(&f.query.Rules, "rule", nil, "only the cases of this rule `ID` or family; may be repeated")
	flags.StringSliceVar(&f.query.Cases, "case", nil, "only the case with this `ID`; may be repeated")
	flags.BoolVar(&f.added.Thorough, "thorough", false, "vary every written case in every way, and try every short pattern and file")
	flags.StringSliceVar(&f.added.Classes, "class", nil, "only the cases of this `CLASS`: written, varied, generated or model; may be repeated")
	complete(cmd, "class", scenario.ClassNames)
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
	flags.StringVar(&f.query.Profile, "profile", policy.Default, "the `NAME` of the promises to judge by")
	flags.StringVar(&f.query.Token, "token", "", "the crawler's product token, a `NAME`, under a profile for any crawler, such as rfc9309")
	flags.StringVar(&f.policy, "policy", "", "go by the policy in this `FILE`, instead of a profile")
	complete(cmd, "profile", policy.Names)
	_ = cmd.MarkFlagFilename("policy", "yaml", "yml")
	cmd.MarkFlagsMutuallyExclusive("policy", "profile")
	f.cmd = cmd
}

// resolve gives the query with its policy file read and its folders opened.
func (f *queryFlags) resolve() (scenario.Query, error) {
	query := f.query
	for i, dir := range f.fixtures {
		if slices.Contains(f.fixtures[:i], dir) {
			continue // cobra parses the flags twice for a completion
		}
		query.Folders = append(query.Folders, scenario.Folder{FS: os.DirFS(dir), Name: filepath.ToSlash(dir)})
	}
	if !f.cmd.Flags().Changed("policy") { // an empty name, as from an unset variable, must not choose the default
		return query, nil
	}
	p, err := policy.Load(f.policy)
	query.Policy = &p
	return query, err
}

// profile is for a command that plays no written case.
func (f *queryFlags) profile() (rule.Profile, error) {
	query, err := f.resolve()
	if err != nil {
		return rule.Profile{}, err
	}
	profile, err := query.FindProfile()
	f.warn(profile.Policy.Warnings())
	return profile, err
}

func (f *queryFlags) warn(warnings []string) {
	for _, warning := range warnings {
		fmt.Fprintln(f.cmd.ErrOrStderr(), "conformance: warning:", report.Plain(warning))
	}
}

func (f *queryFlags) suite() (scenario.Suite, error) {
	query, err := f.resolve()
	if err != nil {
		return scenario.Suite{}, err
	}
	suite, err := plan.Select(query, f.added)
	f.warn(suite.Warnings)
	return suite, err
}

// caseNames gives the ids of the cases that the flags so far leave to choose from.
func (f *queryFlags) caseNames() []string {
	query, _ := f.resolve() // the command itself will name a mistake
	query.Cases = nil
	suite, _ := plan.Select(query, f.added)
	var names []string
	for _, c := range suite.Cases {
		names = append(names, c.ID)
	}
	return names
}
