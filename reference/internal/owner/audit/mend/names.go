package mend

import (
	"slices"
	"strings"
	"sync"

	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
	"github.com/nodionbot/conformance/reference/internal/owner/accesslog"
	"github.com/nodionbot/conformance/reference/internal/owner/crawler"
)

// A NameSlip is a User-agent line that misses the crawler that it is meant for.
type NameSlip struct {
	Edit
	Meant crawler.Crawler
	// Retired says that the name was right once.
	Retired bool
	// Bans says that the line's group forbids the home page.
	Bans bool
	// Decisive says that the crawler gets the opposite there.
	Decisive bool
}

// Names finds the first slip for each crawler of a list that file does not name rightly too.
func Names(file *robots.File, list crawler.List) (slips []NameSlip) {
	known, index := map[string]bool{"*": true}, crawler.NewIndex(list)
	var missed []candidate
	for _, c := range list {
		known[crawler.Key(c.Token)], known[crawler.Key(c.Fallback)] = true, true
		if c.Own(file) == nil {
			missed = append(missed, candidate{c, fold(c.Token)})
		}
	}
	for _, c := range list {
		for _, old := range c.Formerly {
			delete(known, crawler.Key(old)) // a list may hold the retired name too
		}
	}
	delete(known, "")
	for block := range robots.Blocks(file.Records()) {
		opens := sync.OnceValue(func() bool { return opensHome(block) })
		for _, r := range block {
			if r.Kind != robots.UserAgent || known[crawler.Key(r.Value)] {
				continue
			}
			name := typedName(r.Value, index)
			i := slices.IndexFunc(missed, func(c candidate) bool { return c.wasCalled(name) || c.isMisspelt(name) })
			if i < 0 {
				continue
			}
			c := missed[i]
			missed = slices.Delete(missed, i, i+1)
			slip := NameSlip{Edit{Line: r.Line, With: "User-agent: " + c.Token}, c.Crawler, c.wasCalled(name), !opens(), opens() != c.Check(file, "/").Allowed}
			if slip.Retired {
				slip.With, slip.Below = r.Line.Text, slip.With // the old name does no harm
			}
			slips = append(slips, slip)
		}
	}
	return slips
}

// typedName returns the folded name on a line, without a version, or out of a whole User-Agent header.
func typedName(value string, index crawler.Index) string {
	name, _, _ := strings.Cut(value, "/")
	if fold(name) == "mozilla" {
		c, _ := index.Claimed(accesslog.Entry{UserAgent: value})
		name = c.Token
	}
	return fold(name)
}

type candidate struct {
	crawler.Crawler
	folded string
}

func (c candidate) wasCalled(name string) bool {
	return name != "" && slices.ContainsFunc(c.Formerly, func(old string) bool { return fold(old) == name })
}

// isMisspelt allows no wrong letter in a short name, which would be another bot's: Pingbot is not Bingbot.
func (c candidate) isMisspelt(name string) bool {
	const shortName = 7
	if len(c.folded) > shortName {
		return resembles(name, c.folded, 1)
	}
	return c.folded != "" && resembles(name, c.folded, 0)
}
