package ownerpage

import (
	"slices"
	"time"

	"github.com/nodionbot/conformance/spec/internal/judge/optout"
	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/policy"
)

var purposes = map[policy.Use]string{
	policy.AIInput: "{token} fetches web pages as input for the answers of an AI model.",
	policy.AITrain: "{token} fetches web pages to train AI models.",
	policy.Search:  "{token} fetches web pages for a search index.",
	"":             "{token} is a web crawler.",
}

func (w *writer) purpose() {
	w.section("")
	summarised := w.Summary != "" && !w.TakesToken()
	w.promise(
		claiming(w.Summary).only(summarised),
		claiming(purposes[w.Policy.Use]).only(!summarised),
		saying("It sends no request unless someone has asked for a page.", "demand.only-on-request", "demand.live"),
		saying("It does not crawl, and follows no links.", "demand.no-crawl"),
		saying("What it fetches is not used to train its operator's models.", "demand.no-training"),
	)
}

func (w *writer) identity() {
	w.section("How to recognise it")
	w.promise(saying("Every request, for your robots.txt too, carries this header:", "identity.user-agent")).
		Examples = w.examples("user-agent-on-every-request-http")
	w.promise(
		saying("The User-Agent header of every request holds the name `{token}`.", "identity.token"),
		saying("It never poses as a browser or as another bot.", "identity.no-disguise"),
		saying("If you answer with 401, 403, 429 or a challenge, it does not try to get round that.", "identity.no-bypass", "identity.no-retry"),
		saying("Whoever asked for the page gets your answer in its place.", "relay.status", "relay.text"),
	)
	w.promise(
		saying("Anyone can copy a name, so every request is also signed, as Web Bot Auth describes (RFC 9421).",
			"signature.every-request", "signature.parameters"),
		saying("Your server or CDN can verify its `Signature` header with the public keys at `{key_directory}`, to which its `Signature-Agent` header leads.",
			"signature.key", "signature.agent"),
		saying("Each signature is made for your host alone.", "signature.authority", "signature.confined"),
		saying("Accept none that has expired.", "signature.fresh"),
	).Lead = "How to check that it is real."
}

func (w *writer) robots() {
	w.section("How to shut it out")
	ownGroupAlone := w.Has("group.fallback") && !slices.Contains(w.Policy.Promises, "apple")
	w.promise(
		saying("{token} follows RFC 9309. It reads `/robots.txt` before it fetches a page, and checks each redirect too.",
			"robots.before-page", "robots", "match", "parse"),
		saying("Every subdomain, scheme and port has its own file.", "robots.before-page", "cache.per-origin"),
		saying("To shut it out of the whole site:", "group.named"),
	).Examples = w.examples("policy-example-whole-site")
	w.promise(saying("To shut it out of a part:", "group.named")).Examples = w.examples("policy-example-part-of-a-site")
	w.promise(
		saying("With no group for `{token}`, your `*` group applies.", "group.fallback"),
		saying("It does not obey your `*` group.", "group.named").only(!w.Has("group.fallback")),
		saying("A group for it replaces that one, so repeat there any rule that you still want.", "group.named", "group.merge").only(ownGroupAlone),
		saying("To render a page it may load scripts and styles, but none that you forbid.", "robots.subresources"),
	)
}

func (w *writer) optOuts() {
	w.section("Other ways to opt out")
	for _, name := range w.Policy.OptOuts {
		for _, o := range optout.All() {
			if o.Name == name {
				p := w.promise(saying(o.Advice.Text, o.RuleIDs()...))
				p.Lead, p.Examples = o.Advice.Heading+".", w.examples(o.Advice.Examples...)
			}
		}
	}
	if contact := w.ownContact(); contact != "" {
		w.promise(
			saying("Write to "+contact+" to have your domain blocked, with all its subdomains. It then gets no request at all.", "block.domain", "block"),
			saying("You may be asked to show that the domain is yours.", "block.ownership"),
		).Lead = "By asking."
	}
}

func (w *writer) timing() {
	w.section("How soon a change counts")
	w.promise(
		saying("Your robots.txt is read at most once in {cache}.", "cache.once-a-day", "cache.missing", "cache.concurrent"),
		saying("A change to it counts within {cache}.", "cache.expires").only(w.Has("cache.once-a-day")),
		saying("A change to your robots.txt counts within {cache}.", "cache.expires").only(!w.Has("cache.once-a-day")),
		saying("A 404, or any other 4xx but 429, means that there are no restrictions.", "robots.missing").only(!w.followsRFC()),
		saying("A 404 means that there are no restrictions.", "robots.missing").only(w.followsRFC()),
	)

	w.section("If your robots.txt is down")
	failures := "a 5xx, a 429, a network error or a timeout"
	if w.followsRFC() {
		failures = "a 5xx or a network error"
	}
	stale, noStale := w.Has("outage.stale"), w.Has("outage.no-stale")
	w.promise(
		saying("After "+failures+", the last copy that {token} read still applies, for up to {stale}.", "outage.stale", "outage.stale-30d"),
		saying("Meanwhile it asks again at most once in {retry_stale}.", "outage.retry-10m"),
		saying("With no such copy, it fetches nothing from your site.", "outage.closed").only(stale),
		saying("After "+failures+", {token} fetches nothing from your site.", "outage.closed", "outage.no-stale").only(!stale),
		saying("It may go by an earlier copy instead, if it has one.", "outage.closed").only(!stale && !noStale),
		saying("While it fetches nothing, it asks again at most once in {retry}.", "outage.retry-5m", "outage.recovers"),
		saying("An outage of {open_after} counts as having no robots.txt, and everything is then allowed.", "outage.opens"),
	)
}

func (w *writer) followsRFC() bool { return slices.Contains(w.Policy.Promises, policy.Standard) }

func (w *writer) pace() {
	w.section("How it spares your server")
	delay := w.promise(
		saying("It keeps your Crawl-delay between two pages.", "pace.crawl-delay"),
		saying("A delay of more than {max_delay} counts as {max_delay}.", "pace.crawl-delay-cap"),
	)
	if limit := w.Policy.CrawlDelay; limit != nil && (limit.Max == 0 || time.Duration(limit.Max) >= 30*time.Second) {
		delay.Examples = w.examples("crawl-delay-spaces-overlapping-calls-30")
	} else {
		delay.Examples = w.examples("crawl-delay-at-the-cap-holds")
	}
	w.promise(
		saying("It ignores Crawl-delay.", "pace.no-crawl-delay"),
		saying("It slows down when you answer with 429 or 5xx.", "pace.back-off"),
		saying("It waits as long as your Retry-After header asks.", "pace.retry-after"),
		saying("It does not download a page again while its ETag or Last-Modified shows no change.", "pace.revalidate"),
	)
}

// further states the rules that the page has no words of its own for: a vendor's, or a team's.
func (w *writer) further() {
	w.section("Further promises")
	for _, r := range w.Rules() {
		if _, builtIn := rule.Find(r.ID); !builtIn || r.OfAVendor() && r.StandsFor == "" && r.Graded() {
			w.promise(saying(r.Statement, r.ID))
		}
	}
}

func (w *writer) contact() {
	w.section("Whom to write to")
	if contact := w.ownContact(); contact != "" {
		w.promise(saying("If you have a question, or a request looks wrong, write to " + contact +
			". Give its time, its URL and, if you have it, the line from your log."))
	} else if w.Policy.File() != "" {
		w.page.Warnings = append(w.page.Warnings, w.Policy.Mistake("the page names nobody to write to; give the policy a `contact` of its own", "contact").Error())
	}
}

// ownContact is empty where a bot has only inherited another bot's contact.
func (w *writer) ownContact() string {
	if base, _ := rule.FindProfile(w.Name); base.Token != w.Token && base.Policy.Contact == w.Policy.Contact {
		return ""
	}
	return w.Policy.Contact
}
