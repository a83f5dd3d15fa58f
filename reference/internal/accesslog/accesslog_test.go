package accesslog_test

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"github.com/nodionbot/conformance/reference/internal/accesslog"
)

func TestAccessLog(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "accesslog")
}

const (
	start    = `192.0.2.1 - - [10/Oct/2026:13:55:36 +0200] `
	combined = start + `"GET /a?b HTTP/1.1" 403 12 "-" "GPTBot/1.2"`
)

func read(log string) (entries []accesslog.Entry, summary accesslog.Summary, err error) {
	summary, err = accesslog.Read(context.Background(), strings.NewReader(log), func(e accesslog.Entry) { entries = append(entries, e) })
	return entries, summary, err
}

var _ = DescribeTable("a line", func(line, want string) {
	entries, _, err := read(line)
	Expect(err).NotTo(HaveOccurred())
	e := entries[0]
	Expect(fmt.Sprintf("%v|%s|%d|%t|%s", e.Addr, e.Target, e.Status, e.Combined, e.UserAgent)).To(Equal(want))
},
	Entry("combined", combined, "192.0.2.1|/a?b|403|true|GPTBot/1.2"),
	Entry("common", start+`"GET /a HTTP/1.0" 200 -`, "192.0.2.1|/a|200|false|"),
	Entry("more fields", combined+` "10.0.0.1" 0.003`, "192.0.2.1|/a?b|403|true|GPTBot/1.2"),
	Entry("escapes", start+`"GET /\xc5\xBC\" HTTP/2.0" 200 1 "\" \"Googlebot" "a\x22\\"`, `192.0.2.1|/ż"|200|true|a"\`),
	Entry("a user name with a forged request", `::ffff:192.0.2.1 - x [1] \"GET /x\" 200 [10/Oct/2026] "GET /a" 401 1`, "192.0.2.1|/a|401|false|"),
	Entry("an absolute target", `2001:db8::1 - - [x] "GET http://a.test?q HTTP/1.1" 200 1`, "2001:db8::1|/?q|200|false|"),
	Entry("a name and no request", `a.test - - [x] "-" 408 0 "-" "-"`, "invalid IP||408|true|-"),
)

var _ = Describe("a log", func() {
	It("reads the same however it was saved", func() {
		clean := combined + "\n\n" + combined + "\n"
		want, _, _ := read(clean)
		Expect(want).To(HaveLen(2))
		utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
		for _, log := range []string{"\uFEFF" + clean, utf16, strings.TrimSpace(clean), strings.ReplaceAll(clean, "\n", " \r\n "), strings.ReplaceAll(clean, "\n", "\r")} {
			got, _, err := read(log)
			Expect(got, err).To(Equal(want))
		}
	})

	It("counts the lines that it skips, one cut short among them", func() {
		_, summary, err := read(combined + "\nhello\n" + start + `"GET /" 200 1` + "\n" + combined[:len(combined)-3])
		Expect(summary, err).To(Equal(accesslog.Summary{Requests: 2, Nameless: 1, Skipped: 2, FirstSkipped: 2}))
	})

	It("refuses another format and an endless line", func() {
		_, _, err := read(`{"status": 200}`)
		Expect(err).To(MatchError(ContainSubstring("common or combined")))
		_, _, err = read("\n" + strings.Repeat("a", accesslog.MaxLineBytes+1))
		Expect(err).To(MatchError("line 2 is longer than 1 MiB"))
	})

	It("takes no comparison for a claim", func() {
		e := accesslog.Entry{UserAgent: "Feeder/1 (like Googlebot; Claude-User)"}
		Expect(slices.Collect(e.Products())).To(Equal([]string{"feeder", "1", "like", "claude-user"}))
	})
})

// FuzzRead reads any bytes as a log, and as the fields that a visitor controls.
func FuzzRead(f *testing.F) {
	f.Add(combined + "\r" + start + `"GET http://a \x" 200 1 "\`)
	f.Add(`" 200 1 "-" "Googlebot`)
	f.Fuzz(func(t *testing.T, text string) {
		entries, summary, _ := read(text)
		for _, e := range entries {
			if e.Target != "" && e.Target[0] != '/' || e.Status > 999 || summary.Requests != len(entries) {
				t.Fatalf("read %+v, and counted %+v", e, summary)
			}
		}
		var escaped strings.Builder
		for _, c := range []byte(text) {
			if c < ' ' || c > '~' || c == '"' || c == '\\' {
				fmt.Fprintf(&escaped, `\x%02X`, c)
			} else {
				escaped.WriteByte(c)
			}
		}
		line := fmt.Sprintf(`192.0.2.1 - %[1]s [time] "GET /%[1]s HTTP/1.1" 200 1 "%[1]s" "%[1]s"`, &escaped)
		want := accesslog.Entry{Line: 1, Addr: netip.MustParseAddr("192.0.2.1"), Target: "/" + text, Status: 200, Combined: true, UserAgent: text}
		if got, _, err := read(line); len(line) < accesslog.MaxLineBytes && (err != nil || got[0] != want) {
			t.Fatalf("read %+v, %v from %s", got, err, line)
		}
	})
}
