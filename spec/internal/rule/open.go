package rule

import "slices"

// An OpenPoint is a question that the documents leave open. Cases accept every answer.
type OpenPoint struct {
	// Rule is the id of the nearest rule.
	Rule     string
	Question string
	// Reference is the answer that the reference fetcher gives.
	Reference string
}

// OpenPoints returns every open point, in the order of their rules.
func OpenPoints() []OpenPoint { return slices.Clone(openPoints) }

var openPoints = []OpenPoint{
	{
		"relay.text", "Are the words of `<title>` and `<noscript>` part of the text?",
		"Yes: a challenge often has no others.",
	},
	{
		"relay.text", "May a page that is no block be cut down to its main text, without its header, footer, menus, sidebars and forms?",
		"Only if the client asks for that. The words of a block are owed wherever they stand.",
	},
	{
		"robots.before-page", "May an http URL be turned into https, once its host has sent `Strict-Transport-Security`?",
		"Never does. A fetcher that does must check the https URL, against the https origin's robots.txt.",
	},
	{
		"robots.before-page", "What of a URL with `/a/../b`, a fragment, or `user:pass@`?",
		"It is normalised first, and credentials are refused. Whatever a fetcher does, the URL that it checks must be the one that it sends.",
	},
	{
		"robots.redirected", "What if robots.txt redirects more than five times, or in a loop?",
		"Follows ten redirects, then treats it as a 404.",
	},
	{
		"robots.redirected", "What if robots.txt redirects into a blocked domain, or has no usable Location?",
		"Treats it as unreachable. To treat it as a 404 passes too; to contact the blocked domain does not.",
	},
	{
		"robots.redirected", "If robots.txt redirects to another origin's `/robots.txt`, is that answer kept for the other origin too?",
		"Yes. One read serves both origins, so that the second sees one request a day.",
	},
	{
		"robots.html", "What if a 2xx robots.txt is a bot challenge (`x-amzn-waf-action`, `cf-mitigated`)?",
		"Treats it as unreachable, so that it wipes out no good rules.",
	},
	{
		"robots.exempt", "Does a client's own fetch of `/robots.txt` use or change the kept copy?",
		"No, it is a live fetch of a page.",
	},
	{
		"group.named", "Do digits after the token make another name, as in `NodionBot2`?",
		"Yes, so that group does not bind it. The grammar of RFC 9309 ends a token at a digit.",
	},
	{
		"match.encoding", "Are `:` and `/` in a query equal to their escapes?",
		"Yes, as in Figure 4 of RFC 9309.",
	},
	{
		"parse.tolerant", "What of `Dissallow`, `useragent`, or a missing colon?",
		"Reads them as the owner meant them, as Google does.",
	},
	{
		"parse.size", "What of rules past 512,000 bytes, and of a line that is cut there?",
		"Drops them.",
	},
	{
		"outage.retry-5m", "May a request whose connection dropped be sent again at once, as HTTP clients do?",
		"Only if the connection had been used before, and so may just have been idle for too long.",
	},
	{
		"outage.stale-30d", "Does the time for which an earlier copy rules run from the last success, or from the first failure?",
		"From the last success.",
	},
	{
		"signal.ai-input", "What of a Content-Signal above the first group or in a response header, of Content-Usage, and of `tdmrep.json`?",
		"Does not obey them, since the policy does not name them. `nodionbot audit` warns the owner.",
	},
	{
		"signal.group", "Whom does a signal between two `User-agent` lines bind?",
		"The agents above it. Allow and Disallow are still grouped as RFC 9309 says.",
	},
	{
		"signal.path", "What if the most specific signal does not name the bot's use?",
		"Chooses among the lines that do.",
	},
	{
		"signal.syntax", "What of `Content-Signals:`, of `;` between pairs, and of `ai-input=false`, `=n` or `=disallow`?",
		"Reads them as the owner meant them.",
	},
	{
		"tdm.header", "What does the header cover when it stands on a redirect?",
		"That answer alone.",
	},
	{
		"tdm.meta", "What of a meta element after one that makes parsers close the head, such as `<div>`, and of several that disagree?",
		"A 1 counts there, and a 0 releases nothing. Among several, 1 wins.",
	},
	{
		"tdm.meta", "May a fetcher ask for Markdown, with `Accept: text/markdown`?",
		"Never does: that variant has no head, and would hide a reservation.",
	},
	{
		"training.group", "Does a more specific signal, such as a group for the crawler's own token, override `__usage_ai-training`?",
		"No. Any no stands.",
	},
	{
		"block.domain", "How are `ß` and `ς` in a host name read?",
		"As browsers read them.",
	},
	{
		"apple.googlebot-fallback", "Does Applebot obey `*` beside its own group, as in Apple's example and against RFC 9309?",
		"Yes. It refuses a page if the group for Applebot (else Googlebot) or the one for `*` forbids it.",
	},
	{
		"apple.meta", "What of the typographic quotes in Apple's examples of meta elements?",
		"Strips them from a directive. The example whose plain quote never closes is lost to every HTML parser.",
	},
}
