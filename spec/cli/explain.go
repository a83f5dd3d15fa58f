package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nodionbot/conformance/spec/internal/cases/plan"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/internal/show/specdoc"
)

func newExplainCommand() *cobra.Command {
	var query queryFlags
	cmd := &cobra.Command{
		Use:   "explain ID",
		Short: "Explain a rule, a family of rules or a case",
		Long: `Explain a rule, a family of rules or a case.

Without --profile or --policy, the first profile that has the id is taken.`,
		Example: `  conformance explain outage.stale
  conformance explain cache
  conformance explain robots.missing --profile rfc9309
  conformance explain copy-lasts-thirty-days`,
		Args: cobra.ExactArgs(1),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return append(ruleNames(), query.caseNames()...), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			explain := explainAnywhere
			if givenOf(cmd, "profile", "policy") != nil {
				explain = explainInProfile
			}
			text, err := explain(strings.ToLower(strings.TrimSpace(args[0])), query)
			if err == nil {
				_, err = io.WriteString(cmd.OutOrStdout(), text)
			}
			return err
		},
	}
	query.registerSource(cmd)
	return cmd
}

const noSuchID = "no rule, family or case%s is called %q; see `conformance list` and `conformance list --rules`"

func explainInProfile(id string, query queryFlags) (string, error) {
	suite, err := query.suite()
	if err != nil {
		return "", err
	}
	if text := explanation(id, suite); text != "" {
		return text, nil
	}
	return "", fmt.Errorf(noSuchID, " in "+suite.Profile.String(), id)
}

// explainAnywhere also tries the sample policies, for what only a policy file brings.
func explainAnywhere(id string, flags queryFlags) (string, error) {
	query, err := flags.resolve()
	if err != nil {
		return "", err
	}
	for _, p := range slices.Concat(rule.Profiles(), rule.Samples()) {
		if query.Profile = p.Name; !p.Policy.IsBuiltIn() {
			query.Policy = &p.Policy
		}
		if query.Token != "" && !p.TakesToken() && !strings.EqualFold(query.Token, p.Token) {
			continue
		}
		suite, err := plan.Select(query, plan.Options{})
		if err != nil {
			return "", err
		}
		if text := explanation(id, suite); text != "" {
			return text, nil
		}
	}
	return "", fmt.Errorf(noSuchID, "", id)
}

// explanation is empty if the suite has nothing with this id.
func explanation(id string, suite scenario.Suite) string {
	var out sheet
	if r, found := suite.Profile.Find(id); found {
		out.rule(specdoc.NewEntry(r, suite))
	} else if rules, err := rulesNamed(suite.Profile, id); err == nil {
		family := rule.FamilyOf(id)
		fmt.Fprintf(&out, "%s: %s\n\n", family.Name, family.Title)
		_ = writeRules(&out, rules, suite) // a strings.Builder cannot fail
	} else if i := slices.IndexFunc(suite.Cases, func(c *scenario.Case) bool { return c.Named(id) }); i >= 0 {
		out.scenario(suite.Cases[i], suite)
	}
	return out.String()
}
