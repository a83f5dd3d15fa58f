package generate

import (
	"slices"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/rule"
)

// A share is a theme's part of every run. Its first cases need nothing of a
// target, and are few, since a command is started anew for each call.
type share struct {
	theme       Theme
	bare, total int
}

var shares = []share{
	{Crowd, 0, 1}, {HangUps, 0, 4}, {Blocks, 0, 6}, {Restarts, 0, 12}, {Replicas, 0, 20},
	{Streaks, 0, 13}, {Histories, 0, 24}, {Chains, 20, 60}, {Pages, 15, 60}, {Files, 30, 90},
}

// sliceSeed is not the default of `conformance explore`, which therefore tries other cases.
const sliceSeed = 0

// Slice gives the generated cases that are part of every run.
func Slice(p rule.Profile) []*scenario.Case {
	g := New(p, sliceSeed)
	var cases []*scenario.Case
	for _, s := range shares {
		for number := 1; number <= s.total; number++ {
			// A service or an MCP server has a memory, and under --clock a clock, but nothing more.
			offers := func(need scenario.Need) bool {
				return number > s.bare && (number%3 != 0 || need == scenario.NeedMemory || need == scenario.NeedClock || slices.Contains(s.theme.needs, need))
			}
			if g.Fits(s.theme, offers) {
				cases = append(cases, g.Case(s.theme, number, offers))
			}
		}
	}
	return cases
}
