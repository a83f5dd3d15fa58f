package audit

import (
	"encoding/json"
	"unicode/utf8"

	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
	"github.com/nodionbot/conformance/reference/internal/owner/accesslog"
	"github.com/nodionbot/conformance/reference/internal/owner/crawler"
)

// Version is that of the report's JSON. New fields do not change it.
const Version = 1

// A Report is what an audit has found. Its texts may come from the site.
type Report struct {
	Version int `json:"version"`
	// Subject is the URL or the file.
	Subject string `json:"subject"`
	// Path is what the verdicts are for.
	Path     string    `json:"path"`
	Passed   bool      `json:"passed"`
	Robots   Robots    `json:"robots"`
	Page     *Page     `json:"page,omitempty"`
	Crawlers []Verdict `json:"crawlers"`
	Signals  []Signal  `json:"signals"`
	Log      *Log      `json:"access_log,omitempty"`
	Findings []Finding `json:"findings"`
	// Ignored are the findings that the owner chose to leave out.
	Ignored []Finding `json:"ignored,omitempty"`
	// Want is what the owner asked for.
	Want string `json:"want,omitempty"`
	// Diff mends robots.txt, and turns it into what the owner wants. Changed is the new file.
	Diff    string `json:"diff,omitempty"`
	Changed string `json:"-"`
	// Changes say whose access the diff changes.
	Changes []Change `json:"changes,omitempty"`
	// Withheld are the repairs that the diff leaves for the owner to make.
	Withheld []Withheld `json:"withheld,omitempty"`
	// Remaining are the errors and warnings of the new file, by its own line numbers.
	Remaining []Finding `json:"remaining,omitempty"`
}

// MarshalJSON gives a diff that is not UTF-8 as diff_base64, since a JSON string would alter its rules.
func (r *Report) MarshalJSON() ([]byte, error) {
	type fields Report
	out := struct {
		fields
		DiffBase64 []byte `json:"diff_base64,omitempty"`
	}{fields: fields(*r)}
	if !utf8.ValidString(r.Diff) {
		out.Diff, out.DiffBase64 = "", []byte(r.Diff)
	}
	return json.Marshal(out)
}

// A Change says how the diff changes the access of some crawlers, by a few of the paths.
type Change struct {
	// Tokens may hold "*", for any crawler that neither the list nor the file names.
	Tokens []string `json:"tokens"`
	Opened []string `json:"opened,omitempty"`
	Closed []string `json:"closed,omitempty"`
}

// Withheld holds edits that the diff does not make, most often because they would open a path.
type Withheld struct {
	Edits  []Edit `json:"edits"`
	Reason string `json:"reason"`
}

// An Edit gives the lines that should stand in place of one.
type Edit struct {
	Line Line     `json:"line"`
	With []string `json:"with"`
}

// A State says what came of asking for robots.txt. The words are the request log's.
type State string

// The states.
const (
	Read        State = "read"
	Missing     State = "missing"
	Unreachable State = "unreachable"
)

// Robots describes the file itself.
type Robots struct {
	// URL is where it was found, after any redirects.
	URL    string `json:"url,omitempty"`
	State  State  `json:"state"`
	Status int    `json:"status,omitempty"`
	Detail string `json:"detail,omitempty"`
}

// Page says what became of NodionBot's fetch.
type Page struct {
	URL     string `json:"url"`
	Outcome string `json:"outcome"`
	Reason  string `json:"reason,omitempty"`
	Status  int    `json:"status,omitempty"`
	Detail  string `json:"detail,omitempty"`
}

// A Verdict says whether robots.txt lets a crawler have the audited path.
type Verdict struct {
	crawler.Crawler
	Allowed bool `json:"allowed"`
	// Group is the token whose group applies.
	Group string `json:"group,omitempty"`
	Line  *Line  `json:"line,omitempty"`
}

// A Line is a line of robots.txt, cut to a length that people read.
type Line struct {
	Number int    `json:"number"`
	Text   string `json:"text"`
}

// A Signal is a Content-Signal or Content-Usage line.
type Signal struct {
	Line Line `json:"line"`
	// Usage marks Content-Usage, whose ai-use and train-ai are given as AIInput and AITrain.
	Usage   bool   `json:"content_usage,omitempty"`
	Path    string `json:"path,omitempty"`
	Search  string `json:"search,omitempty"`
	AIInput string `json:"ai_input,omitempty"`
	AITrain string `json:"ai_train,omitempty"`
	// Binds says that it is a Content-Signal in NodionBot's group.
	Binds bool `json:"binds_nodionbot"`
}

// Log is what an access log shows.
type Log struct {
	accesslog.Summary
	// OtherHosts counts the requests that were left out, as they were for another host.
	OtherHosts int       `json:"other_hosts,omitempty"`
	Visitors   []Visitor `json:"visitors"`
}

// A Visitor counts the requests that claim to be from one crawler.
type Visitor struct {
	Token    string `json:"token"`
	Requests int    `json:"requests"`
	// Blocked requests were allowed by robots.txt, and turned away by the server.
	Blocked Tally `json:"blocked"`
	// Probes are those of the blocked requests that only a scanner would send.
	Probes int `json:"blocked_probes,omitempty"`
	// Forbidden requests were for a path that robots.txt forbids.
	Forbidden Tally `json:"forbidden"`
}

// A Tally counts requests, and keeps the last as an example. It keeps a vulnerability scanner's request only if
// there is no other.
type Tally struct {
	Count  int    `json:"count"`
	Path   string `json:"last_path,omitempty"`
	Status int    `json:"last_status,omitempty"`
	Line   int    `json:"last_log_line,omitempty"`
}

// A Level says what a finding does to the exit code.
type Level string

// An Error fails the audit, and a Warning fails a strict one.
const (
	Error   Level = "error"
	Warning Level = "warning"
	Note    Level = "note"
)

var levels = []Level{Error, Warning, Note}

// A Finding is something that the owner should know.
type Finding struct {
	ID      string `json:"id"`
	Level   Level  `json:"level"`
	Message string `json:"message"`
	Advice  string `json:"advice"`
	// Lines are those that it is about, unless Message says that there are more.
	Lines []Line `json:"lines,omitempty"`
}

// Count returns how many findings have a level.
func (r *Report) Count(level Level) int {
	return len(filter(r.Findings, func(f Finding) bool { return f.Level == level }))
}

func cite(line robots.Line) Line { return Line{line.Number, shorten(line.Text)} }
