package want

import (
	"slices"

	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
	"github.com/nodionbot/conformance/reference/internal/owner/crawler"
)

// A change is the new body of one crawler's group: the lines to keep from the group that applied to
// it, and the lines to add.
type change struct {
	// own is the crawler's own group, if it has one.
	own  []robots.Record
	keep []robots.Record
	add  []string
}

func (c change) body() []string {
	var lines []string
	for _, r := range c.keep {
		lines = append(lines, r.Line.Text)
	}
	return append(lines, c.add...)
}

// bindsAgents reports whether r belongs to its group, which a Sitemap does not.
func bindsAgents(r robots.Record) bool {
	return r.IsRule() || r.Kind == robots.ContentSignal || r.Kind == robots.ContentUsage || r.Kind == robots.CrawlDelay
}

// plan returns the changes that file needs, by [crawler.Key].
func (p Policy) plan(file *robots.File, crawlers crawler.List) map[string]change {
	star, private := file.Named("*"), PrivateOf(file)
	changes := map[string]change{}
	for _, c := range crawlers {
		group, _ := c.Group(file)
		if p.IsMet(c, file) && (p[c.Purpose] != robots.Yes || len(private.OpenTo(c)) == 0) {
			continue
		}
		ch := change{own: c.Own(file).Records(), keep: linesOf(group)}
		if p[c.Purpose] == robots.No {
			ch.close()
		} else {
			ch.open(group, star)
			if signalShutsOut(c, group) {
				ch.allowAIInput()
			}
		}
		changes[crawler.Key(c.Token)] = ch
	}
	// A crawler whose fallback token gets a new group would inherit that change. Give it a group of its own,
	// with its current rules.
	for _, c := range crawlers {
		_, changed := changes[crawler.Key(c.Token)]
		if _, follows := changes[crawler.Key(c.Fallback)]; follows && !changed && c.Own(file) == nil {
			group, _ := c.Group(file)
			ch := change{keep: linesOf(group)}
			ch.ensureRule()
			changes[crawler.Key(c.Token)] = ch
		}
	}
	return changes
}

func linesOf(group *robots.Group) []robots.Record {
	return slices.DeleteFunc(group.Records(), func(r robots.Record) bool { return !bindsAgents(r) })
}

func (c *change) drop(unwanted func(robots.Record) bool) {
	c.keep = slices.DeleteFunc(c.keep, unwanted)
}

// close forbids the whole site. The crawler's own Disallow lines stay, so they still hold if the ban is lifted.
func (c *change) close() {
	c.drop(func(r robots.Record) bool {
		return c.own == nil || r.Kind == robots.Allow || r.IsRule() && r.Value == ""
	})
	if !slices.ContainsFunc(c.keep, func(r robots.Record) bool { return isDisallow(r) && coversSite(r.Value) }) {
		c.add = append(c.add, "Disallow: /")
	}
}

// open lets a crawler in, but not to the paths that are closed to "*".
func (c *change) open(group, star *robots.Group) {
	starRules := ruleSet(star.Records())
	joinsAllowList := IsAllowList(star) && IsClosed(group)
	if !isWelcome(group, star) {
		c.drop(func(r robots.Record) bool {
			return isDisallow(r) && coversRoot(r.Value) && (!joinsAllowList || !starRules[ruleOf(r)])
		})
	}
	// Do not copy the Allow lines of "*" if the crawler has Disallow lines of its own, which they
	// could override.
	copyAllows := !slices.ContainsFunc(c.keep, func(r robots.Record) bool { return isDisallow(r) && !starRules[ruleOf(r)] })
	has := ruleSet(c.keep)
	for _, r := range star.Records() {
		needed := isPrivate(r) || copyAllows && isAllow(r) && !coversRoot(r.Value) || joinsAllowList && r.IsRule()
		if needed && !has[ruleOf(r)] {
			has[ruleOf(r)] = true
			c.add = append(c.add, r.Line.Text)
		}
	}
	c.ensureRule()
}

// ensureRule adds "Allow: /" to a group with no rule, which parsers would merge with the next group.
func (c *change) ensureRule() {
	if len(c.add) == 0 && !slices.ContainsFunc(c.keep, robots.Record.IsRule) {
		c.add = append(c.add, "Allow: /")
	}
}

type rule struct {
	kind    robots.Kind
	pattern string
}

func ruleOf(r robots.Record) rule { return rule{r.Kind, r.Value} }

func ruleSet(records []robots.Record) map[rule]bool {
	set := map[rule]bool{}
	for _, r := range records {
		set[ruleOf(r)] = true
	}
	return set
}

// allowAIInput changes ai-input=no to yes where it covers the whole site, but not where it names a part.
func (c *change) allowAIInput() {
	c.drop(func(r robots.Record) bool {
		s := robots.ParseSignal(r.Value)
		if r.Kind != robots.ContentSignal || s.AIInput != robots.No || s.Path != "" && !coversRoot(s.Path) {
			return false
		}
		s.AIInput = robots.Yes
		c.add = append(c.add, "Content-Signal: "+s.String())
		return true
	})
}
