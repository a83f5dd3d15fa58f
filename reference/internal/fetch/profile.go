package fetch

import (
	"crypto/sha256"
	"fmt"
	"math"
	"net/http"
	"slices"
	"time"

	"github.com/nodionbot/conformance/reference/internal/fetch/directive"
	"github.com/nodionbot/conformance/reference/internal/fetch/optout"
	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
	"github.com/nodionbot/conformance/reference/internal/fetch/robotscache"
	"github.com/nodionbot/conformance/reference/internal/fetch/signing"
	"github.com/nodionbot/conformance/reference/internal/fetch/weburl"
	"github.com/nodionbot/conformance/spec/protocol"
)

// NodionBot's identity.
const (
	UserAgent = "NodionBot/1.0 (+https://nodion.com/bot)"
	Token     = "NodionBot"
)

var nodionBot = &Profile{
	UserAgent: UserAgent,
	Tokens:    []string{Token},
	Windows:   robotscache.NodionBot,
	Use:       optout.AIInput,
	OptOuts:   []*optout.OptOut{optout.ContentSignal, optout.TDM},
}

// AnyCrawlDelay is the MaxCrawlDelay that sets no cap.
const AnyCrawlDelay time.Duration = math.MaxInt64

// A Profile is an identity and the promises that go with it.
type Profile struct {
	UserAgent string
	// Tokens name the robots.txt groups that bind it; the first that the file has
	// wins. With none, robots.txt is not read.
	Tokens []string
	// Wildcard says when the * group binds it.
	Wildcard Wildcard
	// Windows time robots.txt, and the site files of OptOuts.
	Windows robotscache.Windows
	// OptOuts are the objections that it honours, where they concern Use.
	OptOuts []*optout.OptOut
	Use     optout.Use
	// MaxCrawlDelay is the longest Crawl-delay that it keeps between pages; a longer one counts as this.
	MaxCrawlDelay time.Duration
	// BackOff makes it pause after an origin errs or slows.
	BackOff bool
	// Revalidate makes it keep pages, and ask whether they changed.
	Revalidate bool
	// HTTP2 makes it offer HTTP/2.
	HTTP2 bool
	// FTP makes it take ftp and ftps URLs.
	FTP bool
	// Render makes it run the scripts of pages.
	Render bool
	// Signer, if set, signs each HTTP request.
	Signer *signing.Signer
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

// token is the name that p goes by, if it has one.
func (p *Profile) token() string {
	if len(p.Tokens) == 0 {
		return ""
	}
	return p.Tokens[0]
}

func (p *Profile) parseURL(raw string) (weburl.URL, error) {
	if p.FTP {
		return weburl.ParseWithFTP(raw)
	}
	return weburl.Parse(raw)
}

// signing returns what signs a request at the time that it is sent, or nil.
func (p *Profile) signing(now func() time.Time) func(*http.Request) error {
	if p.Signer == nil {
		return nil
	}
	return func(req *http.Request) error { return p.Signer.Sign(req, now()) }
}

func (p *Profile) paces() bool { return p.MaxCrawlDelay > 0 || p.BackOff }

func (p *Profile) needsMetas() bool {
	return p.Permits != nil || slices.ContainsFunc(p.OptOuts, func(o *optout.OptOut) bool { return o.NeedsMetas })
}

// keyPrefix sets p's records in a store apart from those of other profiles. A site may answer each
// user agent differently, and other windows would end or renew a copy at other times.
func (p *Profile) keyPrefix() string {
	if p.UserAgent == UserAgent && p.Windows == robotscache.NodionBot {
		return ""
	}
	digest := sha256.Sum256(fmt.Append(nil, p.UserAgent, p.Windows))
	return fmt.Sprintf("%s-%x ", p.token(), digest[:8])
}

// judge returns the group of file that binds p, and file's verdict on target.
func (p *Profile) judge(file *robots.File, target string) (*robots.Group, robots.Verdict) {
	group, named := p.group(file)
	verdict := group.Check(target)
	if verdict.Allowed && named && p.Wildcard == WildcardAlways {
		verdict = file.Named("*").Check(target)
	}
	return group, verdict
}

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
