package rule

import "slices"

// A Family is the rules whose ids share a first word.
type Family struct {
	Name  string
	Title string
}

var families = slices.Concat([]Family{
	{"demand", "Fetching on demand"},
	{"identity", "Identity"},
	{"relay", "What the client gets"},
	{"robots", "Finding robots.txt"},
	{"group", "Choosing a group"},
	{"match", "Matching a path"},
	{"parse", "Reading the file"},
	{"cache", "Keeping robots.txt"},
	{"outage", "When robots.txt is down"},
	{"pace", "Sparing a site"},
}, optOutFamilies(), []Family{
	{"signature", "Signed requests"},
	{"block", "Blocked domains"},
	{"contact", "Enquiries"},
	{"apple", "Applebot"},
	{"itms", "Apple Podcasts"},
	{"google", "Google's clients"},
	{"claude", "ClaudeBot"},
	{"verify", "Verifying a visitor"},
})

// Families returns every family, in reading order.
func Families() []Family { return slices.Clone(families) }

// FamilyOf returns the family with this name, which may be a team's own.
func FamilyOf(name string) Family {
	if f, builtIn := FindFamily(name); builtIn {
		return f
	}
	return Family{name, "The policy's own rules"}
}

// FindFamily returns the family with this name.
func FindFamily(name string) (Family, bool) {
	return find(families, func(f Family) bool { return f.Name == name })
}
