package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/internal/scenario"
	"github.com/nodionbot/conformance/spec/internal/specdoc"
)

func newExplainCommand() *cobra.Command {
	var query queryFlags
	cmd := &cobra.Command{
		Use:   "explain ID",
		Short: "Explain a rule, a family of rules or a case",
		Long: `Explain a rule, a family of rules or a case.

Without --profile, the first profile that has the id is taken.`,
		Example: `  conformance explain outage.stale
  conformance explain cache
  conformance explain robots.missing --profile rfc9309
  conformance explain copy-lasts-thirty-days`,
		Args: cobra.ExactArgs(1),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return append(ruleNames(), query.caseNames()...), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			profiles := []string{query.query.Profile}
			if !cmd.Flags().Changed("profile") {
				profiles = profileNames()
			}
			return explain(cmd.OutOrStdout(), args[0], query, profiles)
		},
	}
	query.registerSource(cmd)
	return cmd
}

func explain(w io.Writer, id string, query queryFlags, profiles []string) error {
	for _, profile := range profiles {
		query.query.Profile = profile
		suite, err := query.suite()
		if err != nil {
			return err
		}
		if text := explanation(strings.ToLower(strings.TrimSpace(id)), suite); text != "" {
			_, err := io.WriteString(w, text)
			return err
		}
	}
	where := ""
	if len(profiles) == 1 {
		where = " in profile " + profiles[0]
	}
	return fmt.Errorf("no rule, family or case%s is called %q; see `conformance list` and `conformance list --rules`", where, id)
}

// explanation is empty if the suite has nothing with this id.
func explanation(id string, suite scenario.Suite) string {
	var out sheet
	if r, found := suite.Profile.Find(id); found {
		out.rule(specdoc.NewEntry(r, suite))
	} else if rules, err := rulesNamed(suite.Profile, id); err == nil {
		family, _ := rule.FindFamily(id)
		fmt.Fprintf(&out, "%s: %s\n\n", family.Name, family.Title)
		_ = writeRules(&out, rules, suite) // a strings.Builder cannot fail
	} else if i := slices.IndexFunc(suite.Cases, func(c *scenario.Case) bool { return c.Named(id) }); i >= 0 {
		out.scenario(suite.Cases[i], suite)
	}
	return out.String()
}
