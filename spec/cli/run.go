package cli

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/internal/judge/sides"
	"github.com/nodionbot/conformance/spec/internal/show/report"
	"github.com/nodionbot/conformance/spec/internal/suite"
)

type runCommand struct {
	program         program
	target          targetFlags
	query           queryFlags
	known           knownFlags
	require         requireFlags
	reports         reportFiles
	strict, verbose bool
}

func newRunCommand(p program) *cobra.Command {
	c := &runCommand{program: p}
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Play the cases against a target, and give a verdict",
		Long: `Play the cases against a target, and give a verdict.

Exit code 0: the target conforms. 1: it broke a rule, or a known failure passes.
2: there is no verdict.`,
		Example: `  conformance run --strict
  conformance run --target http://127.0.0.1:8080 --rule cache --rule outage.stale
  conformance run --exec 'curl -sSL {url}' --profile rfc9309 --token curl
  conformance run --mcp 'nodionbot mcp --proxy {proxy} --ca-file {ca_file}'
  conformance run --exec 'wget -r -t1 -P {state} {url}' --crawl --profile rfc9309 --token Wget
  conformance run --start ./my-service --http http://127.0.0.1:8080/scrape \
      --http-body '{"url": "{url}"}' --http-text data.markdown
  conformance run --start './my-adapter --port 8080' --target http://127.0.0.1:8080 --require clock \
      --known-failing known-failing.txt --junit junit.xml --html report.html`,
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error { return c.run(cmd) },
	}
	c.target.registerAdapter(cmd)
	c.target.registerOthers(cmd)
	c.target.registerJobs(cmd)
	c.query.register(cmd)
	cmd.Flags().StringSliceVar(&c.target.skip, "skip", nil, "do not play the case, table, rule or family with this `ID`; may be repeated")
	c.require.register(cmd)
	c.known.register(cmd)
	c.reports = registerReportFiles(cmd)
	cmd.Flags().BoolVar(&c.strict, "strict", false, "fail on a broken SHOULD too")
	cmd.Flags().BoolVarP(&c.verbose, "verbose", "v", false, "print every broken case in full, however many there are")
	return cmd
}

func (c *runCommand) run(cmd *cobra.Command) error {
	run := report.Run{Strict: c.strict, Harness: c.program.version, Started: time.Now(), Command: rerunCommand(c.program, cmd)}
	run.Err = c.prepare(cmd, &run)
	prepared := run.Err == nil
	if prepared {
		run.Err = c.play(cmd, &run)
	}
	run.Duration, run.Known = time.Since(run.Started), run.Known.Given(run.Suite, run.Verdicts)

	run.TextOnly = !c.reports.any()

	// The files come first, since a closed pipe on stdout ends the process.
	r := report.New(run)
	err := c.reports.finish(r)
	if !prepared {
		return errors.Join(run.Err, err)
	}
	err = errors.Join(err, c.known.save(run, r, cmd.ErrOrStderr()), report.Text(cmd.OutOrStdout(), r, c.verbose))
	switch {
	case r.Verdict == report.NoVerdict:
		return errors.Join(target.WithLog(errors.New("no verdict: "+r.Error), target.LogOf(run.Err)), err)
	case r.Verdict == report.Fail && err == nil:
		return errBroken
	}
	return err
}

// prepare finds every mistake in the flags and their files, before the target is touched.
func (c *runCommand) prepare(cmd *cobra.Command, run *report.Run) (err error) {
	inputs := inputFiles(cmd)
	if err := errors.Join(c.reports.create(append(inputs, c.known.from, c.known.to)...), c.target.validate(cmd), c.require.validate()); err != nil {
		return err
	}
	if run.Suite, err = c.query.suite(); err != nil {
		return err
	}
	for _, name := range c.target.skip {
		if !slices.ContainsFunc(run.Suite.All, func(c *scenario.Case) bool { return c.Named(name) || c.Tests(name) }) {
			return fmt.Errorf("--skip: profile %s has no case, table, tested rule or family called %q; see `conformance list`", run.Suite.Profile.Name, name)
		}
	}
	run.Known, err = c.known.load(run.Suite, inputs)
	return err
}

func (c *runCommand) play(cmd *cobra.Command, run *report.Run) error {
	ctx := cmd.Context()
	var later cleanups
	defer later.run()
	r, err := c.target.connect(ctx, c.program, run.Suite.Profile, c.strict, &later)
	if err != nil {
		return err
	}
	run.Target = r.Target()
	if err := c.require.check(run, c.known.from); err != nil {
		return err
	}
	progress := report.StartProgress(cmd.ErrOrStderr(), *run)
	defer progress.Close()
	run.Verdicts, err = suite.Standalone(ctx, r, run.Suite, progress.Add)
	run.Hints = r.Hints()
	if flags := cmd.Flags(); err == nil && !flags.Changed("case") && (flags.Changed("json") || flags.Changed("html")) {
		run.Sides = sides.Find(ctx, r, run.Suite, c.target.crawl)
	}
	return c.target.explain(ctx, err)
}
