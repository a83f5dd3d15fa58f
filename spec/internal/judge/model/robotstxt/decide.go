package robotstxt

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/nodionbot/conformance/spec/internal/judge/model/ruling"
)

// A Claim is what one line says of the paths that its pattern covers.
type Claim struct {
	Line
	// Pattern is empty for a line that covers the whole site.
	Pattern string
	Forbids bool
	// Rules are those that it takes to read this line rightly.
	Rules []string
}

// A Question is put to the lines of a file.
type Question struct {
	// Topic tells the questions apart, since a file keeps what its lines say on each.
	Topic string
	// Claims gives what a line says on the question, if anything.
	Claims func(Line) []Claim
	// TieForbids says who wins between patterns of one length. That is a SHOULD.
	TieForbids bool
}

// farOffset is where a line is deep enough in a file for a size limit to be the likely cause of a wrong answer.
const farOffset = 8 << 10

// Access says whether Allow and Disallow forbid a path with its query.
func (f *File) Access(path string) ruling.Ruling {
	q := Question{Topic: "access", Claims: f.accessClaims}
	r := f.Ask(q, path)
	for _, star := range f.star {
		r.MayForbid = r.MayForbid || f.decide(q, q.claimsOf(star), path).MayForbid
	}
	return r
}

func (f *File) accessClaims(line Line) []Claim {
	if !line.isRule() || line.Value == "" {
		return nil
	}
	claim := Claim{Line: line, Pattern: line.Value, Forbids: line.Key == "disallow"}
	claim.Doubtful = claim.Doubtful || !f.strict && line.Value[0] == '*'
	if strings.ContainsAny(line.Value, "*$") {
		claim.Rules = append(claim.Rules, "match.wildcards")
	}
	if escapes(line.Value) {
		claim.Rules = append(claim.Rules, "match.encoding")
	}
	if !strings.ContainsAny(line.Value, " \t") {
		return []Claim{claim}
	}
	// A space in a path is outside the RFC's grammar. It may be kept, or part several paths.
	claim.Doubtful = true
	claims := []Claim{claim}
	for pattern := range strings.FieldsSeq(line.Value) {
		claim.Pattern = pattern
		claims = append(claims, claim)
	}
	return claims
}

func escapes(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return r == '%' || r > unicode.MaxASCII })
}

// Ask lets the longest pattern that covers a path decide, under every reading.
func (f *File) Ask(q Question, path string) ruling.Ruling {
	r := ruling.Ruling{Suspects: f.suspects}
	if escapes(path) {
		r = r.Or(ruling.Ruling{Suspects: []string{"match.encoding"}})
	}
	if f.claims[q.Topic] == nil {
		for _, lines := range f.Readings {
			f.claims[q.Topic] = append(f.claims[q.Topic], q.claimsOf(lines))
		}
	}
	for _, claims := range f.claims[q.Topic] {
		r = r.Or(f.decide(q, claims, path))
	}
	return r
}

func (q Question) claimsOf(lines []Line) []Claim {
	claims := make([]Claim, 0, len(lines))
	for _, line := range lines {
		claims = append(claims, q.Claims(line)...)
	}
	return claims
}

func (f *File) decide(q Question, claims []Claim, path string) ruling.Ruling {
	var r ruling.Ruling
	ways := spellings(f.strict)
	spelt, covering := make([]string, len(ways)), make([][]Claim, len(ways))
	for i, way := range ways {
		spelt[i] = way.of(path, false)
	}
	var competition []string
	for _, claim := range claims {
		r, competition = r.Or(ruling.Ruling{Suspects: claim.Rules}), longestWins
		for i, way := range ways {
			if way.matches(claim.Pattern, spelt[i]) {
				covering[i] = append(covering[i], claim)
			}
		}
	}
	r = r.Or(ruling.Ruling{Suspects: competition})
	for _, claims := range covering {
		for _, length := range measures(f.strict) {
			r = r.Or(f.contest(q, claims, length))
		}
	}
	return r
}

var longestWins = []string{"match.longest"}

// contest lets the longest matching claim decide. Doubtful claims may be ignored, so it tries both extremes:
// counting only those that forbid, and only those that allow.
func (f *File) contest(q Question, covering []Claim, length measure) ruling.Ruling {
	longest := func(forbids, withDoubtful bool) (winner Claim, most int) {
		most = math.MinInt
		for _, claim := range covering {
			if n := length(claim.Pattern); claim.Forbids == forbids && (withDoubtful || !claim.Doubtful) && n > most {
				winner, most = claim, n
			}
		}
		return winner, most
	}
	no, sureNo := longest(true, false)
	yes, sureYes := longest(false, false)
	_, anyNo := longest(true, true)
	_, anyYes := longest(false, true)
	r := ruling.Ruling{
		MayForbid: anyNo > sureYes || anyNo == sureYes && anyNo > math.MinInt && (q.TieForbids || !f.strict),
		MayAllow:  anyYes > sureNo || anyYes == sureNo && (sureNo == math.MinInt || !q.TieForbids || !f.strict),
	}
	winner := yes
	if !r.MayAllow {
		winner = no
	}
	if winner.Number == 0 {
		return r
	}
	r.Why, r.Rules = winner.String(), slices.Clip(winner.Rules)
	if winner.end > farOffset {
		r.Rules = append(r.Rules, "parse.size")
	}
	switch {
	case !winner.isRule() || no.Number == 0 || yes.Number == 0:
	case sureNo == sureYes:
		r.Rules = slices.Insert(r.Rules, 0, "match.tie")
	default:
		r.Rules = append(r.Rules, "match.longest")
	}
	return r
}
