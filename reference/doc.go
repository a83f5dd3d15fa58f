// Package reference is NodionBot: a fetcher for AI gateways that keeps the
// bot's public promises to site owners.
//
// Before every hop it checks the blocklist, robots.txt and Content-Signal, and
// it withholds a page under a TDM reservation. It sends nothing unasked, and
// nothing under another identity. With Config.Policy it is your own bot, and keeps
// your promises.
//
// # Under a policy
//
// Where a policy leaves a choice, the fetcher does as follows:
//
//   - robots.cache, if not set, is 24 hours, or robots.stale if that is shorter.
//   - Without robots.stale and robots.open_after, an outage closes the site from when the
//     cached copy runs out until the outage ends.
//   - robots.retry and robots.retry_stale, if not set, are 5 and 10 minutes. With null,
//     every call asks again.
//   - crawl_delay spaces the pages of one origin. A delay above max counts as max.
//   - back_off pauses after a 429, a 5xx or an answer that took 2 s. The pause is 10 s or twice
//     the time taken, and doubles up to 10 minutes. A longer Retry-After wins, up to a day.
//   - revalidate keeps delivered pages that have an ETag or a Last-Modified in the store:
//     64 MiB of them, for a week.
//
// A page that is asked for during a pause is refused as too_soon; the fetcher does not wait. If that
// page is a redirect's target, the next call for the same URL goes on from there. Pauses hold for
// all who share the store. Policies that share a store also share its blocklist, log and site
// rates, but each pair of user agent and windows has its own copies of robots.txt.
//
// The opt-out tdmrep.json follows the W3C community group's "TDM Reservation Protocol (TDMRep)":
//
//   - The file is read before an origin's first page, and cached as robots.txt is. Its first
//     512,000 bytes count.
//   - Its first matching rule wins. The page's header or meta element overrides that, so a
//     reserved page is still requested. A PDF's XMP metadata overrides both.
//   - It reserves nothing if it is no JSON array, if robots.txt forbids it, or if it is
//     unreachable and no earlier copy applies.
//
// A signature covers the authority, method, path and agent, has a nonce, and lasts five minutes. A page
// that echoes its request's headers shows the client a signature, which is good for that host and path alone.
//
// # On the wire
//
// Nothing is retried, except that net/http sends a request again when a kept connection turns out
// to be dead. HTTP and TLS are as strict as Go's defaults, which refuse a header line with no
// colon, "Transfer-Encoding: identity", TLS before 1.2 and RSA key exchange. A compressed page that
// lacks its end is delivered with a Note, if HTTP's framing and the page's head are whole.
//
// A robots.txt that passes the limit on headers or on time is unreachable. A proxy that is down, or
// wants a login, fails the fetch and starts no retry window for the site.
//
// A call's AllowedDomains and BlockedDomains bind all that a rendered page loads. They do not limit
// where a site's robots.txt redirects to, because all calls share that read.
//
// Under Config.SiteRate a request waits up to 5 s for its turn, or for one gap between requests if
// that is longer. A redirect's target waits as long as the fetch may take.
package reference
