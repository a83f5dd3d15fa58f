package scenario

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/spec/internal/rule"
)

// A Condition says which policies a case is for, as "stale > cache + 1s" or "not render" does.
type Condition string

// holds reports whether a profile meets the condition.
func (c Condition) holds(p rule.Profile) (bool, error) {
	if rest, negated := strings.CutPrefix(string(c), "not "); negated {
		holds, err := Condition(strings.TrimSpace(rest)).holds(p)
		return !holds, err
	}
	if left, right, compares := strings.Cut(string(c), ">"); compares {
		longer, _, err := evaluate(left, p.Policy)
		if err != nil {
			return false, err
		}
		shorter, _, err := evaluate(right, p.Policy)
		return longer > shorter, err
	}
	subject, values, _ := strings.Cut(string(c), " ")
	if actual, known := map[string]string{"profile": p.Name, "token": p.Token, "use": string(p.Policy.Use)}[subject]; known && values != "" {
		return slices.Contains(strings.Fields(values), strings.ToLower(actual)), nil
	}
	if set, known := map[string]bool{
		"back_off": p.Policy.BackOff, "paces": p.Policy.Paces, "render": p.Policy.Render,
		"settles_long_outages": rule.SettlesLongOutages(p.Policy),
	}[string(c)]; known {
		return set, nil
	}
	if _, known := rule.Find(string(c)); known || p.Has(string(c)) {
		return p.Has(p.Own(string(c))), nil
	}
	return false, fmt.Errorf("%.60q is no condition; write a rule's id, or a comparison such as stale > cache + 1s", c)
}

// allHold is for conditions that the parser has accepted.
func allHold(conditions []Condition, p rule.Profile) bool {
	return !slices.ContainsFunc(conditions, func(c Condition) bool {
		holds, _ := c.holds(p)
		return !holds
	})
}

func (d *decoder) condition(n *node) Condition {
	c := Condition(d.Word(n))
	if _, err := c.holds(d.under); err != nil {
		d.Fail(n, "%v", err)
	}
	return c
}
