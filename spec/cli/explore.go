package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/explore"
	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/internal/show/report"
)

type exploreCommand struct {
	program   program
	target    targetFlags
	query     queryFlags
	seed      uint64
	timelines int
	strict    bool
	// hasClock is known once the target is reached.
	hasClock bool
}

func newExploreCommand(p program) *cobra.Command {
	c := &exploreCommand{program: p}
	cmd := &cobra.Command{
		Use:   "explore",
		Short: "Search random cases for bugs that no case of a run shows",
		Long: `Play random timelines, and judge every request and reply by the model of the policy.
Each has a robots.txt file, a set of pages, chains of redirects and, for a target
with a clock, a long history of changes and outages.

A failure is shrunk to a minimal scenario, and printed as a file for
'run --fixtures'. A broken SHOULD is printed too, but fails only with --strict.

Exit code 0: the target conforms. 1: it broke a rule. 2: there is no verdict.`,
		Example: `  conformance explore --target http://127.0.0.1:8080
  conformance explore --target http://127.0.0.1:8080 --seed 7 --strict > cases/found.yaml`,
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error { return c.run(cmd) },
	}
	c.target.registerAdapter(cmd)
	c.target.command.register(cmd)
	c.target.launch.register(cmd)
	c.target.registerJobs(cmd)
	c.query.registerProfile(cmd)
	cmd.Flags().Uint64Var(&c.seed, "seed", 1, "the same `N` gives the same timelines")
	cmd.Flags().IntVar(&c.timelines, "timelines", 200, "play at most `N` timelines")
	cmd.Flags().BoolVar(&c.strict, "strict", false, "fail on a broken SHOULD too")
	return cmd
}

func (c *exploreCommand) run(cmd *cobra.Command) error {
	c.target.noteSecrets(cmd, c.program.secrets)
	if c.timelines < 1 {
		return errors.New("--timelines must be at least 1")
	}
	if err := c.target.validate(cmd); err != nil {
		return err
	}
	profile, err := c.query.profile()
	if err != nil {
		return err
	}
	found, err := c.search(cmd, profile)
	if err != nil {
		return fmt.Errorf("no verdict: %w", err)
	}
	if found == nil {
		caveat := ""
		if !c.hasClock {
			caveat = " The target lacks `clock`, so no time window was tried."
		}
		_, err := fmt.Fprintf(cmd.OutOrStdout(), "PASS: no rule was broken (seed %d, timelines: %d).%s\n", c.seed, c.timelines, caveat)
		return err
	}
	if _, err := fmt.Fprint(cmd.OutOrStdout(), findingAsComments(found, profile, c.strict), found.YAML); err != nil {
		return err
	}
	if found.Case.Outcome().Status(c.strict) == outcome.Failed {
		return errBroken
	}
	return nil
}

func (c *exploreCommand) search(cmd *cobra.Command, profile rule.Profile) (*explore.Finding, error) {
	ctx := cmd.Context()
	var later cleanups
	defer later.run()
	r, err := c.target.connect(ctx, c.program, profile, &later)
	if err != nil {
		return nil, err
	}
	c.hasClock = r.Target().Has(scenario.NeedClock)
	progress := report.StartTicker(cmd.ErrOrStderr())
	defer progress.Close()
	found, err := explore.Search{Runner: r, Seed: c.seed, Timelines: c.timelines, Progress: func(done int, shrinking bool) {
		line := fmt.Sprintf("%d/%d timelines", done, c.timelines)
		if shrinking {
			line += ", shrinking a failure"
		}
		progress.Show(done, c.timelines, line, shrinking || done == c.timelines)
	}}.Run(ctx)
	return found, c.target.explain(ctx, err)
}

// findingAsComments explains a finding so that the whole output is still a scenario file.
func findingAsComments(found *explore.Finding, profile rule.Profile, strict bool) string {
	var out strings.Builder
	comment := func(format string, args ...any) {
		// A scenario file may not hold a raw U+FFFD, which a target's text can.
		fmt.Fprintln(&out, "#", strings.ReplaceAll(report.Plain(fmt.Sprintf(format, args...)), "\uFFFD", `\uFFFD`))
	}
	gravest := found.Case.Outcome()
	comment("%s: timeline %d broke a %s.", strings.ToUpper(string(gravest.Status(strict))), found.Timeline, gravest.Level)
	for _, id := range found.Case.Broken() {
		r, _ := profile.Find(id)
		comment("rule      %s: %s", id, r.Statement)
		if gravest.Level != r.Level && r.Soft != "" {
			comment("          SHOULD: %s", r.Soft)
		}
	}
	for _, m := range found.Case.Findings {
		comment("expected  %s", m.Expected)
		comment("actual    %s", m.Actual)
	}
	comment("To replay it, save this as DIR/found.yaml, and add to `conformance run`: --fixtures DIR --case %s", found.Case.ID)
	return out.String()
}
