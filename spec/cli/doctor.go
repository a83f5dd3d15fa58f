package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/nodionbot/conformance/spec/internal/doctor"
	"github.com/nodionbot/conformance/spec/internal/drive/play"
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
		Use:   "doctor [--target URL]",
		Short: "Check an adapter step by step, and say what to fix",
		Long: `Check an adapter step by step, and say what to fix. It judges no promise.

An adapter answers five calls, in JSON over HTTP:

  GET    /v1/info                   200 {name, version, capabilities, max_instances}
  POST   /v1/instances              {profile, token, proxy, ca_pem, now} -> 201 {id}
  POST   /v1/instances/{id}/clock   {now} -> 204
  POST   /v1/instances/{id}/fetch   {url} -> 200 {outcome, reason, url, status, text, truncated}
  DELETE /v1/instances/{id}         204

An instance sends every request through its proxy, and trusts its ca_pem.
The outcome is delivered, refused, withheld or failed. See docs/adapter-protocol.md.

Exit code 0: the adapter is sound. 1: a step failed. 2: it could not be reached.`,
		Example: `  conformance doctor --target http://127.0.0.1:8080
  conformance doctor --target http://127.0.0.1:8080 --profile rfc9309 --token MyBot`,
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error { return c.run(cmd) },
	}
	c.target.registerAdapter(cmd)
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
	var later cleanups
	defer later.run()
	adapter, _, err := c.target.openAdapter(cmd.Context(), c.program, &later)
	if err != nil {
		return err
	}
	out, sound := cmd.OutOrStdout(), true
	options := play.Options{Profile: profile, Listen: c.target.listen, Advertise: c.target.advertise}
	err = doctor.Examine(cmd.Context(), adapter, options, func(f doctor.Finding) {
		fmt.Fprintf(out, "%-4s  %-9s  %s\n", f.Status, f.Step, report.Plain(f.Seen))
		if f.Fix != "" {
			fmt.Fprintf(out, "%-15s  Fix: %s\n", "", f.Fix)
		}
		sound = sound && f.Status != doctor.Failed
	})
	switch {
	case err != nil:
		return err
	case !sound:
		return errBroken
	}
	fmt.Fprintf(out, "\nThe adapter is sound. Next: %s\n", rerunCommand(c.program, cmd))
	return nil
}
