package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nodionbot/conformance/spec/internal/report"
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
		RunE: func(cmd *cobra.Command, args []string) error {
			profiles := []string{query.query.Profile}
			if !cmd.Flags().Changed("profile") {
				profiles = profilesWith(func(rule.Profile) bool { return true })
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

// A sheet is the text about one rule or case.
type sheet struct{ strings.Builder }

func (s *sheet) field(name string, values ...string) {
	if value := strings.Join(values, ", "); value != "" {
		fmt.Fprintf(s, "  %-9s %s\n", name, report.Plain(value))
	}
}

func (s *sheet) block(heading, text string) {
	fmt.Fprintf(s, "\n%s\n\n%s\n", report.Plain(heading), specdoc.Indent(specdoc.Lines(strings.TrimRight(text, "\n")), 2))
}

func (s *sheet) rule(e specdoc.Entry) {
	fmt.Fprintf(s, "%s (%s): %s\n", e.ID, specdoc.Grade(e.Rule), e.Statement)
	s.field("should", e.Soft)
	s.field("source", e.Source)
	s.field("untested", e.Untested)
	s.field("profiles", profilesWith(func(p rule.Profile) bool {
		_, has := p.Find(e.ID)
		return has
	})...)
	for _, point := range e.Open {
		s.field("open", point.Question+" The reference: "+point.Reference)
	}
	if e.Example == nil {
		return
	}
	s.block("Example, "+e.Example.ID+": "+e.Example.Title, specdoc.Story(e.Example))
	var tables []string
	for _, c := range e.Cases {
		tables = append(tables, c.Table)
	}
	s.block("Cases", strings.Join(slices.Compact(tables), "\n"))
}

func (s *sheet) scenario(c *scenario.Case, suite scenario.Suite) {
	fmt.Fprintf(s, "%s (%s): %s\n", c.ID, c.Level(suite.Profile), report.Plain(c.Title))
	for _, id := range c.Rules {
		r, _ := suite.Profile.Find(id)
		s.field("rule", id+": "+r.Statement)
		if c.Soft {
			s.field("should", r.Soft)
		}
	}
	s.field("source", c.Source)
	s.field("profiles", profilesWith(c.In)...)
	var needs, rows []string
	for _, need := range c.Needs {
		needs = append(needs, string(need))
	}
	for _, row := range suite.Cases {
		if row.Table == c.Table && row != c {
			rows = append(rows, row.ID)
		}
	}
	s.field("needs", needs...)
	s.field("see also", rows...)
	s.block("What happens (a bare path is on http://site.test)", specdoc.Story(c))
	s.block("As written at "+c.Position.String(), c.YAML)
}

func profilesWith(fits func(rule.Profile) bool) []string {
	var names []string
	for _, p := range rule.Profiles() {
		if fits(p) {
			names = append(names, p.Name)
		}
	}
	return names
}
