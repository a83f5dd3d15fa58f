package mend

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
	"github.com/nodionbot/conformance/reference/internal/owner/accesslog"
	"github.com/nodionbot/conformance/reference/internal/owner/crawler"
)

// A Mistake is what is wrong with a name.
type Mistake int

// The mistakes, each with an example.
const (
	Misspelt Mistake = iota // GPT-Bot
	Retired                 // anthropic-ai
	Several                 // GPTBot ClaudeBot
	Vague                   // ChatGPT, the name of a product or a vendor
)

// A NameSlip is a User-agent line whose name does not match the crawlers that it is meant for.
type NameSlip struct {
	Edit
	Mistake Mistake
	// Key is what a parser keeps of the name.
	Key   string
	Meant []crawler.Crawler
	// Missed holds the crawlers of Meant that the slip affects: they may fetch the home page though the line's
	// group forbids it, or the reverse.
	Missed []crawler.Crawler
	// Binds is the crawler that the line does bind, if any: Applebot for "Applebot Extended".
	Binds *crawler.Crawler
	// Bans says that the line's group forbids the home page.
	Bans bool
}

// Names finds the wrong names in a file, without repeats. It skips one whose group also has the right name.
func Names(file Readings, list crawler.List) (slips []NameSlip) {
	names, seen := newSpeller(list), map[string]bool{}
	for block := range robots.Blocks(file.Tolerant.Records()) {
		var found []NameSlip
		named := map[string]bool{}
		for _, r := range block {
			if r.Kind != robots.UserAgent {
				continue
			}
			slip, ok := names.slipIn(r)
			if ok {
				found = append(found, slip)
			}
			if !ok || slip.Mistake == Several {
				named[crawler.Key(r.Value)] = true
			}
		}
		bans := len(found) > 0 && !opensHome(block)
		for _, slip := range found {
			if slip.Bans = bans; !slip.weigh(file, named) {
				continue
			}
			if key := slip.kind(); !seen[key] {
				seen[key], slips = true, append(slips, slip)
			}
		}
	}
	return slips
}

// kind is equal for slips that would be reported in the same words.
func (s *NameSlip) kind() string {
	tokens := make([]string, len(s.Meant))
	for i, c := range s.Meant {
		tokens[i] = c.Token
	}
	return fmt.Sprint(s.Mistake, s.Bans, s.Binds != nil, tokens)
}

// weigh fills in Missed, and reports whether the slip is worth a finding. named holds the correct
// names in its group.
func (s *NameSlip) weigh(file Readings, named map[string]bool) bool {
	isNamed := func(c crawler.Crawler) bool { return named[crawler.Key(c.Token)] }
	hasGroup := func(c crawler.Crawler) bool { return c.Own(file.By(c)) != nil }
	if s.Mistake == Retired && hasGroup(s.Meant[0]) || s.Mistake == Vague && slices.ContainsFunc(s.Meant, isNamed) {
		return false
	}
	unnamed := slices.DeleteFunc(slices.Clone(s.Meant), isNamed)
	if len(unnamed) == 0 && (s.Binds == nil || isNamed(*s.Binds)) {
		return false
	}
	for _, c := range unnamed {
		verdict := c.Check(file.By(c), "/")
		if s.Mistake != Vague && verdict.Allowed == s.Bans {
			s.Missed = append(s.Missed, c)
		}
		// Offer no edit: the renamed group would merge with one that says "Allow: /", and Allow wins a tie.
		if s.Bans && hasGroup(c) && verdict.Allowed && verdict.Line.Number != 0 {
			s.With, s.Below = "", nil
		}
	}
	return true
}

// A speller knows the names of a list, right and wrong.
type speller struct {
	list   crawler.List
	folded []string // the tokens of list
	index  crawler.Index
	// byKey holds the right names, and retired those that were right once.
	byKey, retired map[string]crawler.Crawler
	// byStem holds the vendor for a name such as "openai", "chatgpt" or "perplexity".
	byStem map[string]string
}

func newSpeller(list crawler.List) *speller {
	s := &speller{list: list, index: crawler.NewIndex(list), byKey: map[string]crawler.Crawler{}, retired: map[string]crawler.Crawler{}, byStem: map[string]string{}}
	for _, c := range list {
		s.folded, s.byKey[crawler.Key(c.Token)] = append(s.folded, fold(c.Token)), c
		for _, old := range c.Formerly {
			s.retired[fold(old)] = c
		}
		first, _, _ := strings.Cut(c.Token, "-")
		for _, stem := range []string{fold(c.Vendor), strings.TrimSuffix(fold(first), "bot")} {
			if len(stem) > 2 && c.Vendor != crawler.NoVendor && !c.IsTrainingToken() {
				s.byStem[stem] = c.Vendor
			}
		}
	}
	return s
}

func (s *speller) slipIn(r robots.Record) (slip NameSlip, ok bool) {
	slip.Line, slip.Key = r.Line, crawler.Key(r.Value)
	name, _, _ := strings.Cut(r.Value, "/") // without a version
	if c, ok := s.retired[fold(name)]; ok {
		slip.Mistake, slip.Meant = Retired, []crawler.Crawler{c}
		slip.With, slip.Below = r.Line.Text, []string{"User-agent: " + c.Token} // the old name does no harm
		return slip, true
	}
	if c, ok := s.byKey[slip.Key]; ok {
		if slip.Binds = &c; fold(name) == fold(c.Token) && !strings.ContainsAny(r.Value, " \t,;|") {
			return slip, false
		}
	}
	if c, ok := s.meant(name, r.Value); ok && (slip.Binds == nil || c.Token != slip.Binds.Token) {
		slip.Meant, slip.With = []crawler.Crawler{c}, "User-agent: "+c.Token
		if slip.Binds != nil { // keep the line, or the crawler that it does match would lose its rules
			slip.With, slip.Below = r.Line.Text, []string{slip.With}
		}
		return slip, true
	}
	if s.several(&slip, r.Value) {
		return slip, true
	}
	if vendor := s.byStem[fold(name)]; vendor != "" && slip.Binds == nil {
		slip.Mistake = Vague
		slip.Meant = slices.DeleteFunc(slices.Clone(s.list), func(c crawler.Crawler) bool { return c.Vendor != vendor })
	}
	return slip, len(slip.Meant) > 0
}

// several fills in a slip for a line that has a crawler's name after its first. The edit gives each name a line.
func (s *speller) several(slip *NameSlip, value string) bool {
	value, _, _ = strings.Cut(value, "(")
	words := strings.FieldsFunc(value, func(c rune) bool { return unicode.IsSpace(c) || strings.ContainsRune(",;|", c) })
	words = slices.DeleteFunc(words, func(word string) bool { return crawler.Key(word) == "" || strings.Contains(word, ":") })
	var lines []string
	for i, word := range words {
		if c, ok := s.byKey[crawler.Key(word)]; ok && i > 0 {
			slip.Meant = append(slip.Meant, c)
		}
		lines = append(lines, "User-agent: "+word)
	}
	if len(slip.Meant) == 0 {
		return false
	}
	slip.Mistake, slip.With, slip.Below = Several, lines[0], lines[1:]
	return true
}

// meant returns the crawler that a name is a near miss of, or that a whole User-Agent header claims to be.
func (s *speller) meant(name, value string) (crawler.Crawler, bool) {
	typed := fold(name)
	if typed == "mozilla" {
		return s.index.Claimed(accesslog.Entry{UserAgent: value})
	}
	i := slices.Index(s.folded, typed)
	for j := 0; i < 0 && j < len(s.list); j++ {
		if isNearMiss(typed, s.folded[j], s.list[j]) {
			i = j
		}
	}
	if i < 0 || typed == "" {
		return crawler.Crawler{}, false
	}
	return s.list[i], true
}

// isNearMiss compares a folded name with c's, which is right.
func isNearMiss(typed, right string, c crawler.Crawler) bool {
	const shortName = 7
	withoutBot := func(name string) string { return strings.Replace(name, "bot", "", 1) }
	switch {
	case right == "":
		return false
	case c.IsTrainingToken():
		isUsage := strings.HasPrefix(typed, "usage") && strings.Contains(typed, "train")
		return isUsage || typed == "aitraining" || resembles(typed, right, 2)
	case len(right) <= shortName: // one wrong letter makes another bot's name: Pingbot is not Bingbot
		return resembles(typed, right, 0)
	}
	// A name in two parts often gains or loses a "bot": Googlebot-Extended, Apple-Extended.
	return resembles(typed, right, 1) || strings.Contains(c.Token, "-") && withoutBot(typed) == withoutBot(right)
}
