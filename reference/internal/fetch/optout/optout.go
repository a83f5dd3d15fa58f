// Package optout knows the ways in which a site can object to a use of its pages.
// Each way is one OptOut, in a file of its own.
package optout

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
	"github.com/nodionbot/conformance/reference/internal/text/page"
	"github.com/nodionbot/conformance/spec/protocol"
)

// An OptOut says where a site's objection is read, and what it causes. Any part but Name may be absent.
type OptOut struct {
	// Name is what a policy calls it.
	Name string
	// SiteFile is read before the first page of an origin, and cached as robots.txt is.
	SiteFile *SiteFile
	// NeedsMetas says that Withholds looks at Page.Metas.
	NeedsMetas bool
	// Refuses is asked before a page is requested.
	Refuses func(Visit) *Objection
	// Withholds is asked before any of the final response is passed on.
	Withholds func(Visit) *Objection
}

// A SiteFile is a file that speaks for a whole origin.
type SiteFile struct {
	Path  string
	Parse func(body []byte) Parsed
}

// Parsed is a SiteFile's content.
type Parsed interface {
	// Size is an upper estimate of the bytes that it retains.
	Size() int
}

// A Use is what a bot fetches pages for, as a policy writes it.
type Use string

// The uses that sites can tell apart.
const (
	AIInput Use = "ai-input"
	AITrain Use = "ai-train"
	Search  Use = "search"
)

func (u Use) phrase() string {
	return map[Use]string{AIInput: "as AI input", AITrain: "to train AI", Search: "for search"}[u]
}

// A Visit is a bot's request for one page, and what the site has said so far.
type Visit struct {
	Token string
	Use   Use
	// Target is the page's escaped path and query.
	Target string
	// Robots is the origin's robots.txt, and Group the part of it that binds the bot.
	Robots *robots.File
	Group  *robots.Group
	// SiteFile is nil if the origin has none.
	SiteFile Parsed
	// Header and Page are those of the final response, and zero before it.
	Header http.Header
	Page   page.Page
}

// An Objection is a site's reason to refuse or withhold a page. It holds none of the page's content.
type Objection struct {
	Reason protocol.Reason
	Rule   string
	// Detail tells a person why. With a Line, it must complete a sentence that begins "robots.txt ...".
	Detail string
	Line   robots.Line
}

var known = map[string]*OptOut{}

func register(o OptOut) *OptOut {
	known[o.Name] = &o
	return &o
}

// All returns every opt-out, ordered by name.
func All() []*OptOut {
	return slices.SortedFunc(maps.Values(known), func(a, b *OptOut) int { return strings.Compare(a.Name, b.Name) })
}

// Named returns the opt-out that a policy calls name.
func Named(name string) (*OptOut, error) {
	if o, ok := known[name]; ok {
		return o, nil
	}
	return nil, fmt.Errorf("unknown opt-out %q: use %s", name, strings.Join(slices.Sorted(maps.Keys(known)), ", "))
}
