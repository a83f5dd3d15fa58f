package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/reference/internal/owner/accesslog"
	"github.com/nodionbot/conformance/reference/internal/owner/crawler"
)

// A Directory knows the bots that a visitor can claim to be: those of a list, and the clients.
type Directory struct {
	bots  crawler.List
	index crawler.Index
	// byName holds bots by their folded tokens, and byVendor by their vendors.
	byName   map[string]crawler.Crawler
	byVendor map[string][]crawler.Crawler
}

// NewDirectory returns the directory for a list of crawlers.
func NewDirectory(list crawler.List) *Directory {
	bots := slices.DeleteFunc(slices.Clone(list), func(c crawler.Crawler) bool { return c.TokenOnly })
	for i, c := range bots {
		// If the list names a search engine's bot but no way to verify it, use the built-in facts.
		if client, ok := clientNamed(strings.ToLower(c.Token)); ok && c.Domains == nil && c.Ranges == nil {
			bots[i], bots[i].Token = client, c.Token
		}
	}
	d := &Directory{bots.With(clients()...), crawler.NewIndex(bots), map[string]crawler.Crawler{}, map[string][]crawler.Crawler{}}
	for _, c := range d.bots {
		d.byName[fold(c.Token)], d.byVendor[c.Vendor] = c, append(d.byVendor[c.Vendor], c)
	}
	return d
}

// ParseClaim reads the name of a vendor or of a bot, in any letter case, with or without its spaces.
func (d *Directory) ParseClaim(name string) (Claim, error) {
	var vendors []string
	for _, c := range d.bots {
		if c.Vendor != crawler.NoVendor && fold(c.Vendor) == fold(name) {
			return Claim{Vendor: c.Vendor}, nil
		}
		vendors = append(vendors, fold(c.Vendor))
	}
	if fold(name) == "bing" {
		return Claim{Vendor: microsoft}, nil
	}
	if c, ok := d.bot(name); ok {
		return Claim{Vendor: c.Vendor, Bot: c.Token}, nil
	}
	slices.Sort(vendors)
	return Claim{}, fmt.Errorf("%q is no bot's name, and none of the vendors %s", name, strings.Join(slices.Compact(vendors), ", "))
}

func fold(name string) string { return strings.ToLower(strings.ReplaceAll(name, " ", "")) }

// bot finds a bot by its name, or a client by the start of it, as Googlebot-Image.
func (d *Directory) bot(name string) (crawler.Crawler, bool) {
	if c, ok := d.byName[fold(name)]; ok {
		return c, true
	}
	return clientNamed(strings.ToLower(name))
}

// claimed returns the bots that a claim can mean.
func (d *Directory) claimed(claim Claim) []crawler.Crawler {
	if c, ok := d.bot(claim.Bot); ok {
		return []crawler.Crawler{c}
	}
	return d.botsOf(claim.Vendor)
}

// botsOf returns a vendor's bots, or all for "".
func (d *Directory) botsOf(vendor string) []crawler.Crawler {
	if vendor == "" {
		return d.bots
	}
	return d.byVendor[vendor]
}

// claimOf returns the bot that a request says it is from, if any.
func (d *Directory) claimOf(request accesslog.Entry) (crawler.Crawler, bool) {
	products := slices.Collect(request.Products())
	// Claude Code calls itself Claude-User too, but runs on its user's own machine.
	if slices.Contains(products, "claude-code") {
		return crawler.Crawler{}, false
	}
	if c, ok := d.index.Claimed(request); ok {
		return c, true
	}
	for _, product := range products {
		if c, ok := clientNamed(product); ok {
			return c, true
		}
	}
	return crawler.Crawler{}, false
}
