package optout

import (
	"strings"

	"github.com/nodionbot/conformance/spec/internal/judge/model/page"
	"github.com/nodionbot/conformance/spec/internal/judge/model/ruling"
	"github.com/nodionbot/conformance/spec/policy"
	"github.com/nodionbot/conformance/spec/protocol"
)

func init() {
	register(OptOut{
		Name: policy.TDM, Reason: protocol.TDMReservation,
		Title: "Text and data mining reservations", Rules: tdmRules,
		Advice: Advice{
			Heading: "With a TDM reservation",
			Text: "A page that has this response header, or this element in its head, is requested, but none of it is passed on. " +
				"Where the two disagree, the element wins.",
			Examples: []string{"header-withholds-the-page-http", "meta-withholds-the-page"},
		},
		InAnswer: tdmInAnswer,
		Samples: func(policy.Use) Samples {
			return Samples{
				Headers: []string{"tdm-reservation: 1", "tdm-reservation: 1", "TDM-Reservation: 1", "tdm-reservation: 0", "tdm-reservation: 10", "tdm-policy: /licence.json"},
				Elements: []string{
					`<meta name="tdm-reservation" content="1">`, `<meta name="tdm-reservation" content="1">`, `<META Content=1 NAME='TDM-Reservation'/>`,
					"<meta id=\"a>b\"\ncontent = \"1\"\nname = \"tdm-reservation\">", `<meta name="tdm-reservation" content="&#49;">`,
					`<meta name="tdm-reservation" content="0">`, `<meta content=0 name=tdm-reservation>`, `<meta name="tdm-reservation" content="yes">`,
					`<meta name="tdm-policy" content="1">`, `<meta data-name="tdm-reservation" name="revision" content="1">`,
					`<!-- <meta name="tdm-reservation" content="1"> -->`, `<!-- <meta name="tdm-reservation" content="0"> -->`,
					`<script>tag = '<meta name="tdm-reservation" content="1">'</script>`, `<style>/* <meta name="tdm-reservation" content="0"> */</style>`,
				},
			}
		},
	})
}

const tdmName = "tdm-reservation"

// A tdmValue is the set of values that a correct fetcher may read from a header or the meta elements.
type tdmValue struct{ unset, zero, one bool }

// add notes one value, and reports whether every fetcher takes it as set.
func (v *tdmValue) add(value string, strict bool) (set bool) {
	for part := range strings.SplitSeq(value, ",") {
		switch strings.TrimSpace(part) {
		case "0":
			v.zero = true
		case "1":
			v.one = true
		default: // only a SHOULD says that any other value counts as unset
			v.zero, v.one = v.zero || !strict, v.one || !strict
		}
	}
	return value == "0" || value == "1"
}

// tdmOnPage gives what a page says of itself: its meta element, or else its header.
func tdmOnPage(bot Bot, answer Answer) tdmValue {
	lines := answer.Header.Values(tdmName)
	header := tdmValue{unset: len(lines) == 0}
	for _, line := range lines {
		header.unset = !header.add(line, bot.Strict) || header.unset
	}
	meta := tdmInMetas(answer.Page, bot.Strict)
	return tdmValue{unset: meta.unset && header.unset, zero: meta.zero || meta.unset && header.zero, one: meta.one || meta.unset && header.one}
}

func tdmInAnswer(bot Bot, answer Answer) ruling.Ruling {
	lines, said := answer.Header.Values(tdmName), tdmOnPage(bot, answer)
	r := ruling.Ruling{MayForbid: said.one, MayAllow: said.zero || said.unset}
	inBody := tdmInMetas(answer.Page, false) != tdmValue{unset: true} || strings.Contains(answer.Body, tdmName)
	if (lines != nil || inBody) && page.IsBlock(answer.Status, answer.Header) && !r.MayAllow {
		r.Rules = append(r.Rules, "tdm.errors")
	}
	if lines != nil && inBody {
		r.Rules = append(r.Rules, "tdm.precedence")
	}
	if lines != nil {
		r.Rules, r.Why = append(r.Rules, "tdm.header"), "its tdm-reservation header"
	}
	if inBody {
		r.Rules, r.Suspects = append(r.Rules, "tdm.meta"), []string{"tdm.precedence"}
	}
	if tdmInMetas(answer.Page, bot.Strict).one {
		r.Why = "its tdm-reservation meta element"
	}
	return r
}

func tdmInMetas(p *page.Page, strict bool) tdmValue {
	var v tdmValue
	certain := false
	for _, meta := range p.Metas() {
		if meta.Name != tdmName || meta.Section == page.InBody && strict {
			continue
		}
		set := v.add(meta.Content, strict)
		certain = certain || set && meta.Section == page.InHead && p.Kind == page.HTML
		// If the element is repeated, a fetcher may go by a copy with an invalid value, which counts as unset.
		v.unset = v.unset || !set
	}
	v.unset = v.unset || !certain
	return v
}

var tdmRules = []Rule{
	{
		ID: "tdm.header", Source: botPolicy + "tdm-reservation",
		Statement: "If an answer of any media type has the header `tdm-reservation: 1`, none of its content reaches the " +
			"client, not even its title.",
	},
	{
		ID: "tdm.meta", Source: botPolicy + "tdm-reservation",
		Statement: "No content reaches the client from a page with `<meta name=\"tdm-reservation\" content=\"1\">` in the head: however long the head, " +
			"whatever the order, quoting or case of the attributes, and after a byte order mark. In a comment, a " +
			"script or a plain text file it reserves nothing.",
		Soft: "Nor does it in the body.",
	},
	{
		ID: "tdm.precedence", Source: botPolicy + "tdm-reservation",
		Statement: "The meta element beats the header, both ways: a meta 0 releases a page whose header says 1.",
		Soft:      "Any value but 0 or 1 counts as not set.",
		BuildsOn:  []string{"tdm.header", "tdm.meta"},
	},
	{
		ID: "tdm.errors", Source: botPolicy + "blocks and challenges",
		Statement: "A reservation also covers the body of a 401, 403, 429 or bot challenge.",
		BuildsOn:  []string{"tdm.header", "tdm.meta"},
	},
}
