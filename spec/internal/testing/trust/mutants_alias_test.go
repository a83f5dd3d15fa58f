package trust

import "net/url"

// An alias is an origin whose robots.txt redirects to another origin's, its target.
func init() {
	breaks("cache.once-a-day", "asks an alias again when its target's copy ends", func(f *fetcher) {
		f.onAlias(func(alias *entry, target entry) { alias.file, alias.readAt = target.file, target.readAt })
	}).beyondExplore()
	breaks("cache.expires", "keeps the target's older copy for all of an alias's day", func(f *fetcher) {
		f.onAlias(func(alias *entry, target entry) { alias.file = target.file })
	}).beyondExplore()

	differs("keeps an alias's redirect, and uses its target's current copy", "robots cache outage", func(f *fetcher) {
		f.shareRedirected(func(u *url.URL) bool { return u.RequestURI() == "/robots.txt" && f.due(f.entries.get(f.key(u))) })
		then(&f.robotsFor, func(page *url.URL, file *robotsFile) *robotsFile {
			if target := aliasTarget(page, file); target != nil && !f.entries.get(f.key(page)).failing() {
				return f.lookUp(target)
			}
			return file
		})
	}).alone()
}

// aliasTarget gives the other origin's robots.txt that page's file came from, or nil.
func aliasTarget(page *url.URL, file *robotsFile) *url.URL {
	if file == nil || file.source.redirects() || origin(file.source.url) == origin(page) || file.source.url.RequestURI() != "/robots.txt" {
		return nil
	}
	return file.source.url
}

// onAlias calls adjust when an alias has been read, if its target has a current copy.
func (f *fetcher) onAlias(adjust func(alias *entry, target entry)) {
	f.wrapSuccess(func(_ entry, e *entry) {
		if u := aliasTarget(e.page, e.file); u != nil {
			if target := f.entries.get(f.key(u)); !target.failing() && !f.due(target) {
				adjust(e, target)
			}
		}
	})
}
