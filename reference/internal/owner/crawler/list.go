package crawler

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// BuiltInJSON is the built-in list, as [Parse] reads it.
//
//go:embed crawlers.json
var BuiltInJSON string

// MaxCrawlers bounds a list, since every check runs once for each crawler.
const MaxCrawlers = 1000

// A List holds NodionBot and then other crawlers, each [Key] once.
type List []Crawler

// BuiltIn returns the list that is used when no other is given.
var BuiltIn = sync.OnceValue(func() List {
	list, err := parse(BuiltInJSON, nil)
	if err != nil {
		panic(err)
	}
	return list
})

// Parse reads a list in the format of the project ai.robots.txt: an object with an entry for each token.
//
// That project describes a crawler's function in prose. So a built-in crawler keeps its
// built-in facts, unless its function is exactly a [Purpose]. Another's purpose is guessed.
func Parse(text string) (List, error) { return parse(text, BuiltIn()) }

// An entry is a crawler as a list describes it.
type entry struct {
	Operator    string `json:"operator"`
	Function    string `json:"function"`
	Respect     string `json:"respect"`
	Description string `json:"description"`
	Source      string `json:"source"`
	Fallback    string `json:"fallback"`
	Traits
}

// validToken keeps out what would change the meaning of a robots.txt that the token is written to.
var validToken = regexp.MustCompile(`^[\pL\pN_][\pL\pN_ ./+!-]*$`)

const maxTokenChars = 100

func parse(text string, known List) (List, error) {
	var entries map[string]json.RawMessage
	if err := json.Unmarshal([]byte(text), &entries); err != nil {
		return nil, fmt.Errorf(`it is not JSON of the form {"GPTBot": {"operator": "OpenAI", "function": "training"}}: %w`, err)
	}
	switch {
	case len(entries) == 0:
		return nil, errors.New("it lists no crawler")
	case len(entries) > MaxCrawlers:
		return nil, fmt.Errorf("it lists more than %d crawlers", MaxCrawlers)
	}
	list := List{NodionBot}
	for key, value := range gjson.Parse(text).ForEach { // a map has no order
		token := strings.TrimSpace(key.Str)
		var e entry
		if err := json.Unmarshal([]byte(value.Raw), &e); err != nil {
			return nil, fmt.Errorf("the entry %.100q: %w", token, err)
		}
		switch {
		case utf8.RuneCountInString(token) > maxTokenChars || !validToken.MatchString(token):
			return nil, fmt.Errorf("%.100q is not a crawler's name", token)
		case !slices.Contains([]Gap{"", IPv6, Some}, e.Unnamed):
			return nil, fmt.Errorf("the entry %q: unnamed is neither %q nor %q", token, IPv6, Some)
		}
		list = list.With(e.crawler(token, known))
	}
	return list, nil
}

func (e entry) crawler(token string, known List) Crawler {
	c := Crawler{
		Token: token, Vendor: vendorName(e.Operator), Purpose: Purpose(strings.ToLower(strings.TrimSpace(e.Function))),
		MayIgnore: saysNo.MatchString(e.Respect), Note: e.Description, Source: e.Source, Fallback: e.Fallback, Traits: e.Traits,
	}
	if slices.Contains(Purposes, c.Purpose) {
		return c
	}
	if builtIn, ok := known.Find(token); ok {
		return builtIn
	}
	c.Purpose, c.Note = guessPurpose(token+" "+e.Function), ""
	if match := markdownLink.FindStringSubmatch(e.Respect + e.Operator); match != nil {
		c.Source = cmp.Or(c.Source, match[2])
	}
	return c
}

var (
	markdownLink = regexp.MustCompile(`\[([^\]]*)\]\(([^)]*)\)`)
	saysNo       = regexp.MustCompile(`(?i)^\W*no\b`)
	afterName    = regexp.MustCompile(`(,| that | to | for | \().*`)

	saysTraining = regexp.MustCompile(`(?i)\btrain|data scraper|undocumented`)
	saysSearch   = regexp.MustCompile(`(?i)(^|[^e])search`) // not "research"
	saysUser     = regexp.MustCompile(`(?i)assistant|agents|user`)
)

// vendorName cuts the name out of "[Acme](https://acme.example), a company that ...".
func vendorName(operator string) string {
	name := strings.TrimSpace(afterName.ReplaceAllString(markdownLink.ReplaceAllString(operator, "$1"), ""))
	if name == "" || strings.HasPrefix(name, "Unclear") || name == "Unknown" {
		return NoVendor
	}
	return fmt.Sprintf("%.40s", name)
}

// NoVendor stands for a vendor that a list does not name.
const NoVendor = "unknown"

// guessPurpose guesses a purpose from a crawler's description. In doubt it says Training, so that an opt-out
// from training covers the crawler.
func guessPurpose(words string) Purpose {
	switch {
	case saysTraining.MatchString(words):
		return Training
	case saysSearch.MatchString(words):
		return Search
	case saysUser.MatchString(words):
		return User
	}
	return Training
}

// Find returns the crawler that a User-agent line with this name would bind.
func (l List) Find(name string) (Crawler, bool) {
	key := Key(name)
	for _, c := range l {
		if Key(c.Token) == key {
			return c, true
		}
	}
	return Crawler{}, false
}

// With appends the crawlers that l does not hold yet.
func (l List) With(more ...Crawler) List {
	for _, c := range more {
		if _, ok := l.Find(c.Token); !ok {
			l = append(slices.Clip(l), c)
		}
	}
	return l
}
