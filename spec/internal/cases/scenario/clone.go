package scenario

import "slices"

// Clone copies a case so deeply that its steps, calls, scripts and answers can be changed in place.
func (c *Case) Clone() *Case {
	clone := *c
	clone.Needs, clone.Web, clone.Steps = slices.Clone(c.Needs), cloneScripts(c.Web), slices.Clone(c.Steps)
	for i, step := range c.Steps {
		clone.Steps[i].Calls, clone.Steps[i].Serve = slices.Clone(step.Calls), cloneScripts(step.Serve)
		clone.Steps[i].Domains = slices.Clone(step.Domains)
	}
	return &clone
}

func cloneScripts(scripts []Script) []Script {
	scripts = slices.Clone(scripts)
	for i := range scripts {
		answers := slices.Clone(scripts[i].Answers)
		for n, a := range answers {
			answers[n].Header, answers[n].Body = a.Header.Clone(), slices.Clone(a.Body)
		}
		scripts[i].Answers = answers
	}
	return scripts
}
