package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nodionbot/conformance/spec/internal/doctor"
	"github.com/nodionbot/conformance/spec/internal/drive/play"
	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/internal/show/report"
)

type doctorCommand struct {
	program program
	target  targetFlags
	query   queryFlags
}

func newDoctorCommand(p program) *cobra.Command {
	c := &doctorCommand{program: p}
	cmd := &cobra.Command{
		Use:   "doctor [--config FILE | --target URL]",
		Short: "Check a config file or an adapter step by step, and say what to fix",
		Long: `Check a config file or an adapter step by step, and say what to fix. It judges no promise.

With --config, it starts the service, and tries each call and each field that the file maps.

An adapter answers five calls, in JSON over HTTP:

  GET    /v1/info                   200 {name, version, capabilities, max_instances}
  POST   /v1/instances              {profile, token, proxy, ca_pem, now} -> 201 {id}
  POST   /v1/instances/{id}/clock   {now} -> 204
  POST   /v1/instances/{id}/fetch   {url} -> 200 {outcome, reason, url, status, text, truncated}
  DELETE /v1/instances/{id}         204

An instance sends every request through its proxy, and trusts its ca_pem.
The outcome is delivered, refused, withheld or failed. See docs/adapter-protocol.md.

Exit code 0: the set-up is sound. 1: a step failed. 2: it could not be reached.`,
		Example: `  conformance doctor --config conformance.yaml
  conformance doctor --target http://127.0.0.1:8080
  conformance doctor --target http://127.0.0.1:8080 --profile rfc9309 --token MyBot`,
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error { return c.run(cmd) },
	}
	c.target.registerAdapter(cmd)
	c.target.command.register(cmd)
	c.target.launch.register(cmd)
	c.query.registerProfile(cmd)
	return cmd
}

func (c *doctorCommand) run(cmd *cobra.Command) error {
	c.target.noteSecrets(cmd, c.program.secrets)
	if err := c.target.validate(cmd); err != nil {
		return err
	}
	profile, err := c.query.profile()
	if err != nil {
		return err
	}
	out, sound, mask := cmd.OutOrStdout(), true, c.program.secrets.Mask
	subject, err := c.examine(cmd.Context(), profile, func(f doctor.Finding) {
		const indent = "                 "
		fmt.Fprintf(out, "%-4s  %-9s  %s\n", f.Status, f.Step, report.Plain(strings.ReplaceAll(mask(f.Seen), "\n", "; ")))
		for line := range strings.Lines(report.PlainLines(mask(f.Log))) {
			fmt.Fprintf(out, "%s| %s\n", indent, strings.TrimSuffix(line, "\n"))
		}
		if f.Fix != "" {
			fmt.Fprintf(out, "%sFix: %s\n", indent, report.Plain(mask(f.Fix)))
		}
		sound = sound && f.Status != doctor.Failed
	})
	switch {
	case err != nil:
		return err
	case !sound:
		return errBroken
	}
	fmt.Fprintf(out, "\nThe %s is sound. Next: %s\n", subject, rerunCommand(c.program, cmd))
	return nil
}

// examine checks an adapter's side of the protocol or, for all else, the way in which the target is set up.
func (c *doctorCommand) examine(ctx context.Context, profile rule.Profile, tell func(doctor.Finding)) (subject string, err error) {
	var later cleanups
	defer later.run()
	t := &c.target
	if t.service == nil && t.command.exec == "" && t.command.mcp == "" && !t.launch.clock && !t.launch.intercept {
		adapter, _, err := t.openAdapter(ctx, c.program, profile, &later)
		if err != nil {
			return "", err
		}
		return "adapter", doctor.Examine(ctx, adapter, play.Options{Profile: profile, Listen: t.listen, Advertise: t.advertise}, tell)
	}
	t.jobs = 1
	r, err := t.connect(ctx, c.program, profile, &later)
	if err != nil {
		return "", err
	}
	if err := doctor.ExamineSetUp(ctx, r.Stage, t.service, tell); err != nil {
		return "", err
	}
	for _, hint := range t.launcher.Hints() {
		tell(doctor.Finding{Step: "real time", Status: doctor.Warned, Seen: hint})
	}
	return "set-up", nil
}
