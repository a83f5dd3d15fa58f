package rule

import "slices"

// A Family is the rules whose ids share a first word.
type Family struct {
	Name  string
	Title string
}

var families = []Family{
	{"demand", "Fetching on demand"},
	{"identity", "Identity"},
	{"relay", "What the client gets"},
	{"robots", "Finding robots.txt"},
	{"group", "Choosing a group"},
	{"match", "Matching a path"},
	{"parse", "Reading the file"},
	{"cache", "Keeping robots.txt"},
	{"outage", "When robots.txt is down"},
	{"signal", "Content-Signal"},
	{"tdm", "Text and data mining reservations"},
	{"block", "Blocked domains"},
	{"contact", "Enquiries"},
	{"apple", "Applebot"},
	{"itms", "Apple Podcasts"},
	{"google", "Google's clients"},
	{"claude", "ClaudeBot"},
	{"verify", "Verifying a visitor"},
}

// Families returns every family, in reading order.
func Families() []Family { return slices.Clone(families) }

// FindFamily returns the family with this name.
func FindFamily(name string) (Family, bool) {
	return find(families, func(f Family) bool { return f.Name == name })
}
