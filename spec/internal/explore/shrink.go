package explore

import (
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/nodionbot/conformance/spec/internal/cases/generate"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/policy"
)

// shrinkBudget bounds the calls that are played to shrink one failure. Only a crowd comes near it.
const shrinkBudget = 60_000

// An edit makes a copy of a case shorter or plainer. The model judges whatever is left.
type edit func(*scenario.Case)

// shrink keeps each edit after which the case still fails, until none does.
func shrink(c *scenario.Case, p policy.Policy, fails func(*scenario.Case) (bool, error)) (*scenario.Case, error) {
	budget := shrinkBudget
	for progress := true; progress; {
		progress = false
		for i, all := 0, edits(c, p); i < len(all) && budget > 0; i++ {
			candidate := c.Clone()
			all[i](candidate)
			if tidy(candidate); len(candidate.Steps) == 0 || generate.YAML(candidate) == generate.YAML(c) {
				continue
			}
			failed, err := fails(candidate)
			if err != nil {
				return nil, err
			}
			for _, step := range candidate.Steps {
				budget -= len(step.Calls)
			}
			if failed {
				c, all, progress, i = candidate, edits(candidate, p), true, i-1
			}
		}
	}
	return c.Clone(), nil
}

// edits lists the boldest first.
func edits(c *scenario.Case, p policy.Policy) []edit {
	all := slices.Concat(
		removals(c, func(c *scenario.Case) *[]scenario.Step { return &c.Steps }),
		removals(c, func(c *scenario.Case) *[]scenario.Script { return &c.Web }),
		removals(c, func(c *scenario.Case) *[]string { return &c.Blocked }),
	)
	for i, step := range c.Steps {
		at := func(c *scenario.Case) *scenario.Step { return &c.Steps[i] }
		all = slices.Concat(all,
			removals(c, func(c *scenario.Case) *[]scenario.Call { return &at(c).Calls }),
			removals(c, func(c *scenario.Case) *[]scenario.Script { return &at(c).Serve }),
			removals(c, func(c *scenario.Case) *[]string { return &at(c).Domains }),
			[]edit{func(c *scenario.Case) { at(c).MaxChars = 0 }},
		)
		for n, call := range step.Calls {
			if call.Replica == scenario.EveryReplica {
				all = append(all, func(c *scenario.Case) { at(c).Calls[n].Replica = 0 })
			}
		}
		if len(step.Calls) == 1 {
			all = append(all, func(c *scenario.Case) { at(c).Kind = scenario.Fetch })
		}
		for _, d := range plainWaits(p) {
			if d < step.Wait {
				all = append(all, func(c *scenario.Case) { at(c).Wait = d })
			}
		}
		for n := range step.Serve {
			all = append(all, plainerAnswers(c, func(c *scenario.Case) *scenario.Answer { return &at(c).Serve[n].Answers[0] })...)
		}
	}
	for n := range c.Web {
		all = append(all, plainerAnswers(c, func(c *scenario.Case) *scenario.Answer { return &c.Web[n].Answers[0] })...)
	}
	return all
}

// removals drops ever shorter runs of a list, from its end.
func removals[T any](c *scenario.Case, list func(*scenario.Case) *[]T) (all []edit) {
	length := len(*list(c))
	for size := length; size > 0; size /= 2 {
		// Short runs are tried at every position, since a wait and its fetch often have to go together.
		stride := size
		if size < 4 {
			stride = 1
		}
		for end := length; end >= size; end -= stride {
			all = append(all, func(c *scenario.Case) { *list(c) = slices.Concat((*list(c))[:end-size], (*list(c))[end:]) })
		}
	}
	return all
}

func plainerAnswers(c *scenario.Case, at func(*scenario.Case) *scenario.Answer) []edit {
	all := append(removals(c, func(c *scenario.Case) *[]scenario.Part { return &at(c).Body }),
		func(c *scenario.Case) { at(c).Encoding, at(c).Chunked = "", false },
		func(c *scenario.Case) { at(c).Fault = "" },
		func(c *scenario.Case) { at(c).Status = http.StatusOK },
	)
	a := at(c)
	if usual, has := map[int]int{3: http.StatusFound, 4: http.StatusNotFound, 5: http.StatusServiceUnavailable}[a.Status/100]; has {
		all = append(all, func(c *scenario.Case) { at(c).Status = usual })
	}
	for _, name := range slices.Sorted(maps.Keys(a.Header)) {
		if name != "Content-Type" {
			all = append(all, func(c *scenario.Case) { delete(at(c).Header, name) })
		}
	}
	for i, part := range a.Body {
		if part.Times > 1 {
			all = append(all, func(c *scenario.Case) { at(c).Body[i].Times /= 2 })
		}
	}
	return all
}

// plainWaits are those that a reader knows at a glance: a second, and a second to each side of a window.
func plainWaits(p policy.Policy) []time.Duration {
	waits := []time.Duration{time.Second}
	for _, window := range []policy.Duration{p.Robots.Retry, p.Robots.RetryStale, p.Robots.Cache, p.Robots.Stale, p.Robots.OpenAfter} {
		if d := time.Duration(window); d > time.Second {
			waits = append(waits, d-time.Second, d+time.Second)
		}
	}
	return waits
}

// tidy drops the steps that an edit has emptied, and joins waits that follow each other.
func tidy(c *scenario.Case) {
	var steps []scenario.Step
	for _, step := range c.Steps {
		switch last := len(steps) - 1; {
		case len(step.Calls)+len(step.Serve)+len(step.Domains) == 0 && step.Wait == 0 && step.Kind != scenario.Restart:
		case step.Kind == scenario.Wait && last >= 0 && steps[last].Kind == scenario.Wait:
			steps[last].Wait += step.Wait
		default:
			steps = append(steps, step)
		}
	}
	c.Steps = steps
}
