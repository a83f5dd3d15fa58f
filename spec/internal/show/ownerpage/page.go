// Package ownerpage writes a bot's public page for site owners. Its words follow
// from the policy, and each example on it is taken from a case that runs.
package ownerpage

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/rule"
)

// A Page is what one bot promises to site owners.
type Page struct {
	Title    string
	Sections []Section
	// Checked says which run the promises' outcomes are from, if they have any.
	Checked string
	// Warnings say what the page lacks.
	Warnings []string
}

// A Section is the promises under one heading. The first has none.
type Section struct {
	Heading  string
	Promises []Promise
}

// A Promise is one paragraph.
type Promise struct {
	// Lead is a few words in bold.
	Lead      string
	Sentences []Sentence
	Examples  []Example
}

// A Sentence is a part of a paragraph that has an outcome of its own.
type Sentence struct {
	// Text marks its code with backticks, and is otherwise plain.
	Text string
	// Rules are the ids of the rules that test it, its own first. Untestable marks a claim that none can.
	Rules      []string
	Untestable bool
	// NamesTime is set if it promises a length of time, which only a run with a clock can check.
	NamesTime bool
	Mark      *Mark
}

// An Example is something for an owner to copy, or to look for in a log.
type Example struct {
	// Case is the id of the case that serves or expects Text.
	Case, Text string
}

// New writes the page of a suite's profile.
func New(suite scenario.Suite) *Page {
	w := &writer{Profile: suite.Profile, cases: suite.All, page: &Page{Title: "About " + suite.Profile.Token}, called: map[string][]string{}}
	for _, r := range w.Rules() {
		for _, name := range []string{r.ID, r.Family(), r.StandsFor} {
			w.called[name] = append(w.called[name], r.ID)
		}
	}
	for _, section := range []func(){w.purpose, w.identity, w.robots, w.optOuts, w.timing, w.pace, w.further, w.contact} {
		section()
	}
	w.page.Sections = slices.DeleteFunc(w.page.Sections, func(s Section) bool { return s.Promises == nil })
	return w.page
}

// A writer adds to the last section of its page.
type writer struct {
	rule.Profile
	cases []*scenario.Case
	page  *Page
	// called maps a name to the ids of the profile's rules that it means. A name is a rule's id, a family, or
	// the id of a general rule that a vendor's replaces.
	called map[string][]string
}

func (w *writer) section(heading string) {
	w.page.Sections = append(w.page.Sections, Section{Heading: heading})
}

// A sentence appears on the page if the profile has its first rule, or if it has no rule.
type sentence struct {
	text string
	// rules holds ids and families.
	rules []string
	// untestable marks a claim with no rule.
	untestable bool
}

func saying(text string, rules ...string) sentence { return sentence{text: text, rules: rules} }

func claiming(text string) sentence { return sentence{text: text, untestable: true} }

// only drops a sentence unless a condition holds.
func (s sentence) only(holds bool) sentence {
	if !holds {
		return sentence{}
	}
	return s
}

// promise joins the sentences that apply into a paragraph. It returns that, or a dummy if none does.
func (w *writer) promise(sentences ...sentence) *Promise {
	var p Promise
	for _, s := range sentences {
		if s.text != "" && (s.rules == nil || w.called[s.rules[0]] != nil) {
			p.Sentences = append(p.Sentences, w.sentence(s))
		}
	}
	if p.Sentences == nil {
		return &p
	}
	last := &w.page.Sections[len(w.page.Sections)-1]
	last.Promises = append(last.Promises, p)
	return &last.Promises[len(last.Promises)-1]
}

var timeGap = regexp.MustCompile(`\{(cache|retry|retry_stale|stale|open_after|max_delay)\}`)

func (w *writer) sentence(s sentence) Sentence {
	written := Sentence{Text: s.text, NamesTime: timeGap.MatchString(s.text)}
	if strings.Contains(s.text, "{") {
		written.Text = rule.Fill(s.text, w.Policy)
	}
	for _, name := range s.rules {
		for _, id := range w.called[name] {
			if r, _ := w.Find(id); r.Graded() && !slices.Contains(written.Rules, id) {
				written.Rules = append(written.Rules, id)
			}
		}
	}
	written.Untestable = s.untestable || s.rules != nil && written.Rules == nil
	return written
}

// examples shows what the cases with these ids put on their site, or expect of the user agent.
func (w *writer) examples(ids ...string) (examples []Example) {
	for _, c := range w.cases {
		if slices.Contains(ids, c.ID) {
			examples = append(examples, Example{c.ID, excerpt(c)})
		}
	}
	return examples
}

var metaElement = regexp.MustCompile(`<meta [^>]*>`)

func excerpt(c *scenario.Case) string {
	if tests := c.Throughout.Headers; tests != nil {
		return tests[0].Name + ": " + tests[0].Value
	}
	script := c.Web[0]
	served := script.Answers[0].Response(script.URL, func(text string) string { return text })
	if scenario.IsSiteFile(script.URL) {
		return strings.TrimSpace(string(served.Body))
	}
	for name, values := range served.Header {
		if http.CanonicalHeaderKey(name) != "Content-Type" {
			return fmt.Sprintf("%s: %s", name, values[0])
		}
	}
	return string(metaElement.Find(served.Body))
}
