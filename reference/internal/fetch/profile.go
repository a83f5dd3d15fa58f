package fetch

import (
	"github.com/nodionbot/conformance/reference/internal/directive"
	"github.com/nodionbot/conformance/reference/internal/robots"
	"github.com/nodionbot/conformance/spec/protocol"
)

// NodionBot's identity.
const (
	UserAgent = "NodionBot/1.0 (+https://nodion.com/bot)"
	Token     = "NodionBot"
)

var nodionBot = &Profile{UserAgent: UserAgent, Tokens: []string{Token}, Reservations: true}

// A Profile is an identity and the promises that go with it.
type Profile struct {
	UserAgent string
	// Tokens name the robots.txt groups that bind it; the first that the file has
	// wins. With none, robots.txt is not read.
	Tokens []string
	// Wildcard says when the * group binds it.
	Wildcard Wildcard
	// Reservations makes it obey Content-Signal and tdm-reservation.
	Reservations bool
	// CrawlDelay makes it keep its group's Crawl-delay between pages.
	CrawlDelay bool
	// BackOff makes it pause after an origin errs or slows.
	BackOff bool
	// Revalidate makes it keep pages, and ask whether they changed.
	Revalidate bool
	// HTTP2 makes it offer HTTP/2.
	HTTP2 bool
	// Permits, if set, turns a page's directives for Tokens[0] into its usage rights.
	// optedOut says that robots.txt forbids the page to ExtendedToken.
	Permits       func(directives directive.Set, optedOut bool) protocol.Permits
	ExtendedToken string
}

// Wildcard says when the * group of robots.txt binds a profile.
type Wildcard int

// The ways to treat the * group.
const (
	WildcardUnlessNamed Wildcard = iota // as RFC 9309 says
	WildcardNever
	WildcardAlways
)

// group returns the group that binds p, and whether it names p.
func (p *Profile) group(file *robots.File) (group *robots.Group, named bool) {
	for _, token := range p.Tokens {
		if group := file.Named(token); group != nil {
			return group, true
		}
	}
	if p.Wildcard == WildcardNever {
		return nil, false
	}
	return file.Named("*"), false
}
