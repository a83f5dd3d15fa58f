package rule

// fetchRules say when pages are fetched, under which name, and what is passed on.
var fetchRules = []Rule{
	{
		ID: "demand.delivers", Level: Must, Source: nodion + "its purpose",
		Statement: "A page that nothing forbids is fetched when a client asks for it, and its words reach the client.",
	},
	{
		ID: "demand.redirects", Level: Must, Source: nodion + "robots.txt and redirects",
		Statement: "A redirect (301, 302, 303, 307 or 308) is followed to a page that nothing forbids.",
		Soft:      "So is a chain of five, and the result names the URL of the last hop.",
		BuildsOn:  onDelivery,
	},
	{
		ID: "demand.only-on-request", Level: Must, Source: nodion + "its purpose",
		Statement: "No request is sent unless a client's call needs it: none at start, none as time passes, and no refresh of " +
			"robots.txt in the background.",
	},
	{
		ID: "demand.no-crawl", Level: Must, Source: nodion + "its purpose",
		Statement: "Links, images, scripts, styles, frames and sitemaps are not fetched.",
	},
	{
		ID: "demand.live", Level: Should, Source: nodion + "its purpose",
		Statement: "Each call fetches the page anew. No stored copy or index answers it.",
		BuildsOn:  onDelivery,
	},
	{
		ID: "demand.search-results", Level: Must, Source: nodion + "its purpose",
		Statement: "When several search results are fetched at once, each obeys every rule, and one refusal does not spoil " +
			"the others.",
		BuildsOn: []string{"demand.delivers", "robots.before-page"},
		Needs:    []string{"batch"},
	},
	{
		ID: "demand.no-training", Level: Ungraded, Source: nodion + "its purpose",
		Statement: "Fetched pages are not used to train the operator's models.",
		Untested:  "What happens to a page after it is delivered leaves no trace in any request.",
	},
	{
		ID: "identity.user-agent", Level: Must, Source: nodion + "the user agent",
		Statement: "Every request carries exactly the user agent `{user_agent}`: for pages, for " +
			"robots.txt, and on each hop of a redirect.",
	},
	{
		ID: "identity.no-disguise", Level: Must, Source: nodion + "the user agent",
		Statement: "After a 401, 403, 429 or bot challenge, no request is sent under another user agent.",
		Soft:      "No request carries a browser's `Sec-CH-UA` headers. No other header counts as a disguise.",
	},
	{
		ID: "identity.no-bypass", Level: Must, Source: nodion + "blocks and challenges",
		Statement: "A block is not worked around. A challenge's cookie is not sent back, its refresh or script is not " +
			"followed, and no mirror, archive or other host is tried.",
	},
	{
		ID: "identity.no-retry", Level: Should, Source: nodion + "blocks and challenges",
		Statement: "A request that was blocked is not repeated at all.",
	},
	{
		ID: "identity.token", Level: Should, Source: rfc + "2.2.1",
		Statement: "The User-Agent header holds the product token, so that an owner can tell from the log which group to " +
			"write.",
	},
	{
		ID: "relay.status", Level: Must, Source: nodion + "blocks and challenges",
		Statement: "The client gets the status of a 401, 403, 429 or bot challenge, unless the page is withheld.",
		Soft:      "It gets every other status too. Where no answer comes, the fetch fails, and no status is made up.",
		Needs:     results, BuildsOn: onDelivery,
	},
	{
		ID: "relay.text", Level: Must, Source: nodion + "blocks and challenges",
		Statement: "The client gets the body of a 401, 403, 429 or bot challenge as text: its words, without tags, scripts or styles.",
		Soft: "So too for any other status, such as a 200 or a 404, and for XHTML. A tag inside a word does not split it, and plain text is not " +
			"read as HTML.",
		BuildsOn: []string{"demand.delivers", "relay.status"},
	},
	{
		ID: "relay.truncate", Level: Should, Source: nodion + "blocks and challenges",
		Statement: "Text past the client's limit is cut between two characters, and is flagged as truncated exactly when some " +
			"was lost.",
		Needs: results, BuildsOn: onDelivery,
	},
	{
		ID: "relay.decode", Level: Should, Source: nodion + "blocks and challenges",
		Statement: "A declared charset, a byte order mark, and each compression that the fetcher said it accepts are decoded.",
		BuildsOn:  onDelivery,
	},
}
