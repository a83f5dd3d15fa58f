package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
	"github.com/nodionbot/conformance/spec/internal/show/report"
	"github.com/nodionbot/conformance/spec/internal/sides"
	"github.com/nodionbot/conformance/spec/internal/suite"
)

type runCommand struct {
	program         program
	target          targetFlags
	query           queryFlags
	known           knownFlags
	require, labels []string
	reports         reportFiles
	strict, verbose bool
}

func newRunCommand(p program) *cobra.Command {
	c := &runCommand{program: p}
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Play the cases against a target, and give a verdict",
		Long: `Play the cases against a target, and give a verdict.

Exit code 0: every chosen rule held. 1: one is broken, or a known failure passes.
2: there is no verdict, as when a MUST rule, or under --strict any, could not be judged.
The chosen rules are those that --rule names, or else those of the chosen cases.

A call that outlasts --call-timeout is a hang. What its case showed until then counts. A program
that the harness started is restarted, and the case is played again alone. The run ends early
only if three plain fetches then hang too.

Under --crawl, the seed page is on a host of its own if the crawler follows links to other hosts.
A crawler that refuses a forbidden seed is given each case's URL itself. Under --exec, at most two
commands run at once for each core. Under --clock or --intercept, an adapter plays one case at a
time, and keeps its own capability "clock" if it has it.

Report files are emptied before the run and replaced whole after it, also when there is no
verdict. A file that the command reads is never written over. NO_COLOR turns colour off.

--write-known-failing keeps your comments, and leaves the exit code alone. With --known-failing,
it keeps the entries that still fail or were not checked. It names no generated case, since
those change: where only they fail it lists the model's case for the rule, and where they hang it
writes "#: hangs TABLE". A run that was cut short writes nothing. The file may be 1 MiB.`,
		Example: `  conformance run --strict
  conformance run --target http://127.0.0.1:8080 --rule cache --rule outage.stale
  conformance run --exec 'curl -sSL {url}' --profile rfc9309 --token curl
  conformance run --mcp 'nodionbot mcp --proxy {proxy} --ca-file {ca_file}'
  conformance run --exec 'wget -r -t1 -P {state} {url}' --crawl --profile rfc9309 --token Wget
  conformance run --start ./my-service --http http://127.0.0.1:8080/scrape \
      --http-body '{"url": "{url}"}' --http-text data.markdown
  conformance run --start './my-adapter --port 8080' --target http://127.0.0.1:8080 \
      --known-failing known-failing.txt --junit junit.xml --html report.html`,
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error { return c.run(cmd) },
	}
	c.target.registerAdapter(cmd)
	c.target.registerOthers(cmd)
	c.target.registerJobs(cmd)
	c.query.register(cmd)
	cmd.Flags().StringSliceVar(&c.target.skip, "skip", nil, "do not play the case, table, rule or family with this `ID`; may be repeated")
	cmd.Flags().StringSliceVar(&c.require, "require", nil, "also give no verdict if the target lacks this `CAPABILITY`; none drops the default, that the chosen rules are judged")
	complete(cmd, "require", func() []string { return strings.Fields("none " + strings.Trim(fmt.Sprint(scenario.Needs), "[]")) })
	cmd.Flags().StringArrayVar(&c.labels, "label", nil, "put this `NAME=VALUE`, such as a commit, into every report; may be repeated")
	c.known.register(cmd)
	c.reports = registerReportFiles(cmd)
	cmd.Flags().BoolVar(&c.strict, "strict", false, "fail on a broken SHOULD too")
	cmd.Flags().BoolVarP(&c.verbose, "verbose", "v", false, "print every broken case in full, however many there are")
	return cmd
}

func (c *runCommand) run(cmd *cobra.Command) error {
	c.target.noteSecrets(cmd, c.program.secrets)
	run := report.Run{Harness: c.program.version, Started: time.Now(), Command: rerunCommand(c.program, cmd)}
	mistake := c.prepare(cmd, &run)
	if mistake == nil {
		c.judge(cmd, &run)
	} else {
		run.Run = unplayed(run.Terms, mistake)
	}
	mask := c.program.secrets.Mask
	run.Target.Name, run.Target.Version, run.Obstacles.Err = mask(run.Target.Name), mask(run.Target.Version), c.program.secrets.MaskError(run.Obstacles.Err)
	run.Duration, run.TextOnly = time.Since(run.Started), !c.reports.any()

	// The files come first, since a closed pipe on stdout ends the process.
	r := report.New(run)
	err := c.reports.write(r)
	if mistake != nil {
		return errors.Join(mistake, err)
	}
	err = errors.Join(err, c.known.save(run.Run, cmd.ErrOrStderr()), report.Text(cmd.OutOrStdout(), r, c.verbose))
	switch suite.Standalone(run.Run) {
	case outcome.NoVerdict:
		return errors.Join(target.WithLog(errors.New("no verdict: "+r.Error), target.LogOf(run.Obstacles.Err)), err)
	case outcome.Fail:
		if err = errors.Join(run.Obstacles.Err, err); err != nil {
			c.program.complain(cmd.ErrOrStderr(), err)
		}
		return errBroken
	case outcome.Pass:
	}
	return err
}

// unplayed is a run that ended before its first case.
func unplayed(terms outcome.Terms, err error) outcome.Run {
	return outcome.NewLedger(terms, target.Description{Offers: scenario.Needs}).Close(terms.Suite.Cases, err)
}

// prepare finds every mistake in the flags and their files, before the target is touched.
func (c *runCommand) prepare(cmd *cobra.Command, run *report.Run) (err error) {
	run.Strict = c.strict
	inputs := inputFiles(cmd)
	if err := errors.Join(c.reports.empty(append(inputs, c.known.from, c.known.to)...), c.target.validate(cmd)); err != nil {
		return err
	}
	if err := run.Demand(c.require); err != nil {
		return fmt.Errorf("--require: %w", err)
	}
	if run.Labels, err = parseLabels(c.labels); err != nil {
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

func parseLabels(pairs []string) (map[string]string, error) {
	labels := map[string]string{}
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		if name == "" || value == "" {
			return nil, fmt.Errorf("--label %.80q is not of the form NAME=VALUE", pair)
		}
		if _, taken := labels[name]; taken {
			return nil, fmt.Errorf("--label %.80s is given twice", name)
		}
		labels[name] = value
	}
	return labels, nil
}

func (c *runCommand) judge(cmd *cobra.Command, run *report.Run) {
	ctx := cmd.Context()
	var later cleanups
	defer later.run()
	var progress *report.Progress // nothing is told before it is set
	c.target.notify = func(text string) { progress.Note(c.program.secrets.Mask(text)) }
	r, err := c.target.connect(ctx, c.program, run.Suite.Profile, &later)
	if err != nil {
		run.Run = unplayed(run.Terms, err)
		return
	}
	mask := c.program.secrets.Mask
	progress = report.StartProgress(cmd.ErrOrStderr(), report.Target{Name: mask(r.Target().Name), Version: mask(r.Target().Version)}, run.Suite)
	defer progress.Close()
	run.Run = r.Judge(ctx, run.Terms, progress.Add)
	run.Hints = append(r.Hints(), c.target.launcher.Hints()...)
	if flags := cmd.Flags(); run.Obstacles.Err == nil && !flags.Changed("case") && (flags.Changed("json") || flags.Changed("html")) {
		run.Sides = sides.Find(ctx, r.Stage, run.Suite)
	}
	for _, client := range r.Clients() {
		run.Clients = append(run.Clients, report.Client(client))
	}
	run.Obstacles.Err = c.target.explain(ctx, run.Obstacles.Err)
}
