package verify

import (
	"net/netip"
	"path"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/reference/internal/owner/crawler"
)

// Ranges are one published list of addresses.
type Ranges struct {
	// Owner is the vendor, or the one bot, that the list was given for.
	Owner Claim
	// Source is its file or URL, whose last part tells a vendor's lists apart.
	Source   string
	Prefixes []netip.Prefix
}

// listName gives "gptbot" for a URL or file that ends in gptbot.json.
func listName(source string) string {
	source, _, _ = strings.Cut(strings.ReplaceAll(source, `\`, "/"), "?")
	name := strings.ToLower(path.Base(source))
	return strings.TrimSuffix(name, path.Ext(name))
}

func listNames(bots ...crawler.Crawler) []string {
	var names []string
	for _, c := range bots {
		for _, source := range c.Ranges {
			names = append(names, listName(source))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// rangesCover reports whether the lists at hand hold every address of a bot.
func (v *Verifier) rangesCover(bot crawler.Crawler) bool {
	var loaded []string
	for _, r := range v.Ranges {
		if r.Owner.Vendor != bot.Vendor {
			continue
		}
		name := listName(r.Source)
		owner, forOneBot := v.Directory.bot(r.Owner.Bot)
		if !forOneBot {
			owner, forOneBot = v.Directory.bot(name)
		}
		published := listNames(v.Directory.botsOf(bot.Vendor)...)
		switch {
		case r.Owner.Bot == "" && slices.Contains(published, name):
			loaded = append(loaded, name)
		case forOneBot && owner.Token == bot.Token, !forOneBot && len(published) == 0:
			return true
		case forOneBot:
			loaded = append(loaded, listNames(owner)...)
		case len(published) == 1:
			loaded = append(loaded, published...)
		}
	}
	needed := listNames(bot)
	return len(needed) > 0 && !slices.ContainsFunc(needed, func(name string) bool { return !slices.Contains(loaded, name) })
}

// dnsCovers reports whether the bot always has a reverse DNS name at an address like the claim's, so that a
// missing one proves the claim false. For a claim that names only a vendor, it is enough that one of the
// vendor's bots always has one.
func dnsCovers(bot crawler.Crawler, claim Claim, vendorsBots []crawler.Crawler) bool {
	switch {
	case len(bot.Domains) == 0:
		return false
	case bot.Unnamed == crawler.IPv6:
		return claim.Addr.Is4()
	case bot.Unnamed == crawler.Some:
		return claim.Bot == "" && slices.ContainsFunc(vendorsBots, func(c crawler.Crawler) bool { return len(c.Domains) > 0 && c.Unnamed == "" })
	}
	return true
}
