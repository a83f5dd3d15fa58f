package want

import (
	"regexp"
	"sync"

	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
	"github.com/nodionbot/conformance/reference/internal/owner/audit/mend"
	"github.com/nodionbot/conformance/reference/internal/owner/crawler"
)

// A signalKey is the Content-Signal or Content-Usage key that stands for a purpose. User-triggered fetchers have
// none, since ai-input and ai-use also cover the answers of AI search.
type signalKey struct {
	purpose crawler.Purpose
	said    func(robots.Signal) robots.Preference
	pair    *regexp.Regexp // matches the key=value pair, and captures all before the value
}

var signalKeys = []signalKey{
	{crawler.Search, func(s robots.Signal) robots.Preference { return s.Search }, pairOf(`search`)},
	{crawler.Training, func(s robots.Signal) robots.Preference { return s.AITrain }, pairOf(`ai-train|train-ai`)},
}

func pairOf(keys string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)([\s:,;](?:` + keys + `)\s*=\s*["']?)\pL+`)
}

// Contradictions returns an edit for each Content-Signal or Content-Usage line that says the opposite of p.
// Where p says yes, a line may still say no for a part of the site, or to crawlers of another purpose.
func (p Policy) Contradictions(file *robots.File, crawlers crawler.List) (edits []mend.Edit) {
	binds := sync.OnceValue(func() map[crawler.Purpose]map[int]bool { return signalsByPurpose(file, crawlers) })
	for _, r := range file.Records() {
		signal, ok := ParseSignal(r)
		if !ok {
			continue
		}
		text := r.Line.Text
		for _, key := range signalKeys {
			wanted, said := p[key.purpose], key.said(signal)
			if wanted == robots.No && said == robots.Yes ||
				wanted == robots.Yes && said == robots.No && (signal.Path == "" || coversSite(signal.Path)) && binds()[key.purpose][r.Line.Number] {
				answer := wanted.String()
				if r.Kind == robots.ContentUsage {
					answer = answer[:1]
				}
				text = key.pair.ReplaceAllString(text, "${1}"+answer)
			}
		}
		if text != r.Line.Text {
			edits = append(edits, mend.Edit{Line: r.Line, With: text})
		}
	}
	return edits
}

// ParseSignal reads a Content-Signal or Content-Usage line. ok is false for any other.
func ParseSignal(r robots.Record) (_ robots.Signal, ok bool) {
	switch r.Kind {
	case robots.ContentSignal:
		return robots.ParseSignal(r.Value), true
	case robots.ContentUsage:
		return robots.ParseUsage(r.Value), true
	}
	return robots.Signal{}, false
}

// signalsByPurpose returns the numbers of the signal lines that bind some crawler of each purpose.
func signalsByPurpose(file *robots.File, crawlers crawler.List) map[crawler.Purpose]map[int]bool {
	binds := map[crawler.Purpose]map[int]bool{}
	for _, purpose := range crawler.Purposes {
		binds[purpose] = map[int]bool{}
		seen := map[*robots.Group]bool{}
		for _, c := range crawlers {
			if group, _ := c.Group(file); c.Purpose == purpose && !seen[group] {
				seen[group] = true
				for _, r := range only(group.Records(), func(r robots.Record) bool { return !r.IsRule() }) {
					binds[purpose][r.Line.Number] = true
				}
			}
		}
	}
	return binds
}
