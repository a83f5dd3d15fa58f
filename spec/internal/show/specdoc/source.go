package specdoc

import "regexp"

// citations turn the name of a document, or of an RFC's section, into a link to it.
var citations = []struct {
	name *regexp.Regexp
	link string
}{
	{regexp.MustCompile(`(RFC (\d+), section [\d.]*\d)( and section ([\d.]*\d))`), "$1 and [section $4](https://www.rfc-editor.org/rfc/rfc$2.html#section-$4)"},
	{regexp.MustCompile(`RFC (\d+), section ([\d.]*\d)`), "[$0](https://www.rfc-editor.org/rfc/rfc$1.html#section-$2)"},
	{regexp.MustCompile(`NodionBot policy`), "[$0](https://nodion.com/bot)"},
	{regexp.MustCompile(`“About Applebot”`), "[$0](https://support.apple.com/en-us/119829)"},
	{regexp.MustCompile(`“Overview of Google crawlers and fetchers”`), "[$0](https://developers.google.com/crawling/docs/crawlers-fetchers/overview-google-crawlers)"},
	{regexp.MustCompile(`“TDM Reservation Protocol \(TDMRep\)”`), "[$0](https://www.w3.org/community/reports/tdmrep/CG-FINAL-tdmrep-20240202/)"},
	{regexp.MustCompile(`draft-ietf-aipref-\w+`), "[$0](https://datatracker.ietf.org/doc/$0/)"},
}

func cite(source string) string {
	for _, c := range citations {
		source = c.name.ReplaceAllString(source, c.link)
	}
	return source
}
