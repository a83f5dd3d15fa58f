// Package policy reads a policy file: one bot's promises, as data. The harness
// judges a fetcher by it and writes the bot's public page from it, and the
// reference fetcher runs it. docs/policy.md describes the format.
package policy

import (
	"fmt"
	"regexp"
	"slices"
)

// A Policy is a policy file with everything filled in that it inherits. Its
// JSON has the keys of the file.
type Policy struct {
	Version int `json:"version"`
	// Extends names the built-in profile that gave what the file left out. A
	// built-in profile names itself.
	Extends string `json:"extends"`
	// Token is the product token that robots.txt names the bot by.
	Token string `json:"token"`
	// UserAgent is the exact User-Agent header. If empty, none is promised.
	UserAgent string `json:"user_agent,omitempty"`
	// Contact is the e-mail address or URL for site owners.
	Contact string `json:"contact,omitempty"`
	// Summary says in a sentence or two what the bot is for.
	Summary string `json:"summary,omitempty"`
	Use     Use    `json:"use,omitempty"`
	Robots  Robots `json:"robots"`
	// CrawlDelay is nil unless the bot heeds Crawl-delay.
	CrawlDelay *CrawlDelay `json:"crawl_delay"`
	// BackOff promises to slow down after a 429 or 5xx, and to heed Retry-After.
	BackOff bool `json:"back_off"`
	// Paces lets the bot delay a call for reasons of its own.
	Paces bool `json:"paces"`
	// Revalidate promises to ask whether a page has changed, instead of downloading it again.
	Revalidate bool `json:"revalidate"`
	// Render lets the bot load a page's scripts and styles, where robots.txt allows them.
	Render  bool     `json:"render"`
	OptOuts []OptOut `json:"opt_outs"`
	// Signatures is nil unless the bot signs its requests.
	Signatures *Signatures `json:"signatures,omitempty"`
	// Promises names the rules, or their families, that no other key stands for.
	Promises []string `json:"promises,omitempty"`
	// Rules are the team's own, for its own cases.
	Rules []Rule `json:"rules,omitempty"`

	file string
	// lines holds the line of each key that the file itself has, as in "robots.cache".
	lines map[string]int
	// off holds the keys that are null in the file or in its base.
	off map[string]bool
}

// Robots holds the time windows of robots.txt. A zero window is not promised.
type Robots struct {
	// Cache is the time in which robots.txt is read at most once, and after which it is read again.
	Cache Duration `json:"cache"`
	// Stale is how long an earlier copy is used in an outage.
	Stale Duration `json:"stale"`
	// Retry is the least gap between reads in an outage, with no earlier copy.
	Retry Duration `json:"retry"`
	// RetryStale is that gap while an earlier copy is in use.
	RetryStale Duration `json:"retry_stale"`
	// OpenAfter is the length of outage that counts as "no robots.txt", from the
	// first failed read. Zero means never.
	OpenAfter Duration `json:"open_after"`
}

// CrawlDelay says how a bot heeds Crawl-delay.
type CrawlDelay struct {
	// Max is what a longer Crawl-delay counts as. Zero sets no cap.
	Max Duration `json:"max"`
}

// A Use is what a bot fetches pages for. It decides which signals concern the bot.
type Use string

// The uses, named as Content-Signal names them.
const (
	AIInput Use = "ai-input"
	AITrain Use = "ai-train"
	Search  Use = "search"
)

// An OptOut is a way to opt out that goes beyond Allow and Disallow.
type OptOut string

// The opt-outs that a policy can honour.
const (
	ContentSignal OptOut = "content-signal"
	TDM           OptOut = "tdm"
	TDMRep        OptOut = "tdmrep.json"
	ContentUsage  OptOut = "content-usage"
	NoAI          OptOut = "noai"
	// TrainingToken is the group __usage_ai-training of robots.txt.
	TrainingToken OptOut = "training-token"
)

// A Rule is a promise of a team's own.
type Rule struct {
	// ID is a family and a name, as in "acme.no-cookies".
	ID string `json:"id"`
	// Level is "must" or "should".
	Level     string `json:"level"`
	Statement string `json:"statement"`
	Source    string `json:"source,omitempty"`
}

// Honours reports whether the bot promises to obey an opt-out. [TrainingToken] binds only a bot that trains.
func (p Policy) Honours(o OptOut) bool {
	return slices.Contains(p.OptOuts, o) && (o != TrainingToken || p.Use == AITrain)
}

// Inherits reports whether the file leaves a key, such as "opt_outs", to the profile that it extends.
func (p Policy) Inherits(key string) bool { return p.lines[key] == 0 }

// TurnsOff reports whether a key, such as "robots.stale", is set to null, rather
// than left unsaid. The JSON of a policy does not keep the difference.
func (p Policy) TurnsOff(key string) bool { return p.off[key] }

// File returns the name that the policy was read under. It is empty for a built-in profile.
func (p Policy) File() string { return p.file }

// RFC 9309 has no digits in a product token, but real crawlers do: MJ12bot, wget2.
var productToken = regexp.MustCompile(`^[A-Za-z0-9_-]{2,64}$`)

// CheckToken returns an error unless token can name a bot in robots.txt.
func CheckToken(token string) error {
	if !productToken.MatchString(token) {
		return fmt.Errorf("%.80q is not a product token, which is 2 to 64 letters, digits, hyphens and underscores", token)
	}
	return nil
}
