package verify

import (
	"fmt"
	"strings"
	"sync"

	"github.com/nodionbot/conformance/reference/internal/owner/crawler"
)

const microsoft = "Microsoft"

// clients are the bots of the big search engines. They can be verified whichever list of crawlers is in use. An
// audit leaves most of them out, since they have nothing to do with AI.
var clients = sync.OnceValue(func() (all []crawler.Crawler) {
	// like adds the built-in crawler token, and then a copy of it, altered by change, for each of names.
	like := func(token string, change func(*crawler.Crawler), names ...string) {
		c, _ := crawler.BuiltIn().Find(token)
		all = append(all, c)
		change(&c)
		for _, c.Token = range names {
			all = append(all, c)
		}
	}
	same := func(*crawler.Crawler) {}
	special := func(c *crawler.Crawler) { c.Ranges = []string{"special-crawlers.json"} }
	undocumented := func(c *crawler.Crawler) { c.Unnamed, c.Ranges = crawler.Some, nil }

	like("Applebot", same, "iTMS")
	like("Bingbot", undocumented, "msnbot", "adidxbot", "BingPreview", "MicrosoftPreview")
	like("Googlebot", same, "GoogleOther", "Google-InspectionTool", "Google-CloudVertexBot")
	like("Googlebot", special, "AdsBot-Google", "Mediapartners-Google", "APIs-Google", "Storebot-Google", "Google-Safety")
	like("Google-NotebookLM", same, "Google-GeminiNotebook", "FeedFetcher-Google", "Google-Read-Aloud", "google-speakr",
		"Google-Site-Verification", "Google-CWS", "Google-Pinpoint", "GoogleMessages", "GoogleProducer")
	like("Google-Agent", undocumented, "GoogleAgent", "GoogleImageProxy", "Google-PageRenderer", "Google-AdWords")
	return all
})

// clientNamed finds a client by a word of a user agent. "googlebot-image" gives Googlebot, under that longer name.
func clientNamed(product string) (crawler.Crawler, bool) {
	for _, c := range clients() {
		n := len(c.Token)
		switch {
		case len(product) < n || !strings.EqualFold(product[:n], c.Token):
		case len(product) == n:
			return c, true
		case product[n] == '-':
			c.Token = fmt.Sprintf("%.64s", product)
			return c, true
		}
	}
	return crawler.Crawler{}, false
}
