// Package ruling holds the answer to "does this forbid the page?", which the
// open points of the rules can leave undecided.
package ruling

import "slices"

// A Ruling lists the answers that a correct fetcher could reach. If both
// MayForbid and MayAllow are set, the question is open.
type Ruling struct {
	MayForbid, MayAllow bool
	// Why quotes what decides, such as a line of robots.txt.
	Why string
	// Rules are those that a wrong answer most likely breaks, and Suspects those
	// that could also explain it.
	Rules, Suspects []string
}

// Free is the ruling where nothing speaks of the page.
func Free() Ruling { return Ruling{MayAllow: true} }

// Open is the ruling that accepts either answer.
func Open() Ruling { return Ruling{MayAllow: true, MayForbid: true} }

// Or joins the rulings of two readings, either of which a fetcher may take.
func (r Ruling) Or(other Ruling) Ruling {
	r.MayForbid, r.MayAllow = r.MayForbid || other.MayForbid, r.MayAllow || other.MayAllow
	if r.Why == "" {
		r.Why = other.Why
	}
	r.Rules, r.Suspects = Union(r.Rules, other.Rules), Union(r.Suspects, other.Suspects)
	return r
}

// And joins the rulings of two checks, both of which a page must pass.
func (r Ruling) And(other Ruling) Ruling {
	mayAllow := r.MayAllow && other.MayAllow
	if r.MayAllow && !other.MayAllow {
		r, other = other, r // the one that forbids explains the result
	}
	if !mayAllow {
		other.Rules, other.Suspects = nil, nil
	}
	r = r.Or(other)
	r.MayAllow = mayAllow
	return r
}

// Union gives the rule ids of a, and then those of b that a lacks. It changes neither.
func Union(a, b []string) []string {
	a = slices.Clip(a)
	for _, item := range b {
		if !slices.Contains(a, item) {
			a = append(a, item)
		}
	}
	return a
}
