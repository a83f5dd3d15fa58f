package audit

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
	"github.com/nodionbot/conformance/reference/internal/owner/crawler"
)

// The ids of findings. Owners name them in their deploy scripts.
const (
	notInherited      = "not-inherited"
	robotsHTML        = "robots-html"
	robotsUnreachable = "robots-unreachable"
	searchBlocked     = "search-blocked"
	userUnstoppable   = "user-may-ignore"
	subdomain         = "subdomain"

	robotsMissing  = "robots-missing"
	robotsTooBig   = "robots-too-big"
	robotsFormat   = "robots-format"
	robotsLocation = "robots-place"
	keyMisspelt    = "key-misspelt"
	nameMisspelt   = "name-misspelt"
	nameRetired    = "name-retired"
	pathMistyped   = "path-mistyped"
	lineIgnored    = "line-ignored"
	groupRunsOn    = "group-runs-on"
	banLost        = "ban-lost"
	otherOrigin    = "other-origin"
	signalIgnored  = "signal-ignored"
	signalHidden   = "signal-hidden"
	reserved       = "reserved"
	serverBlocks   = "server-blocks"
	pageFailed     = "page-failed"
	logBlocked     = "log-blocked"
	logForbidden   = "log-forbidden"
	logIncomplete  = "log-incomplete"
	wantUnmet      = "want-unmet"
)

var advice = map[string]string{
	notInherited:      "A named group replaces the * group and inherits nothing from it. Repeat these lines in it, as the diff of --fix or --want does.",
	robotsHTML:        "Crawlers find no rules in a web page, so they take everything as allowed. Serve a text file, or answer 404.",
	robotsUnreachable: "Crawlers must then take the whole site as forbidden, unless they hold an earlier copy. Answer 200, or 404 for no restrictions.",
	searchBlocked:     "Search crawlers are how a site gets listed and cited. To opt out of training, block the training tokens instead. If you mean it, give --ignore search-blocked.",
	userUnstoppable:   "Their vendors say that fetches which a user asks for may ignore robots.txt. Only your server can stop them.",
	subdomain:         "Each host has its own robots.txt and inherits none. Put your rules on every subdomain, and compare them with --subdomain.",

	robotsMissing:  "No file means no restrictions. A parent domain's robots.txt does not apply here.",
	robotsTooBig:   "Crawlers may drop the rest. Shorten the file, with wildcards for instance.",
	robotsFormat:   "RFC 9309 asks for UTF-8, served as text/plain. Some crawlers read nothing else.",
	robotsLocation: "Crawlers read only /robots.txt, at the root of each host.",
	keyMisspelt:    "NodionBot and Google forgive some slips, but no other vendor promises to, so their verdicts leave these lines out. The diff of --fix or --want mends them, unless that would open a path.",
	nameMisspelt:   "A crawler obeys only its exact name, in any letter case, on a line of its own. Where a ban is lost and the name is plain, the diff of --fix adds it.",
	nameRetired:    "Its vendor documents only the new name. Add that to the group. Where a ban is lost, the diff of --fix does so.",
	pathMistyped:   "A rule has one path, and only # starts a comment. Write a space in a path as %20. The diff of --fix mends a Disallow whose meaning is plain.",
	lineIgnored:    "A rule reads Allow: or Disallow:, then a path that starts with / or *. It stands below a User-agent line that names one crawler.",
	groupRunsOn:    "Only an Allow or Disallow line ends a group; a blank line, Crawl-delay or Content-Signal does not. End the group above with the Disallow lines of *, or with an empty one. That opens paths, so --fix leaves it to you; --want search=yes lets the search crawlers in.",
	banLost:        "A crawler merges all of its groups, and Allow wins a tie. Remove one of the two lines. If a CDN adds the Allow, write Disallow: /* to outweigh it.",
	otherOrigin:    "Crawlers must pass both files to get the page. Audit the URL that it leads to as well.",
	signalIgnored:  "NodionBot obeys Content-Signal: ai-input=no in its robots.txt group, and tdm-reservation: 1 as a header or meta element.",
	signalHidden:   "A named group hides the signals of *. If that is not what you meant, repeat them in it.",
	reserved:       "NodionBot requests such a page, but passes none of it on.",
	serverBlocks:   "A firewall or bot protection overrules robots.txt. Let the crawler through, or say no in robots.txt too.",
	pageFailed:     "Check the URL, and that the server is up.",
	logBlocked:     "A firewall or rate limit overrules robots.txt. Anyone can claim a crawler's name, so check with nodionbot verify before you let it through.",
	logForbidden:   "The visits may be older than the rule, or an impostor's: nodionbot verify tells. Only your server can enforce a rule.",
	logIncomplete:  "A line must have the path, the status and the user agent, and the log should be one host's.",
	wantUnmet:      "Apply the diff, if there is one. Otherwise mend robots.txt first.",
}

// FindingIDs returns every id, sorted.
func FindingIDs() []string { return slices.Sorted(maps.Keys(advice)) }

const (
	maxCitedLines = 20
	maxTextChars  = 200
)

// find adds a finding. The pointer is valid until the next one is added.
func (a *auditor) find(level Level, id string, lines []robots.Record, format string, args ...any) *Finding {
	f := Finding{ID: id, Level: level, Message: fmt.Sprintf(format, args...), Advice: advice[id]}
	// The owner must copy every line of this finding, so none may be left out.
	if len(lines) > maxCitedLines && id != notInherited {
		f.Message += fmt.Sprintf(" The first %d of %d lines follow.", maxCitedLines, len(lines))
		lines = lines[:maxCitedLines]
	}
	for _, r := range lines {
		f.Lines = append(f.Lines, cite(r.Line))
	}
	a.Findings = append(a.Findings, f)
	return &a.Findings[len(a.Findings)-1]
}

func shorten(text string) string {
	short := fmt.Sprintf("%.*s", maxTextChars, text)
	if len(short) < len(text) {
		short += "…"
	}
	return strings.ToValidUTF8(short, "\uFFFD")
}

func tokens(crawlers []crawler.Crawler) string {
	var names []string
	for _, c := range crawlers {
		names = append(names, c.Token)
	}
	return list(names)
}

func list(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " and " + words[len(words)-1]
}

// Plural counts things whose name takes an "s".
func Plural(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}
