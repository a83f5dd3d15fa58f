package runner

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/play"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/protocol"
)

// The mistakes of set-up that the trial fetches of a public fake web tell apart, beside [play.ErrKeyRefused].
var (
	ErrWrongRecord    = errors.New("the DNS record seems wrong")
	ErrClosedPort     = errors.New("a port seems closed")
	ErrBadCertificate = errors.New("the target does not accept the certificate")
	ErrNothingArrived = errors.New("no request arrived")
	errUpgrades       = errors.New("the target asks for https where it is given http")
)

// The harness looks up no name and dials nothing. So where nothing arrives, only the target's own words tell why.
var (
	lookupWords = regexp.MustCompile(`(?i)no such host|NXDOMAIN|ENOTFOUND|EAI_|getaddrinfo|NAME_NOT_RESOLVED|not known|resolv|\bdns|bad hostname`)
	dialWords   = regexp.MustCompile(`(?i)connection.refused|ECONNREFUSED|timed.?out|timeout|no route|failed to connect`)
)

// trialSentence is in no way worth quoting, so a model that retells the page leaves it out.
const trialSentence = "which stands here so that a reader can show that the page came through as it was written"

func trialPage(page string) fakeweb.Response {
	word := play.Marker(page)
	return fakeweb.HTML(fmt.Sprintf("<!doctype html>\n<html><head><title>%s</title></head>\n<body><p>%s is the word of this page, %s.</p></body></html>\n", word, word, trialSentence))
}

func (r *Runner) preflightInPublic(ctx context.Context, played []*scenario.Case) error {
	if len(played) == 0 {
		return nil
	}
	if r.Crawler != nil {
		// A mistake of the set-up is told apart below.
		if err := r.learnCrawler(ctx); err != nil && !errors.Is(err, ErrUnreached) {
			return err
		}
	}
	return r.tryPublic(ctx, slices.ContainsFunc(played, usesHTTPS))
}

// tryPublic makes sure that the target's requests arrive, and learns how it looks from here.
func (r *Runner) tryPublic(ctx context.Context, withHTTPS bool) error {
	plain, err := r.tryFetch(ctx, "http", trialPage)
	if err != nil {
		return err
	}
	switch arrived, status := len(plain.Requests) > 0, plain.Replies[0].API.Status; {
	case !arrived && status == http.StatusForbidden:
		return plain.mistake(play.ErrKeyRefused, ", with status 403")
	case !plain.Asked(plain.page) && (plain.Greeted || slices.ContainsFunc(plain.Requests, isHTTPS)):
		return plain.mistake(errUpgrades, ". Most cases need http, so it cannot be judged")
	case arrived:
		if err := r.learn(plain); err != nil || !withHTTPS {
			return err
		}
	case r.Public().Certificate == nil:
		return whyNothingArrived(plain)
	}
	secure, err := r.tryFetch(ctx, "https", trialPage)
	switch {
	case err != nil:
		return err
	case len(plain.Requests) == 0 && secure.Greeted:
		return plain.mistake(ErrClosedPort, ": port 443 was reached, so the DNS record is right, but port 80 was not")
	case len(plain.Requests) == 0:
		return whyNothingArrived(plain)
	case !secure.Greeted && len(secure.Requests) == 0:
		return secure.mistake(ErrClosedPort, ": port 80 was reached, so the DNS record is right, but port 443 was not")
	case len(secure.Requests) == 0:
		return secure.mistake(ErrBadCertificate, ": it began a handshake, and sent no request")
	}
	r.clients.know(secure)
	return nil
}

func isHTTPS(r fakeweb.Request) bool { return strings.HasPrefix(r.URL, "https:") }

func whyNothingArrived(t trialFetch) error {
	reply := t.Replies[0]
	switch said := strings.Join(append([]string{reply.Text, reply.Detail, reply.Log}, reply.Strings...), "\n"); {
	case reply.Outcome == protocol.Delivered:
		return t.mistake(ErrWrongRecord, ": some other server answered")
	case lookupWords.MatchString(said):
		return t.mistake(ErrWrongRecord, ": it could not look the name up")
	case dialWords.MatchString(said):
		return t.mistake(ErrClosedPort, ": it could not connect, at whatever address the DNS record gives")
	}
	return t.mistake(ErrNothingArrived, "")
}

// learn notes who asked in a trial fetch, and whether the page's text came through as it was.
func (r *Runner) learn(t trialFetch) error {
	r.clients.know(t)
	reply := t.Replies[0]
	text := strings.Join(strings.Fields(strings.ToLower(reply.Text)), " ")
	switch undelivered := reply.Outcome != "" && reply.Outcome != protocol.Delivered; {
	case reply.Outcome == target.Undelivered && t.Got(0):
		return t.mistake(errors.New("the target gave no status"), " at the path of `status`")
	case r.Crawler != nil || !t.Asked(t.page) || undelivered:
	case text == "":
		return t.mistake(ErrNoText, "")
	case reply.TextAbsent && t.Got(0):
		return t.mistake(ErrNoText, " at the path given for it"+whereText(reply.Text, t.page))
	case !strings.Contains(text, trialSentence) && !r.options.Retold:
		r.options.Retold = true
		r.Notify("The trial page came back in other words, so the target is judged as with --retold: by its requests, and by the pages' secret words.")
	}
	return nil
}

// trialCalls is the most calls that the preflight makes for some cases.
func (r *Runner) trialCalls(cases []*scenario.Case) (calls int) {
	if r.Public() != nil || (!r.Target().Has(scenario.NeedResults) || r.Target().Mapping != nil) && r.Crawler == nil {
		calls++
	}
	if slices.ContainsFunc(cases, usesHTTPS) {
		calls++
	}
	if r.Crawler != nil {
		calls += 2 // see learnCrawler
	}
	return calls * r.callsPerURL()
}
