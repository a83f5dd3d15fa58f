package optout

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/spec/internal/judge/model/page"
	"github.com/nodionbot/conformance/spec/internal/judge/model/robotstxt"
	"github.com/nodionbot/conformance/spec/internal/judge/model/ruling"
	"github.com/nodionbot/conformance/spec/policy"
	"github.com/nodionbot/conformance/spec/protocol"
)

func init() {
	register(OptOut{
		Name: policy.TDMRep, Reason: protocol.TDMReservation,
		Title: "tdmrep.json",
		Rules: []Rule{
			{
				ID: "tdmrep.file", Source: tdmRepReport + "TDM File on the Origin Server",
				Statement: "`/.well-known/tdmrep.json` on the page's own origin is read, and none of a page that it reserves reaches the " +
					"client. A file that is missing, or is no JSON list, reserves nothing.",
				Soft: "A redirect of the file is followed, and a value other than 0 or 1 reserves nothing.",
			},
			{
				ID: "tdmrep.first-match", Source: tdmRepReport + "TDM File on the Origin Server",
				Statement: "The first entry whose `location` matches decides, even if a later one is longer. `*` and `$` work as in robots.txt.",
				Soft:      "Letter case counts.",
				BuildsOn:  []string{"tdmrep.file"},
			},
			{
				ID: "tdmrep.cached", Source: tdmRepReport + "Processing priority",
				Statement:   "The file is kept, and not requested for each page.",
				Soft:        "A change to it counts after {cache}.",
				NeedsMemory: true, BuildsOn: []string{"tdmrep.file"},
			},
			{
				ID: "tdmrep.override", Source: tdmRepReport + "Processing priority",
				Statement: "A page's `tdm-reservation` header or meta element overrides the entry that matches it, both ways.",
				BuildsOn:  []string{"tdmrep.file"},
			},
		},
		Advice: Advice{
			Heading: "With tdmrep.json",
			Text: "`/.well-known/tdmrep.json` reserves whole folders. The first entry that matches counts, and a page's own " +
				"`tdm-reservation` overrides it.",
			Examples: []string{"tdmrep-first-entry-wins"},
		},
		InAnswer: tdmRepInAnswer,
		SiteFile: tdmRepPath,
		Samples: func(policy.Use) Samples {
			return Samples{SiteFiles: []string{
				`[{"location": "/", "tdm-reservation": 1}]`,
				`[{"location": "/1", "tdm-reservation": 0}, {"location": "/", "tdm-reservation": 1}, {"location": "/2", "tdm-reservation": 0}]`,
				`[{"tdm-reservation": 1, "tdm-policy": "/licence.json", "location": "/*.pdf$"}, {"location": "/0", "tdm-reservation": 1}]`,
				`{"location": "/", "tdm-reservation": 1}`, `[]`,
			}}
		},
	})
}

const (
	tdmRepReport = "“TDM Reservation Protocol (TDMRep)”, "
	tdmRepPath   = "/.well-known/tdmrep.json"
)

func tdmRepInAnswer(bot Bot, answer Answer) ruling.Ruling {
	listed := tdmValue{unset: len(answer.SiteFile) == 0}
	// While the file cannot be read, an earlier copy may still be in use.
	for _, file := range slices.Backward(answer.SiteFile) {
		if listed.addFile(file, answer.Path, bot.Strict) {
			break
		}
	}
	if !listed.one && !listed.zero {
		return ruling.Free()
	}
	own := tdmOnPage(bot, answer)
	r := ruling.Ruling{
		MayForbid: own.one || own.unset && listed.one,
		MayAllow:  own.zero || listed.unset || own.unset && listed.zero,
		Why:       tdmRepPath, Rules: []string{"tdmrep.file"}, Suspects: []string{"tdmrep.first-match", "tdmrep.cached"},
	}
	if own.one || own.zero {
		r.Rules = []string{"tdmrep.override", "tdmrep.file"}
	}
	return r
}

// addFile notes what one answer for the file says of a path, and reports whether it replaces earlier ones.
func (v *tdmValue) addFile(file *page.Page, path string, strict bool) (final bool) {
	if file.Status/100 == 3 || file.Garbled {
		*v = tdmValue{unset: true, zero: true, one: true}
		return true
	}
	var entries []struct {
		Location string
		Value    json.RawMessage `json:"tdm-reservation"`
	}
	if file.Status/100 != 2 || file.Broken || json.Unmarshal([]byte(file.Body), &entries) != nil {
		v.unset = true
		return file.Status == http.StatusNotFound
	}
	bare, _, _ := strings.Cut(path, "?")
	for _, entry := range entries {
		// The file borrows the patterns of robots.txt. Whether they reach into the query is open.
		asRule := robotstxt.Reader{Token: "any", Strict: strict}.Parse("User-agent: *\nDisallow: " + entry.Location)
		matches := asRule.Access(path).Or(asRule.Access(bare))
		if !matches.MayForbid {
			continue
		}
		set := v.add(strings.Trim(string(entry.Value), `"`), strict) && len(entry.Value) == 1
		if v.unset = v.unset || !set; set && !matches.MayAllow {
			return true
		}
	}
	v.unset = true
	return true
}
