package blocklist_test

import (
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"github.com/nodionbot/conformance/reference/internal/state/blocklist"
)

func readList(text string) (domains []string, err error) {
	list, err := blocklist.ReadFile("list.txt", strings.NewReader(text))
	return list.Domains, err
}

var lists = map[string]string{
	"a plain list":              "b.test\na.test\n",
	"case, spaces, repeats":     "\n  A.TEST.\t\n\u00a0b.test \n\na.test",
	"comments":                  "# one\n; two\n// three\n! four\na.test # said \"no\", twice\nb.test#x\n",
	"URLs and wildcards":        "https://a.test/x,y?z=1#top\n*.b.test\n",
	"lines of JSON":             `{"domain":"A.test","note":"x, # y"}` + "\n" + `{"domain":"b.test"}`,
	"a hosts file":              "127.0.0.1\tlocalhost localhost.localdomain\n::1 ip6-loopback\nfe80::1%lo0 localhost\n0.0.0.0 0.0.0.0\n0.0.0.0\ta.test b.test # ads\n",
	"Adblock rules":             "[Adblock Plus 2.0]\n||a.test^\n||b.test^\n",
	"CSV with no heading":       "a.test,2026-01-02,ann@a.test\n,,\nb.test,12.5,\"late, again\"\n",
	"CSV with a heading":        "Domain name,note\na.test,see c.test\nb.test,c.test\n",
	"quoted cells":              "\"domain\",\"note\"\n\"a.test\",\"one\nc.test\n\"\"two\"\"\"\n\"b.test\",\"\"\n",
	"a spreadsheet's comments":  "\"# one, two\",\n#,\na.test,\nb.test,\n",
	"one quoted column":         "\"Domains\"\n\"a.test\"\n\"b.test\"\n",
	"Excel's semicolons":        "sep=;\nnote;Host\n;a.test\n;;\nx, y;b.test\n",
	"tabs, in a later column":   "id\tURL\n\thttps://a.test/\n2\tb.test\n",
	"a domain beside a URL":     "url,domain\nhttps://desk.c.test/1,a.test\nhttps://desk.c.test/2,b.test\n",
	"a title above the heading": "Opt-outs of March,,\n\nexported by the help desk\nHost,id,Domain\nc.test,1,a.test\nc.test,2,b.test\n",
	"a title like a heading":    "Blocked sites, March\nurl;domain\nc.test;a.test\nc.test;b.test\n",
	"a quoted separator":        "\"name, given\";\"domain\"\nAnn;a.test\nBo;b.test\n",
	"a column with no heading":  "\tdomain\n0\ta.test\n1\tb.test\n",
	"a column that is called #": "#,domain\n1,a.test\n2,b.test\n",
}

var _ = Describe("ReadFile", func() {
	for name, text := range lists {
		It("reads "+name+", however it was saved", func() {
			crlf := strings.ReplaceAll(text, "\n", "\r\n")
			utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
			Expect(err).NotTo(HaveOccurred())
			for _, saved := range []string{text, "\ufeff" + crlf, strings.ReplaceAll(text, "\n", "\r"), utf16} {
				Expect(readList(saved)).To(Equal([]string{"a.test", "b.test"}), "%q", saved)
			}
		})
	}

	It("reads past 32 MiB, and counts a line end that falls on that edge once", func() {
		long := "a.test # " + strings.Repeat("x", 32<<20-10) + "\r\n"
		Expect(readList(long + "b.test\r\n")).To(Equal([]string{"a.test", "b.test"}))
		Expect(readList(long + "co.uk\r\n")).Error().To(MatchError(HavePrefix("list.txt:2: ")))
	})

	DescribeTable("gives no domain, but the line and the cause",
		func(text, message string) {
			Expect(readList(text)).Error().To(MatchError(ContainSubstring(message)))
		},
		Entry(nil, "a.test\r\n\r\nco.uk\r\n", "list.txt:3: co.uk is a public suffix"),
		Entry(nil, "a.test, b.test\n", "list.txt:1: a domain stands after the first column"),
		Entry(nil, "host,url\na.test,b.test\n", `list.txt:1: the domains may be under "host" or under "url"`),
		Entry(nil, "title\ndomain,Domain name\na.test,b.test\n", "list.txt:2: the domains may be under"),
		Entry(nil, "url,owner's domain\nb.test,a.test\n", "list.txt:1: the domains may be under"),
		Entry(nil, "a title, but no heading\na.test\n", "list.txt:1: "),
		Entry(nil, "a.test b.test\n", `list.txt:1: "a.test b.test" is not a domain name`),
		Entry(nil, "domain,note\na.test,\"x\ny\"\n,lost\n", "list.txt:4: column 1 should hold a domain"),
		Entry(nil, "a.test,\"open\nb.test,x\n", `list.txt:1: a " is misplaced`),
		Entry(nil, "b\xfccher.test\n", "list.txt:1: "),
		Entry(nil, "@@||a.test^\n", "list.txt:1: "),
		Entry(nil, "x\ny\n", "\nlist.txt:2: "),
		Entry(nil, "a.test\nwebsite\nsite\n", "list.txt:2: "),
		Entry(nil, `{"nodionbot_backup":{"version":1}}`, "state restore"),
		Entry("after 20 mistakes", strings.Repeat("x\n", 100), "the rest was not checked"),
		Entry("past the size limit", strings.Repeat("#", 32<<20+1), "larger than 32 MiB"),
	)
})

func FuzzReadFile(f *testing.F) {
	for _, text := range lists {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		domains, _ := readList(text)
		for _, domain := range domains {
			if again, err := blocklist.ParseBlockable(domain); again != domain {
				t.Errorf("%q is not in normal form: %q, %v", domain, again, err)
			}
		}
	})
}
