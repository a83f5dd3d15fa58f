package specdoc

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/internal/show/report"
	"github.com/nodionbot/conformance/spec/policy"
)

// Story tells a case in plain words: what the sites serve, then each step and
// what must be seen. It is Markdown that also reads well in a terminal. A bare
// path is on http://site.test.
func Story(c *scenario.Case) string {
	var paragraphs []string
	if len(c.Blocked) > 0 {
		paragraphs = append(paragraphs, "The blocklist holds "+series(each(c.Blocked, code), "and")+".")
	}
	for _, host := range slices.Sorted(maps.Keys(c.HTTP2)) {
		offer := code(host) + " offers HTTP/2"
		if c.HTTP2[host] == fakeweb.HTTP2Refused {
			offer += ", and answers every request over it with 421"
		}
		paragraphs = append(paragraphs, offer+".")
	}
	for _, script := range c.Web {
		if !servesControl(c, script) {
			paragraphs = append(paragraphs, tellScript(script, ""))
		}
	}
	var items []string
	for i, step := range c.Steps {
		number := fmt.Sprintf("%d. ", i+1)
		items = append(items, number+strings.TrimLeft(Indent(tellStep(step), len(number)), " "))
	}
	paragraphs = append(paragraphs, strings.Join(items, "\n"))
	if checks := tellTraffic(c.Throughout); checks != nil {
		paragraphs = append(paragraphs, "Over the whole case, "+strings.Join(checks, "; ")+".")
	}
	return strings.Join(paragraphs, "\n\n") + "\n"
}

func servesControl(c *scenario.Case, script scenario.Script) bool {
	last := c.Steps[len(c.Steps)-1]
	return last.Control && scenario.Origin(last.Calls[0].URL) == scenario.Origin(script.URL)
}

func tellStep(step scenario.Step) string {
	if step.Control {
		return "As a control, a page of another site is delivered."
	}
	var text string
	switch step.Kind {
	case scenario.Serve:
		return strings.Join(each(step.Serve, func(s scenario.Script) string { return tellScript(s, "now ") }), "\n\n")
	case scenario.Wait:
		text = "The clock moves on by " + tellDuration(step.Wait) + "."
	case scenario.Fetch:
		text = "A client asks" + tellReplica(step.Calls[0]) + " for " + address(step.Calls[0].URL) + tellLimit(step.Limit(step.Calls[0])) + "."
		if result := tellResult(step.Calls[0]); result != "" {
			text += " " + sentence(result)
		}
	case scenario.Together, scenario.Batch:
		text = tellCalls(step)
	case scenario.Abandon:
		text = "A client asks" + tellReplica(step.Calls[0]) + " for " + address(step.Calls[0].URL) + ", and hangs up while an answer is held back."
		if step.Calls = step.Calls[1:]; len(step.Calls) > 0 {
			text += " " + tellCalls(step)
		}
	case scenario.Restart:
		text = "The service is restarted."
	case scenario.Block:
		text = "The operator blocks " + series(each(step.Domains, code), "and") + "."
	}
	if checks := tellTraffic(step.Traffic); checks != nil {
		text += " " + sentence(strings.Join(checks, "; "))
	}
	return text
}

func tellCalls(step scenario.Step) string {
	urls := series(each(step.Calls, func(c scenario.Call) string {
		if c.Replica > 0 && step.Kind != scenario.Batch {
			return fmt.Sprintf("%s (replica %d)", address(c.URL), c.Replica)
		}
		return address(c.URL)
	}), "and")
	text := "Clients ask at the same time for " + urls
	if step.Kind == scenario.Batch {
		text = "A client asks" + tellReplica(step.Calls[0]) + " in one batch for " + urls
	}
	if step.Kind == scenario.Abandon {
		text = "Just before it does, others ask for " + urls
	}
	text += tellLimit(step.MaxChars) + "."
	for _, call := range step.Calls {
		if result := tellResult(call); result != "" {
			text += " " + sentence("for "+address(call.URL)+tellLimit(call.MaxChars)+", "+result)
		}
	}
	return text
}

func tellReplica(call scenario.Call) string {
	switch call.Replica {
	case 0:
		return ""
	case scenario.EveryReplica:
		return " each replica in turn"
	}
	return fmt.Sprintf(" replica %d", call.Replica)
}

func tellLimit(maxChars int) string {
	if maxChars == 0 {
		return ""
	}
	return ", with a limit of " + report.Plural(maxChars, "character")
}

func tellDuration(d time.Duration) string { return rule.Words(policy.Duration(d)) }

// address shortens a URL on the default site to its path.
func address(url string) string {
	if path, found := strings.CutPrefix(url, "http://site.test/"); found {
		url = "/" + path
	}
	return code(url)
}

// code quotes text from a scenario file, which may hold anything.
func code(text string) string {
	text = report.Plain(text)
	if !strings.Contains(text, "`") {
		return "`" + text + "`"
	}
	fence := "``"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + " " + text + " " + fence
}

// sentence capitalises a clause that starts in ASCII, and ends it.
func sentence(clause string) string { return strings.ToUpper(clause[:1]) + clause[1:] + "." }

func series(items []string, conjunction string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	last := len(items) - 1
	return strings.Join(items[:last], ", ") + " " + conjunction + " " + items[last]
}

func each[T any](items []T, tell func(T) string) []string {
	told := make([]string, len(items))
	for i, item := range items {
		told[i] = tell(item)
	}
	return told
}

// Indent puts spaces before each line of text that is not empty.
func Indent(text string, spaces int) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		if line != "\n" {
			out.WriteString(strings.Repeat(" ", spaces))
		}
		out.WriteString(line)
	}
	return out.String()
}
