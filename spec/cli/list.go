package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/internal/show/report"
	"github.com/nodionbot/conformance/spec/internal/show/specdoc"
)

func newListCommand() *cobra.Command {
	var query queryFlags
	var rules, profiles bool
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the cases, the rules or the profiles",
		Example: `  conformance list --rule cache
  conformance list --rules --profile applebot
  conformance list --rules --policy bot.yaml
  conformance list --profiles`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			switch out := cmd.OutOrStdout(); {
			case profiles:
				return listProfiles(out)
			case rules:
				return listRules(out, query)
			default:
				return listCases(out, query)
			}
		},
	}
	query.register(cmd)
	cmd.Flags().BoolVar(&rules, "rules", false, "list the profile's rules instead")
	cmd.Flags().BoolVar(&profiles, "profiles", false, "list the profiles instead")
	cmd.MarkFlagsMutuallyExclusive("rules", "profiles")
	cmd.MarkFlagsMutuallyExclusive("rules", "case")
	return cmd
}

func listCases(w io.Writer, query queryFlags) error {
	suite, err := query.suite()
	if err != nil {
		return err
	}
	table := newTable(w, "case", "level", "rules", "title")
	for _, c := range suite.Cases {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", c.ID, c.Level(suite.Profile), strings.Join(c.Rules, ","), report.Plain(c.Title))
	}
	return table.Flush()
}

// listRules applies --rule itself, since a rule with no case is listed too.
func listRules(w io.Writer, query queryFlags) error {
	names := query.query.Rules
	query.query.Rules = nil
	suite, err := query.suite()
	if err != nil {
		return err
	}
	rules := suite.Profile.Rules()
	if len(names) > 0 {
		if rules, err = rulesNamed(suite.Profile, names...); err != nil {
			return err
		}
	}
	return writeRules(w, rules, suite)
}

// rulesNamed gives the rules of a profile that have one of these ids or families.
func rulesNamed(profile rule.Profile, names ...string) ([]rule.Rule, error) {
	wanted := map[string]bool{}
	for _, name := range names {
		key := strings.ToLower(strings.TrimSpace(name))
		if !slices.ContainsFunc(profile.Rules(), func(r rule.Rule) bool { return r.ID == key || r.Family() == key }) {
			return nil, fmt.Errorf("%s has no rule or family called %q; see `conformance list --rules`", profile, name)
		}
		wanted[key] = true
	}
	return slices.DeleteFunc(profile.Rules(), func(r rule.Rule) bool { return !wanted[r.ID] && !wanted[r.Family()] }), nil
}

func writeRules(w io.Writer, rules []rule.Rule, suite scenario.Suite) error {
	table := newTable(w, "rule", "level", "cases", "statement")
	for _, r := range rules {
		fmt.Fprintf(table, "%s\t%s\t%d\t%s\n", r.ID, specdoc.Grade(r), len(specdoc.NewEntry(r, suite).Cases), r.Statement)
	}
	return table.Flush()
}

func listProfiles(w io.Writer) error {
	table := newTable(w, "profile", "token", "for")
	for _, p := range rule.Profiles() {
		fmt.Fprintf(table, "%s\t%s\t%s\n", p.Name, p.Token, p.Summary)
	}
	return table.Flush()
}

func newTable(w io.Writer, headings ...string) *tabwriter.Writer {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, strings.Join(headings, "\t"))
	return table
}
