package vary

import (
	"slices"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
)

// aboutStoredFiles are the rules that depend on a service's stored copy of robots.txt, or of a file like it.
var aboutStoredFiles = []string{"robots.redirected", "robots.html", "group", "match", "parse", "signal", "tdmrep", "usage", "training"}

var deploymentVariations = []variation{
	{
		name: "on-every-replica", says: "on every replica", bothWays: true, apply: onEveryReplica,
		about: slices.Concat([]string{"demand", "robots"}, aboutEachCall),
	},
	{
		name: "from-another-replica", says: "by the copy that another replica read", about: aboutStoredFiles, bothWays: true,
		apply: func(c *scenario.Case) bool { return primed(c, 1) && sendCalls(c, 2) },
	},
	{
		name: "after-a-restart", says: "by the copy that was read before a restart", about: aboutStoredFiles,
		apply: func(c *scenario.Case) bool {
			return primed(c, 0, scenario.Step{Kind: scenario.Restart, Position: c.Position, Rules: c.Rules})
		},
	},
}

// canRepeat reports whether more calls leave a case's checks true.
func canRepeat(c *scenario.Case) bool {
	counts := func(t scenario.Traffic) bool { return t.MinGap+t.MaxGap > 0 || t.Heeds421 }
	quotas := func(t scenario.Traffic) bool {
		return slices.ContainsFunc(t.AtMost, func(q scenario.Quota) bool { return !scenario.IsRobots(q.URL) })
	}
	return !hasSequence(c) && !anyAnswer(c, isTimed) && !asksForRobots(c) && !anyTraffic(c, counts) && !anyTraffic(c, quotas) &&
		!anyCall(c, func(s scenario.Step, _ scenario.Call) bool { return s.Kind != scenario.Fetch })
}

func onEveryReplica(c *scenario.Case) bool {
	c.Needs = append(c.Needs, scenario.NeedReplicas) // with one, it would be the written case again
	return canRepeat(c) && sendCalls(c, scenario.EveryReplica)
}

// sendCalls gives a replica to the calls that name none.
func sendCalls(c *scenario.Case, replica int) bool {
	for _, step := range c.Steps {
		for i, call := range step.Calls {
			if call.Replica == 0 {
				step.Calls[i].Replica = replica
			}
		}
	}
	return true
}

// primed prepends a call that makes a replica cache the robots.txt of the case's first page, followed by the
// steps of then. It reports false if that would upset the case's checks.
func primed(c *scenario.Case, replica int, then ...scenario.Step) bool {
	watchesReads := func(t scenario.Traffic) bool { return t.Confined || t.Asks != nil || t.Reaches != nil }
	first := c.Steps[0]
	if !canRepeat(c) || anyTraffic(c, watchesReads) || first.Calls == nil {
		return false
	}
	call := scenario.Call{Position: first.Position, URL: first.Calls[0].URL, Replica: replica}
	primer := scenario.Step{Position: first.Position, Kind: scenario.Fetch, Calls: []scenario.Call{call}, Rules: first.Rules}
	c.Steps = slices.Concat([]scenario.Step{primer}, then, c.Steps)
	c.Needs = append(c.Needs, scenario.NeedMemory)
	return true
}

// isDeployed reports whether a case is about a deployment already. No variation knows its steps.
func isDeployed(c *scenario.Case) bool {
	return slices.ContainsFunc(c.Needs, func(n scenario.Need) bool {
		return n == scenario.NeedRestart || n == scenario.NeedReplicas || n == scenario.NeedLiveBlock || n == scenario.NeedAbandon
	})
}
