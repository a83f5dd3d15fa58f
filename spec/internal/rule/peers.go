package rule

// peerRules are the promises of other crawlers.
var peerRules = []Rule{
	{
		ID: "apple.user-agent", Level: Must, Source: apple + "User agents",
		Statement: "The user agent is a Safari-style string, desktop or mobile, that ends in `(Applebot/VERSION; " +
			"+http://www.apple.com/go/applebot)`.",
	},
	{
		ID: "apple.googlebot-fallback", Level: Must, Source: apple + "Customizing robots.txt rules",
		Statement: "Where no group names Applebot, a group for Googlebot applies.",
		BuildsOn:  onRobots,
	},
	{
		ID: "apple.no-crawl-delay", Level: Must, Source: apple + "Customizing robots.txt rules",
		Statement: "Crawl-delay is ignored.",
		Needs:     timeWindow,
		StandsFor: "pace.no-crawl-delay",
	},
	{
		ID: "apple.meta", Level: Must, Source: apple + "Customizing indexing rules",
		Statement: "Meta elements named `robots` or `applebot` are obeyed: `noindex`, `nosnippet`, `nofollow`, `none` (all " +
			"three) and `all`. Lists and repeats add up. `nosnippet` also keeps the page out of AI answers.",
		Needs: results,
	},
	{
		ID: "apple.header", Level: Must, Source: apple + "Using the X-Robots-Tag header",
		Statement: "The meta directives are also obeyed in `X-Robots-Tag`, plain or after `applebot:`, on any media type. A line " +
			"for another agent does not count.",
		Needs: results, BuildsOn: []string{"apple.meta"},
	},
	{
		ID: "apple.paywall", Level: Must, Source: apple + "Marking paywalled content",
		Statement: "`isAccessibleForFree: false` in the page's own JSON-LD keeps it out of AI answers, and leaves it in " +
			"search. The same under `hasPart` is ignored.",
		Needs: results,
	},
	{
		ID: "apple.extended", Level: Must, Source: apple + "Applebot-Extended and controlling data usage",
		Statement: "A Disallow for `Applebot-Extended` keeps a page out of training, and does nothing else. It stops no " +
			"fetch, and no request carries that name.",
		Needs: results, BuildsOn: onRobots,
	},
	{
		ID: "apple.backoff", Level: Should, Source: apple + "Customizing robots.txt rules",
		Statement: "Requests slow down when a site slows down or returns errors.",
		Needs:     timeWindow,
		StandsFor: "pace.back-off",
	},
	{
		ID: "apple.cache", Level: Should, Source: apple + "Customizing robots.txt rules",
		Statement: "Content that has not changed is not downloaded again.",
		Needs:     memory,
		StandsFor: "pace.revalidate",
	},
	{
		ID: "apple.render", Level: Must, Source: apple + "Rendering and robot rules",
		Statement: "A page's scripts and styles may be loaded, but never those that robots.txt forbids, and only under the crawler's own name.",
		Soft:      "A crawler that renders delivers the words that the scripts write.",
		BuildsOn:  onRobots,
		StandsFor: "robots.subresources",
	},
	{
		ID: "itms.identity", Level: Must, Source: apple + "Special crawlers",
		Statement: "The user agent is `iTMS`. It ignores robots.txt, and fetches only the URLs that it was given.",
	},
	{
		ID: "google.user-agent", Level: Must, Source: google + "Verifying crawlers and fetchers",
		Statement: "Each client names itself in its User-Agent header.",
	},
	{
		ID: "google.common", Level: Must, Source: google + "Common crawlers",
		Statement: "Googlebot always obeys robots.txt.",
		BuildsOn:  onRobots,
	},
	{
		ID: "google.special", Level: Must, Source: google + "Special-case crawlers",
		Statement: "AdsBot ignores the `*` group, and obeys its own.",
		BuildsOn:  onRobots,
	},
	{
		ID: "google.user-triggered", Level: Should, Source: google + "User-triggered fetchers",
		Statement: "A fetcher that a user triggers sends one request for one call, and needs no robots.txt.",
	},
	{
		ID: "google.extended", Level: Must, Source: guide + "Which tokens AI crawlers use, and Frequently asked questions",
		Statement: "A Disallow for `Google-Extended` clears the permits `ai_train` and `ai_input`, which for Google " +
			"mean Gemini's training and grounding alone. It leaves `index` and `snippet`, and so Search's own AI answers. No " +
			"request carries that name.",
		Needs: results, BuildsOn: onRobots,
	},
	{
		ID: "google.meta", Level: Must, Source: guide + "Frequently asked questions",
		Statement: "For Googlebot, `noindex` clears the permit `index`, which keeps a page out of Search, and `nosnippet` " +
			"clears `snippet`, which stops it being quoted. These two govern Search's own AI answers.",
		Soft:  "They also count in a meta element named `googlebot`, and in `X-Robots-Tag`.",
		Needs: results,
	},
	{
		ID: "google.protocols", Level: Must, Source: google + "Supported transfer protocols",
		Statement: "An origin that offers only HTTP/1.1 works. After a 421 over HTTP/2, later requests use HTTP/1.1. Never " +
			"choosing HTTP/2 is fine.",
	},
	{
		ID: "google.ftp", Level: Should, Source: google + "Supported transfer protocols",
		Statement: "`ftp://` and `ftps://` URLs work, under that origin's robots.txt.",
		Needs:     []string{"ftp"},
	},
	{
		ID: "google.encodings", Level: Must, Source: google + "Supported content encodings",
		Statement: "Each compression that a request's Accept-Encoding advertises is decoded.",
		Soft:      "Every request advertises gzip, deflate and br.",
	},
	{
		ID: "google.validators", Level: Must, Source: google + "HTTP caching",
		Statement: "Googlebot asks whether a page has changed by its ETag, or else by a well-formed Last-Modified, and a 304 " +
			"gives the kept content. Where both stand, the ETag is used. `max-age` is a hint, and other cache " +
			"directives do not count.",
		Soft:      "A date that is not well-formed is not sent back.",
		Needs:     memory,
		StandsFor: "pace.revalidate",
	},
	{
		ID: "claude.crawl-delay", Level: Must, Source: guide + "Frequently asked questions",
		Statement: "ClaudeBot waits for its group's Crawl-delay between two requests to an origin.",
		Needs:     timeWindow, BuildsOn: onRobots,
		StandsFor: "pace.crawl-delay",
	},
	{
		ID: "verify.dns", Level: Ungraded, Source: apple + "Identifying Applebot",
		Statement: "An address is the bot's if its reverse DNS name lies under the vendor's domain and resolves back to it.",
		Untested:  "The fake web sees no real address. `nodionbot verify` makes this check, and has its own tests.",
	},
	{
		ID: "verify.cidr", Level: Ungraded, Source: apple + "Identifying Applebot",
		Statement: "An address is the bot's if it lies in the vendor's published list of `ipv4Prefix` and `ipv6Prefix` " +
			"ranges.",
		Untested: "The fake web sees no real address. `nodionbot verify` makes this check, and has its own tests.",
	},
}
