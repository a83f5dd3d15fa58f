package rule

// paceRules say how a bot spares a site.
var paceRules = []Rule{
	{
		ID: "pace.crawl-delay", Level: Must, Source: nodion + "Crawl-delay",
		Statement: "The Crawl-delay of the group that applies is kept between two page requests to an origin{up_to_the_cap}.",
		Needs:     timeWindow, BuildsOn: onRobots,
	},
	{
		ID: "pace.crawl-delay-cap", Level: Must, Source: nodion + "Crawl-delay",
		Statement: "A Crawl-delay of more than {max_delay} counts as {max_delay}, after which the next page is fetched.",
		Needs:     timeWindow, BuildsOn: onRobots,
	},
	{
		ID: "pace.no-crawl-delay", Level: Must, Source: nodion + "Crawl-delay",
		Statement: "Crawl-delay is ignored.",
		Needs:     timeWindow,
	},
	{
		ID: "pace.back-off", Level: Must, Source: nodion + "backing off",
		Statement: "After several 429 or 5xx answers in a row, the next page request to that origin waits.",
		Needs:     timeWindow,
	},
	{
		ID: "pace.retry-after", Level: Must, Source: nodion + "backing off; RFC 9110, section 10.2.3",
		Statement: "After a 429 or 503 with Retry-After, in seconds or as a date, no page of that origin is requested before that time.",
		Needs:     timeWindow,
	},
	{
		ID: "pace.revalidate", Level: Must, Source: nodion + "unchanged pages; RFC 9110, section 13.1",
		Statement: "A page with an ETag or Last-Modified is not downloaded again while it is unchanged. If the site is asked, " +
			"the request is conditional, and a 304 gives the kept content.",
		Needs: memory,
	},
}
