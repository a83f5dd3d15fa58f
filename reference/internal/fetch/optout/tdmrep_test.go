package optout_test

import (
	"encoding/json"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"github.com/nodionbot/conformance/reference/internal/fetch/optout"
	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
)

func TestOptOuts(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "optout")
}

func reserves(file, target string) bool {
	parsed := optout.TDMRep.SiteFile.Parse([]byte(file))
	return optout.TDMRep.Withholds(optout.Visit{Target: target, SiteFile: parsed}) != nil
}

var _ = Describe("tdmrep.json", func() {
	const all = `{"location": "/", "tdm-reservation": 1}`
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("[" + all + "]")

	DescribeTable("reserves /a/b.jpg",
		func(file string, reserved bool) { Expect(reserves(file, "/a/b.jpg")).To(Equal(reserved)) },
		Entry("by the first match, not the longest", `[`+all+`, {"location": "/a/b", "tdm-reservation": 0}]`, true),
		Entry("not after a match that releases it", `[{"location": "/*.jpg$", "tdm-reservation": 0}, `+all+`]`, false),
		Entry("not after a match with another value", `[{"location": "/a", "tdm-reservation": 2}, `+all+`]`, false),
		Entry("after items that are no rules", `[7, null, {"tdm-reservation": 0}, {"location": ["/"]}, {"location": ""}, `+all+`]`, true),
		Entry("by an escaped location", `[{"location": "/%61/", "tdm-reservation": 1}]`, true),
		Entry("not by a location in another case", `[{"location": "/A/", "tdm-reservation": 1}]`, false),
		Entry("by a 1 in quotes", `[{"location": " / ", "tdm-reservation": "1"}]`, true),
		Entry("not by a value of another type", `[{"location": "/", "tdm-reservation": {"a": 1}}]`, false),
		Entry("after a BOM, with CRLF", "\ufeff[\r\n"+all+"\r\n]\r\n", true),
		Entry("in UTF-16", utf16, true),
		Entry("not by a rule outside an array", all, false),
		Entry("not by a file that is not JSON", `[`+all+`,]`, false),
		Entry("by a rule before the size limit's cut", (`[` + strings.Repeat(all+",", 20_000))[:robots.MaxBytes+1], true),
	)
})

// FuzzTDMRep reads any bytes as the file, and holds a location to what it would match in robots.txt.
func FuzzTDMRep(f *testing.F) {
	f.Add(`[{"location": "/a*b$", "tdm-reservation": 1}, []]`, "/a*b$", "/a/b")
	f.Add("\xff\xfe[\x00", "/%7e?", "/~?x")
	f.Fuzz(func(t *testing.T, file, location, target string) {
		reserves(file, target)
		if strings.ContainsFunc(location, func(r rune) bool { return r <= ' ' || r > '~' || r == '#' }) || len(location) > 10_000 {
			return
		}
		one, _ := json.Marshal([]map[string]any{{"location": location, "tdm-reservation": 1}})
		forbidden := !robots.Parse([]byte("User-agent: *\nDisallow: " + location)).For("*").Check(target).Allowed
		if reserves(string(one), target) != forbidden {
			t.Fatalf("%q and %q: robots.txt says %t, and tdmrep.json does not", location, target, forbidden)
		}
	})
}
