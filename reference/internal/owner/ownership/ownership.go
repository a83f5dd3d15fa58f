// Package ownership checks that whoever asks for a block controls the domain.
package ownership

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/mail"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/nodionbot/conformance/reference/internal/state/blocklist"
	"github.com/nodionbot/conformance/reference/internal/state/store"
)

const (
	tokenLife     = 30 * 24 * time.Hour
	tokenPrefix   = "nodionbot-verification="
	lookupTimeout = 15 * time.Second
)

// ErrNotProven marks a check that was made and did not pass.
var ErrNotProven = errors.New("ownership is not proven")

// RecordName returns the name at which domain's owner publishes the token. A
// name of its own also works where domain is a CNAME.
func RecordName(domain string) string { return "_nodionbot." + domain }

// Issue returns domain's token. One that is still valid stays, since the owner
// may have published it.
func Issue(ctx context.Context, tokens store.Tokens, domain string) (store.Token, error) {
	if _, err := netip.ParseAddr(domain); err == nil {
		return store.Token{}, fmt.Errorf("%s is an IP address, which has no TXT records", domain)
	}
	token, err := tokens.LoadToken(ctx, domain)
	if err != nil || token.Value != "" {
		return token, err
	}
	token = store.Token{
		Value:   tokenPrefix + strings.ToLower(rand.Text()),
		Expires: time.Now().Add(tokenLife).UTC().Truncate(time.Second),
	}
	return token, tokens.PutToken(ctx, domain, token)
}

// CheckDNS returns nil if token is published for domain. A failure of DNS itself
// proves nothing either way, and is not ErrNotProven.
func CheckDNS(ctx context.Context, resolver *net.Resolver, domain string, token store.Token) error {
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	name := RecordName(domain)
	// The trailing dot keeps the resolver from trying the machine's search domains.
	records, err := resolver.LookupTXT(ctx, name+".")
	if failure, ok := errors.AsType[*net.DNSError](err); ok {
		if failure.IsNotFound {
			return fmt.Errorf("%w: %s has no TXT record; a new one can take hours to show", ErrNotProven, name)
		}
		err = errors.New(failure.Err) // the whole error names the system's server, whichever was asked
	}
	if err != nil {
		return fmt.Errorf("looking up the TXT record of %s: %w", name, err)
	}
	for _, record := range records {
		// Some DNS consoles keep the quotes that were pasted in.
		if strings.EqualFold(strings.Trim(record, `" `), token.Value) {
			return nil
		}
	}
	return fmt.Errorf("%w: %s has TXT records, but none is %s", ErrNotProven, name, token.Value)
}

// CheckSender returns the bare address in sender if it speaks for domain: it is at
// that domain, or at a parent of it. Whoever has a subdomain does not control its parent.
func CheckSender(sender, domain string) (string, error) {
	parsed, err := mail.ParseAddress(sender)
	if err != nil {
		return "", fmt.Errorf("%q is not an e-mail address: %w", sender, err)
	}
	senderDomain, err := blocklist.ParseBlockable(parsed.Address[strings.LastIndexByte(parsed.Address, '@')+1:])
	if err != nil || !slices.Contains(blocklist.Covering(domain), senderDomain) {
		return "", fmt.Errorf("%w: %s is not an address at %s or at a parent of it", ErrNotProven, parsed.Address, domain)
	}
	return parsed.Address, nil
}
