package mcpserver

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/nodionbot/conformance/reference/internal/fetch"
	"github.com/nodionbot/conformance/spec/protocol"
)

const (
	ownersChoice = "This is the site owner's choice. Trying again will not help, and do not look for a copy " +
		"of the page elsewhere. Tell the user, who can open it in a browser."
	final   = "Trying again will not help."
	passing = "This may pass. Trying again at once is unlikely to help; a later try may work."
)

// advice says, for each reason, whether another try is worth the model's while.
var advice = map[protocol.Reason]string{
	protocol.RobotsDisallow:     ownersChoice,
	protocol.ContentSignal:      ownersChoice,
	protocol.TDMReservation:     ownersChoice,
	protocol.TrainingToken:      ownersChoice,
	protocol.ContentUsage:       ownersChoice,
	protocol.NoAI:               ownersChoice,
	protocol.DomainBlocked:      ownersChoice,
	fetch.DomainNotAllowed:      "This limit was set for your call, not by the site. " + final,
	protocol.AddressBlocked:     "Only the public web can be fetched. " + final,
	protocol.InvalidURL:         "Trying again will not help with the same URL.",
	protocol.TooManyRedirects:   final,
	protocol.TooLarge:           "Trying again will not help, not even for a part of the page.",
	protocol.UnsupportedContent: final,
	protocol.RobotsUnreachable:  "Without the site's rules, none of its pages is fetched. Trying again will not help before that time.",
	protocol.TooSoon:            "The fetcher is busy. Try again when your other fetches have ended.",
	fetch.StateUnavailable:      "The trouble is with the fetcher, not the site. Trying again will not help until its store is back.",
	protocol.Network:            passing,
	protocol.Timeout:            passing,
}

// describe words a result for a model, which asked with opts. changed says that the text is not the one that it was reading.
func describe(result fetch.Result, opts fetch.Options, changed bool) string {
	var text strings.Builder
	if result.URL != "" {
		fmt.Fprintf(&text, "URL: %s\n", result.URL)
	}
	if result.Outcome != protocol.Delivered {
		fmt.Fprintf(&text, "No content (%s, %s): %s.\n%s", result.Outcome, result.Reason, result.Detail, cmp.Or(pauseRemark(result), advice[result.Reason]))
		return text.String()
	}

	fmt.Fprintf(&text, "Status: %s\n", strings.TrimSpace(fmt.Sprint(result.Status, " ", http.StatusText(result.Status))))
	if result.MediaType != "" {
		fmt.Fprintf(&text, "Type: %s, %d characters\n", result.MediaType, result.TotalChars)
	}
	for _, fact := range [][2]string{
		{"Title", result.Title}, {"Author", result.Author}, {"Published", result.Published}, {"Language", result.Language},
		{"Canonical URL", result.CanonicalURL}, {"Fetched at", result.FetchedAt.Format(time.RFC3339)}, {"SHA-256", result.SHA256},
	} {
		if fact[1] != "" {
			fmt.Fprintf(&text, "%s: %s\n", fact[0], fact[1])
		}
	}
	if changed {
		text.WriteString("Note: The page has changed since you read the previous part, so this part may not follow on from it. Start again without offset and sha256.\n")
	}
	for _, remark := range []string{statusRemark(result.Status), pauseRemark(result), contentRemark(result, opts), result.Note, emptyRemark(result, opts.Offset)} {
		if remark != "" {
			fmt.Fprintf(&text, "Note: %s\n", remark)
		}
	}
	if result.Text != "" {
		text.WriteString("\n" + result.Text)
	}
	if result.Truncated {
		fmt.Fprintf(&text, "\n\n[The page goes on. For the next part, call web_fetch with the same arguments, sha256=%s and offset=%d.]", result.SHA256, result.NextOffset)
	} else if opts.Offset > 0 && result.Text != "" {
		text.WriteString("\n\n[This was the last part.]")
	}
	return text.String()
}

func pauseRemark(result fetch.Result) string {
	if result.RetryAfter == 0 {
		return ""
	}
	return fmt.Sprintf("The site asks for a pause. Try again after %d seconds.", result.RetryAfter)
}

func contentRemark(result fetch.Result, opts fetch.Options) string {
	switch {
	case result.Content == fetch.ContentMain:
		return `This is the main content alone. For menus and the rest, call again with content="all".`
	case result.Content == fetch.ContentAll && opts.Content == fetch.ContentMain:
		return "No main content was picked out, so this is all of the text."
	}
	return ""
}

func statusRemark(status int) string {
	const notThePage = "The site did not send the page. Any text below is its answer instead."
	switch {
	case status/100 == 2:
		return ""
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return notThePage + " It turns this fetcher away, so trying again will not help."
	case status == http.StatusTooManyRequests:
		return notThePage + " It asks for fewer requests, so do not try again soon."
	}
	return notThePage
}

func emptyRemark(result fetch.Result, offset int) string {
	switch {
	case result.Text == "" && offset > 0:
		return fmt.Sprintf("The text ends before offset %d.", offset)
	case result.Text == "" && result.Note == "":
		return "The page has no text."
	}
	return ""
}
