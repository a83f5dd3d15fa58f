package audit

import (
	"bytes"
	"context"
	"maps"
	"regexp"
	"slices"

	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
	"github.com/nodionbot/conformance/reference/internal/fetch/weburl"
	"github.com/nodionbot/conformance/reference/internal/owner/crawler"
)

const maxNamedHosts = 10

var origins = regexp.MustCompile(`https?://[\pL\pN.-]+`)

// checkHosts compares the site's robots.txt with those of the origins that the owner named, and of the one that
// the page redirected to. Subdomains that the site only links to are listed, and never requested.
func (a *auditor) checkHosts(ctx context.Context, p *probe, site weburl.URL, others []weburl.URL, page visit) error {
	for _, other := range others {
		if _, err := p.visit(ctx, at(other, "/")); err != nil {
			return err
		}
	}
	if final, err := weburl.Parse(page.last.URL); err == nil && p.source(final) != nil {
		if !bytes.Equal(p.source(final).body, a.source.body) {
			a.find(Note, otherOrigin, nil, "The page redirects to %s, which has other rules. The verdicts are for %s.", final.Origin(), site.Origin())
		}
		if sameSite(site, final) {
			others = append(slices.Clone(others), final)
		}
	}
	compared, known := map[string]bool{site.Origin(): true}, map[string]bool{site.Host(): true}
	for _, other := range others {
		if !compared[other.Origin()] {
			a.compare(other.Origin(), p.source(other))
		}
		compared[other.Origin()], known[other.Host()] = true, true
	}

	mentions := origins.FindAllString(page.text, -1)
	for _, r := range a.source.Tolerant.Records() {
		if r.Kind == robots.Sitemap {
			mentions = append(mentions, r.Value)
		}
	}
	hosts := map[string]bool{}
	for _, mention := range mentions {
		if url, err := weburl.Parse(mention); err == nil && len(hosts) < maxNamedHosts && !known[url.Host()] && sameSite(site, url) {
			hosts[url.Host()] = true
		}
	}
	if len(hosts) > 0 {
		a.find(Note, subdomain, nil, "The site links to %s, which this robots.txt does not cover.", list(slices.Sorted(maps.Keys(hosts))))
	}
	return nil
}

func (a *auditor) compare(origin string, other *source) {
	if other.State == Unreachable {
		a.find(Error, subdomain, nil, "The robots.txt of %s cannot be read: %s.", origin, other.Detail)
		return
	}
	forgotten := filter(a.options.Crawlers, func(c crawler.Crawler) bool {
		return !c.Check(a.source.By(c), "/").Allowed && other.check(c, "/").Allowed
	})
	if len(forgotten) > 0 {
		a.find(Error, subdomain, nil, "%s lets in %s, which this host shuts out.", origin, tokens(forgotten))
	}
}

func sameSite(a, b weburl.URL) bool { return weburl.Site(a.Host()) == weburl.Site(b.Host()) }
