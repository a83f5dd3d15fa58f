// Package doctor checks an adapter's wiring, or a service's mapping, step by step, and
// says what to fix. It judges no promise: a fetcher that keeps none can be set up soundly.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/play"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/internal/judge/model"
	"github.com/nodionbot/conformance/spec/protocol"
)

// A Status says how a step ended.
type Status string

const (
	// OK means that the step found nothing wrong.
	OK Status = "ok"
	// Skipped means that the step does not apply, or that an earlier one failed.
	Skipped Status = "skip"
	// Warned means a departure from the protocol that spoils no verdict.
	Warned Status = "warn"
	// Failed means that no verdict can be trusted until it is fixed.
	Failed Status = "FAIL"
)

// A Finding is the end of one step. Seen may quote the target.
type Finding struct {
	Step      string
	Status    Status
	Seen, Fix string
	// Log is the end of the target's own output, where that may show the cause.
	Log string
}

func ok(format string, args ...any) Finding {
	return Finding{Status: OK, Seen: fmt.Sprintf(format, args...)}
}

func skip(why string) Finding { return Finding{Status: Skipped, Seen: why} }

func fail(fix, format string, args ...any) Finding {
	return Finding{Status: Failed, Seen: fmt.Sprintf(format, args...), Fix: fix}
}

// A step is one check of the set-up. Its check returns an error if a call breaks the protocol.
type step struct {
	name  string
	needs scenario.Need
	// After a vital step has failed, the later ones are skipped: they would fail for the same cause.
	vital bool
	check func(*doctor, context.Context) (Finding, error)
	// calls says what the step's calls must answer.
	calls string
}

const fetchCall = `Answer a fetch call with 200 and a result, for a refusal or a failure too: {"outcome": "delivered", "url", "status", "text", "truncated"}.`

var steps = []step{
	{name: "instance", vital: true, check: (*doctor).instance,
		calls: `Answer POST /v1/instances with 201 and {"id": "..."}, and DELETE /v1/instances/{id} with 204. If the adapter lacks this profile, name one that it has with --profile.`},
	{name: "proxy", vital: true, check: (*doctor).proxy, calls: fetchCall},
	{name: "CA", check: (*doctor).ca, calls: fetchCall},
	{name: "clock", needs: scenario.NeedClock, check: (*doctor).clock,
		calls: `Answer POST /v1/instances/{id}/clock with 204, or take "clock" out of the capabilities.`},
	{name: "isolation", check: (*doctor).isolation,
		calls: `Let several instances be open at once, or declare "max_instances": 1.`},
	{name: "overlap", check: (*doctor).overlap, calls: overlapFix},
	{name: "blocklist", needs: scenario.NeedBlocklist, check: (*doctor).blocklist, calls: fetchCall},
	{name: "timeout", needs: scenario.NeedTimeout, check: (*doctor).timeout, calls: timeoutFix},
	{name: "max_chars", needs: scenario.NeedMaxChars, check: (*doctor).maxChars, calls: fetchCall},
	{name: "batch", needs: scenario.NeedBatch, check: (*doctor).batch, calls: batchFix},
	{name: "restart", needs: scenario.NeedRestart, check: withFix((*doctor).restart, restartFix), calls: restartFix},
	{name: "replicas", needs: scenario.NeedReplicas, check: withFix((*doctor).replicas, replicasFix), calls: replicasFix},
	{name: "live_block", needs: scenario.NeedLiveBlock, check: withFix((*doctor).liveBlock, liveBlockFix), calls: liveBlockFix},
	{name: "abandon", needs: scenario.NeedAbandon, check: (*doctor).abandon, calls: abandonFix},
	{name: "errors", check: (*doctor).errorReplies, calls: errorsFix},
}

type doctor struct {
	adapter *target.Adapter
	runner  *play.Stage
	profile string
	// service is what a config file maps. It is empty for other targets.
	service target.ServiceOptions
}

// Examine tells report of each step as it ends. An error means that the adapter
// could not be examined at all.
func Examine(ctx context.Context, adapter *target.Adapter, options play.Options, report func(Finding)) error {
	description, err := adapter.Describe(ctx)
	if dial, is := errors.AsType[*net.OpError](err); is && dial.Op == "dial" {
		return fmt.Errorf("%w\nStart the adapter, and give --target its address, without /v1", err)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	found := info(description, err)
	found.Step = "info"
	if report(found); err != nil {
		return nil
	}

	options.Jobs = 2 // one more than a single instance needs, for isolation
	r, err := play.NewStage(ctx, adapter, options)
	if err != nil {
		return err
	}
	defer r.Close()
	d := &doctor{adapter: adapter, runner: r, profile: options.Profile.Name}
	return d.takeAll(ctx, steps, report)
}

func (d *doctor) takeAll(ctx context.Context, steps []step, report func(Finding)) error {
	blocker := ""
	for _, s := range steps {
		found := skip("fix " + blocker + " first")
		if blocker == "" {
			found = d.take(ctx, s)
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if found.Status == Failed && s.vital {
			blocker = s.name
		}
		found.Step = s.name
		report(found)
	}
	return nil
}

func (d *doctor) take(ctx context.Context, s step) Finding {
	if s.needs != "" && !d.runner.Target().Has(s.needs) {
		return skip("not declared, so a run skips the cases that need it")
	}
	found, err := s.check(d, ctx)
	if err != nil {
		found = fail(s.calls, "%v", err)
		found.Log = target.LogOf(err)
	}
	return found
}

func info(description target.Description, err error) Finding {
	if err != nil {
		return fail(`Answer GET /v1/info with 200 and {"name", "version", "capabilities": [...]}. Give --target the address without /v1.`, "%v", err)
	}
	var known, unknown []string
	for _, offer := range description.Offers {
		switch {
		case offer == scenario.NeedMemory || offer == scenario.NeedResults:
		case offer == scenario.NeedFTP, offer == scenario.NeedRender, slices.ContainsFunc(steps, func(s step) bool { return s.needs != "" && s.needs == offer }):
			known = append(known, string(offer))
		default:
			unknown = append(unknown, string(offer))
		}
	}
	if unknown != nil {
		return Finding{
			Status: Warned, Seen: fmt.Sprintf("the capabilities %.40q mean nothing to the harness", unknown),
			Fix: "The capabilities are clock, blocklist, timeout, max_chars, batch, ftp, render, restart, replicas, live_block and abandon.",
		}
	}
	return ok("%.80s %.40s; capabilities: %s", description.Name, description.Version, cmp.Or(strings.Join(known, ", "), "none"))
}

// with runs a check on a new instance, which it then deletes.
func (d *doctor) with(ctx context.Context, adjust func(*protocol.InstanceConfig), check func(*play.Session) (Finding, error)) (Finding, error) {
	s, err := d.runner.Open(ctx, adjust)
	if err != nil {
		return Finding{}, err
	}
	found, err := check(s)
	return found, cmp.Or(err, s.Close(ctx))
}

// An origin is one that the target has never met. Its robots.txt allows all.
type origin string

func newOrigin(scheme string, sessions ...*play.Session) origin {
	o := origin(scheme + "://" + play.NewHost())
	for _, s := range sessions {
		_ = s.Web().Serve(o.robots(), fakeweb.Text("User-agent: *\nAllow: /\n")) // fails only for a bad URL
	}
	return o
}

func (o origin) page(name string) string { return string(o) + "/" + name }
func (o origin) robots() string          { return o.page("robots.txt") }

func replyOf(v play.Visit) string {
	return fmt.Sprintf("%.300s", model.Describe(v.Replies[0].Result))
}
