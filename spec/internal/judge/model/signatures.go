package model

import (
	"cmp"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/finding"
	"github.com/nodionbot/conformance/spec/internal/judge/model/signature"
)

const (
	// clockSkew is how far ahead a signature may be dated. The draft names no figure, and verifiers allow some.
	clockSkew       = time.Minute
	longestValidity = 24 * time.Hour
)

// signing is what a policy publishes, and what the requests so far have shown.
type signing struct {
	keys      signature.Keys
	directory string
	// firstSent holds the request with which each signature, by its bytes, was first seen.
	firstSent map[string]*sent
	// last is the latest signed request.
	last *sent
	// lapses is when the earliest signature could no longer be used.
	lapses time.Time
}

func (s *sent) asReceived() signature.Request {
	scheme, _, _ := strings.Cut(s.URL, "://")
	return signature.Request{Method: s.Method, Scheme: scheme, Host: s.Wire.Host, Target: s.Wire.Target, Header: s.Wire.Header}
}

func (s *sent) authority() string { return s.asReceived().Authority() }

// checkSignatures judges a step by the family signature.
func (r *round) checkSignatures() {
	promise := r.Profile.Policy.Signatures
	if promise == nil {
		return
	}
	if r.signing == nil {
		r.signing = &signing{keys: signature.KeysOf(promise.Keys), directory: signature.Directory(promise.Agent), firstSent: map[string]*sent{}}
	}
	for _, s := range r.sent {
		if !s.IsConnect() && !s.isFTP() {
			r.checkSigned(s)
		}
	}
	for n, call := range r.step.Calls {
		if what := r.leakIn(call.Reply.Strings, nil); what != "" {
			r.blameCall(n, complain("signature.confined", "no signature or private key reaches the client", "the reply holds %s", what).as(finding.Fact))
		}
	}
}

func (r *round) checkSigned(s *sent) {
	r.tests("signature.every-request")
	found, err := signature.Read(s.Wire.Header)
	var complaints []complaint
	if err != nil {
		complaints = append(complaints, complain("signature.every-request", "the request for "+brief(s.URL)+" is signed", "%v", err))
	} else {
		// Other signers may add theirs, so the one that comes nearest to being right is judged.
		own := slices.DeleteFunc(slices.Clone(found), func(sig signature.Signature) bool { return r.signing.keys[sig.Text("keyid")] == nil })
		if len(own) == 0 {
			own = found
		}
		for i, sig := range own {
			if faults := r.faultsOf(sig, s); i == 0 || len(faults) < len(complaints) {
				complaints = faults
			}
		}
		r.noteSigned(s, own)
	}
	// A signature that was reused for another host has already been reported under signature.authority.
	carried := slices.ContainsFunc(complaints, func(c complaint) bool { return c.rule == "signature.authority" })
	target, _ := url.PathUnescape(s.Wire.Target)
	texts := slices.Concat(append(slices.Collect(maps.Values(s.Wire.Header)), []string{cmp.Or(target, s.Wire.Target)})...)
	if what := r.leakIn(texts, func(first *sent) bool { return carried || first.authority() == s.authority() }); what != "" {
		complaints = append(complaints, complain("signature.confined", "no private key or other host's signature reaches "+s.Host,
			"the request for %s holds %s", brief(s.URL), what))
	}
	for _, c := range complaints {
		r.blameRequest(s, c.as(finding.Fact))
	}
}

// noteSigned remembers a request's signatures, and notes the rules that it puts to the test.
func (r *round) noteSigned(s *sent, signatures []signature.Signature) {
	state := r.signing
	r.tests("signature.parameters")
	for _, sig := range signatures {
		if state.firstSent[string(sig.Value)] == nil {
			state.firstSent[string(sig.Value)] = s
		}
		if sig.Text("keyid") != "" {
			r.tests("signature.key")
		}
		if expires, found := sig.Time("expires"); found && state.lapses.IsZero() {
			state.lapses = s.Time.Add(min(expires.Sub(s.Time), longestValidity))
		}
	}
	r.tests("signature.agent")
	if state.last != nil && state.last.authority() != s.authority() {
		r.tests("signature.authority", "signature.confined")
	}
	if !state.lapses.IsZero() && s.Earliest.After(state.lapses) && r.Target.Has(scenario.NeedClock) {
		r.tests("signature.fresh")
	}
	state.last = s
}

// faultsOf gives at most one complaint for each rule.
func (r *round) faultsOf(sig signature.Signature, s *sent) (faults []complaint) {
	wrong := func(rule, expected, actualFormat string, args ...any) {
		faults = append(faults, complain(rule, "the signature for "+brief(s.URL)+" "+expected, actualFormat, args...))
	}
	created, hasCreated := sig.Time("created")
	expires, hasExpires := sig.Time("expires")
	switch {
	case !hasCreated || !hasExpires || sig.Text("keyid") == "":
		wrong("signature.parameters", "has created and expires as integers, and keyid as a string", "it lacks one of them")
	case sig.Text("tag") != signature.Tag:
		wrong("signature.parameters", "has the tag "+signature.Tag, "its tag is %.40q", sig.Text("tag"))
	}

	switch naming := sig.Names(s.Wire.Header, r.signing.directory); {
	case naming == signature.Unnamed:
		wrong("signature.agent", "covers a Signature-Agent that leads to "+r.signing.directory,
			"it does not, and that header is %.200q", strings.Join(s.Header.Values("Signature-Agent"), ", "))
	case naming == signature.ByWholeField && r.strict:
		wrong("signature.agent", `covers one member of a dictionary, as "signature-agent";key="sig1" does`, "it covers the whole header, as older drafts had it")
	}

	slack := r.history.ClockSlack
	switch {
	case hasExpires && expires.Before(s.Earliest.Add(-slack)):
		wrong("signature.fresh", "has not expired", "it expired at %s, and was sent at %s", expires.Format(time.RFC3339), s.Time.Format(time.RFC3339))
	case hasCreated && created.After(s.Time.Add(slack+clockSkew)):
		wrong("signature.fresh", "is not dated ahead", "it is dated %s, and was sent at %s", created.Format(time.RFC3339), s.Time.Format(time.RFC3339))
	case hasCreated && hasExpires && expires.Sub(created) > longestValidity && r.strict:
		wrong("signature.fresh", "lasts for 24 hours at most", "it lasts for %s", scenario.FormatDuration(expires.Sub(created)))
	}

	key := r.signing.keys[sig.Text("keyid")]
	if key == nil && sig.Text("keyid") != "" {
		wrong("signature.key", "names a published key by its thumbprint", "its keyid is %.60q", sig.Text("keyid"))
	}
	if !sig.Covers("@authority") && !sig.Covers("@target-uri") {
		wrong("signature.authority", "covers @authority or @target-uri", "it covers neither")
	}
	if key == nil {
		return faults
	}
	switch err := sig.Verify(s.asReceived(), key); {
	case err == nil:
	case errors.Is(err, signature.ErrMismatch) && r.isForAnotherAuthority(sig, s):
		wrong("signature.authority", "is made for that host and port", "it was made for another")
	default:
		wrong("signature.key", "is verified by a published key", "%v", err)
	}
	return faults
}

// isForAnotherAuthority tries the likely causes of a signature that does not verify: it was
// carried over, or made for the previous request's authority, or with the port written wrongly.
func (r *round) isForAnotherAuthority(sig signature.Signature, s *sent) bool {
	if first := r.signing.firstSent[string(sig.Value)]; first != nil && first.authority() != s.authority() {
		return true
	}
	name, _, _ := strings.Cut(s.Wire.Host, ":")
	hosts := []string{name}
	if r.signing.last != nil {
		hosts = append(hosts, r.signing.last.Wire.Host)
	}
	return slices.ContainsFunc(hosts, func(host string) bool {
		other := s.asReceived()
		other.Host = host
		return sig.Verify(other, r.signing.keys[sig.Text("keyid")]) == nil
	})
}

// leakIn says what some texts hold that they must not, and has reports mask it. A signature
// may stand there if mayHold, which can be nil, accepts the request that it was first sent with.
func (r *round) leakIn(texts []string, mayHold func(first *sent) bool) (what string) {
	for _, text := range texts {
		for blob := range signature.Blobs(text) {
			switch first := r.signing.firstSent[string(blob.Bytes)]; {
			case first != nil && mayHold != nil && mayHold(first):
				continue
			case first != nil:
				what = cmp.Or(what, "the signature for "+brief(first.URL))
			case r.signing.keys.HasPrivate(blob.Bytes):
				what = "the private key"
			default:
				continue
			}
			r.notes.Secrets = append(r.notes.Secrets, strings.Fields(blob.Text)...)
		}
	}
	return what
}
