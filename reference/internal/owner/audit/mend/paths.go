package mend

import (
	"regexp"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
)

// A PathSlip is a rule with more than a path in it. Crawlers take all of it for the path, so it matches next to nothing.
type PathSlip struct {
	Edit
	Kind robots.Kind
}

var (
	// foreignComment matches the start of a comment in another language's syntax, such as "//". Only "#" starts
	// one in robots.txt.
	foreignComment = regexp.MustCompile(`\s+(?://|;|--|<!--|\()`)
	// betweenPaths matches the separator in "/a/ /b/", "/a, /b" and "/a/,/b/". A comma within a
	// segment is part of the path.
	betweenPaths = regexp.MustCompile(`[,;]?\s+|/[,;]/`)
	// strayMark matches the ";" of "/a/;". After anything but "/" or "$", such a mark may be meant, as in "/*;".
	strayMark = regexp.MustCompile(`[/$][;,]$`)
	// strayText matches a space where no file name would have one, or a second rule on the line.
	strayText = regexp.MustCompile(`(?i)[/*$;,]\s|\s[/*]|\s(dis)?allow:`)
)

// Paths finds the rules that hold a comment, a stray mark or several paths.
// It offers an edit only for a Disallow, and only where the meaning is plain.
func Paths(file *robots.File) (slips []PathSlip) {
	for _, r := range file.Records() {
		if !r.IsRule() || !robots.IsPattern(r.Value) || !strings.ContainsAny(r.Value, " \t;,") {
			continue
		}
		paths, comment, mistyped := readPaths(r.Value)
		if !mistyped {
			continue
		}
		slip := PathSlip{Edit{Line: r.Line}, r.Kind}
		if r.Kind == robots.Disallow && len(paths) > 0 {
			slip.With = strings.TrimSpace("Disallow: " + paths[0] + " " + comment)
			for _, path := range paths[1:] {
				slip.Below = append(slip.Below, "Disallow: "+path)
			}
		}
		slips = append(slips, slip)
	}
	return slips
}

// readPaths returns the paths that a mistyped value plainly means, if it is plain, and its comment.
func readPaths(value string) (paths []string, comment string, mistyped bool) {
	// "/a/b (1).pdf" and "/a -- b" may be names of files.
	if at := foreignComment.FindStringIndex(value); at != nil && (strings.ContainsAny(value[at[0]-1:at[0]], "/*$;") || strings.ContainsAny(value[at[1]-1:at[1]], "/;")) {
		value, comment, mistyped = value[:at[0]], "# "+strings.TrimSpace(value[at[0]:]), true
	}
	if strayMark.MatchString(value) {
		value, mistyped = value[:len(value)-1], true
	}
	paths = strings.Fields(betweenPaths.ReplaceAllStringFunc(value, func(gap string) string {
		if gap[0] == '/' {
			return "/ /"
		}
		return " "
	}))
	// Beside other text, a lone "/" is no ban on the site: "/ admin/" means "/admin/".
	unclear := func(path string) bool { return !robots.IsPattern(path) || strings.Trim(path, "/*$") == "" }
	if len(paths) > 1 && slices.ContainsFunc(paths, unclear) {
		return nil, "", mistyped || strayText.MatchString(value)
	}
	return paths, comment, mistyped || len(paths) > 1
}
