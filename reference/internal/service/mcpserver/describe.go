package mcpserver

import (
	"fmt"
	"net/http"
	"strings"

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
	protocol.ContentUsage:       ownersChoice,
	protocol.NoAI:               ownersChoice,
	protocol.DomainBlocked:      ownersChoice,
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

// describe words a result for a model, which asked with opts.
func describe(result fetch.Result, opts fetch.Options) string {
	var text strings.Builder
	if result.URL != "" {
		fmt.Fprintf(&text, "URL: %s\n", result.URL)
	}
	if result.Outcome != protocol.Delivered {
		fmt.Fprintf(&text, "No content (%s, %s): %s.\n%s", result.Outcome, result.Reason, result.Detail, adviceOn(result))
		return text.String()
	}

	fmt.Fprintf(&text, "Status: %s\n", strings.TrimSpace(fmt.Sprint(result.Status, " ", http.StatusText(result.Status))))
	if result.MediaType != "" {
		fmt.Fprintf(&text, "Type: %s, %d characters\n", result.MediaType, result.TotalChars)
	}
	if result.Title != "" {
		fmt.Fprintf(&text, "Title: %s\n", result.Title)
	}
	for _, remark := range []string{statusRemark(result.Status), contentRemark(result, opts), textRemark(result, opts.Offset)} {
		if remark != "" {
			fmt.Fprintf(&text, "Note: %s\n", remark)
		}
	}
	if result.Text != "" {
		text.WriteString("\n" + result.Text)
	}
	if result.Truncated {
		fmt.Fprintf(&text, "\n\n[The page goes on. For the next part, call web_fetch with the same arguments and offset=%d.]", result.NextOffset)
	} else if opts.Offset > 0 && result.Text != "" {
		text.WriteString("\n\n[This was the last part.]")
	}
	return text.String()
}

func adviceOn(result fetch.Result) string {
	if result.RetryAfter > 0 {
		return fmt.Sprintf("The site asks for a pause. Try again after %d seconds.", result.RetryAfter)
	}
	return advice[result.Reason]
}

func contentRemark(result fetch.Result, opts fetch.Options) string {
	switch {
	case result.Content == fetch.ContentMain:
		return `This is the main content alone. For menus and the rest, call again with content="all".`
	case result.Content == fetch.ContentAll && opts.Content == fetch.ContentMain:
		return "No article was picked out, so this is all of the text."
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

func textRemark(result fetch.Result, offset int) string {
	switch {
	case result.Note != "" || result.Text != "":
		return result.Note
	case offset > 0:
		return fmt.Sprintf("The text ends before offset %d.", offset)
	}
	return "The page has no text."
}
