package cli

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/nodionbot/conformance/spec/internal/report"
	"github.com/nodionbot/conformance/spec/internal/runner"
	"github.com/nodionbot/conformance/spec/internal/suite"
)

type runCommand struct {
	program program
	target  targetFlags
	query   queryFlags
	strict  bool
}

func newRunCommand(p program) *cobra.Command {
	c := &runCommand{program: p}
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Play the cases against a target, and give a verdict",
		Long: `Play the cases against a target, and give a verdict.

Exit code 0: the target conforms. 1: it broke a rule. 2: there is no verdict.`,
		Example: `  conformance run --strict
  conformance run --target http://127.0.0.1:8080 --rule cache --rule outage.stale`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return c.run(cmd) },
	}
	c.target.register(cmd)
	c.query.register(cmd)
	cmd.Flags().BoolVar(&c.strict, "strict", false, "fail on a broken SHOULD too")
	return cmd
}

func (c *runCommand) run(cmd *cobra.Command) error {
	if err := c.target.validate(cmd); err != nil {
		return err
	}
	cases, err := c.query.suite()
	if err != nil {
		return err
	}
	run := &report.Run{
		Profile: cases.Profile, Strict: c.strict, Planned: len(cases.Cases),
		Started: time.Now(), Command: rerunCommand(c.program, cmd),
	}
	var later cleanups
	defer later.run()
	r, err := c.target.connect(cmd.Context(), c.program, cases.Profile, c.strict, &later)
	if run.Err = err; err == nil {
		run.Target = r.Target()
		run.Results, run.Err = suite.Standalone(cmd.Context(), r, cases, func(runner.Result) {})
	}
	run.Duration = time.Since(run.Started)

	if err := report.Text(cmd.OutOrStdout(), run); err != nil {
		return err
	}
	if err := run.NoVerdict(); err != nil {
		return fmt.Errorf("no verdict: %w", err)
	}
	if run.Count(runner.Failed) > 0 {
		return errBroken
	}
	return nil
}
