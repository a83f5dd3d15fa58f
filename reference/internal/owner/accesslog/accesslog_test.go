package accesslog_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"github.com/nodionbot/conformance/reference/internal/owner/accesslog"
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
	Expect(fmt.Sprintf("%v|%s|%d|%t|%s", e.Addr, e.Target, e.Status, e.Named, e.UserAgent)).To(Equal(want))
},
	Entry("combined", combined, "192.0.2.1|/a?b|403|true|GPTBot/1.2"),
	Entry("common", start+`"GET /a HTTP/1.0" 200 -`, "192.0.2.1|/a|200|false|"),
	Entry("more fields", combined+` "10.0.0.1" 0.003`, "192.0.2.1|/a?b|403|true|GPTBot/1.2"),
	Entry("escapes", start+`"GET /\xc5\xBC\" HTTP/2.0" 200 1 "\" \"Googlebot" "a\x22\\"`, `192.0.2.1|/ż"|200|true|a"\`),
	Entry("a user name with a forged request", `::ffff:192.0.2.1 - x [1] \"GET /x\" 200 [10/Oct/2026] "GET /a" 401 1`, "192.0.2.1|/a|401|false|"),
	Entry("an absolute target", `2001:db8::1 - - [x] "GET http://a.test?q HTTP/1.1" 200 1`, "2001:db8::1|/?q|200|false|"),
	Entry("JSON with a path for a request", `{"client":"192.0.2.1","request":"/a","args":"b","status":200}`, "192.0.2.1|/a?b|200|false|"),
	Entry("a name and no request", `a.test - - [x] "-" 408 0 "-" "-"`, "invalid IP||408|true|-"),
)

var _ = DescribeTable("a client of an AWS load balancer", func(client, want string) {
	entries, _, err := read(`h2 2026-10-10T11:55:36.1Z app/a/1 ` + client + ` - -1 -1 -1 403 - 34 366 "GET https://a.test:443/ HTTP/2.0" "GPTBot" - - "-"`)
	Expect(entries, err).To(ConsistOf(HaveField("Addr", netip.MustParseAddr(want))))
},
	Entry(nil, "2001:db8::7:2817", "2001:db8::7"),
	Entry(nil, "2001:db8::7:52817", "2001:db8::7"),
	Entry(nil, "2001:db8:0:1:2:3:4:5:443", "2001:db8:0:1:2:3:4:5"),
	Entry(nil, "[2001:db8::7]:443", "2001:db8::7"),
)

var _ = DescribeTable("a forwarded request", func(line string, want bool) {
	entries, _, err := read(line)
	Expect(entries, err).To(ConsistOf(HaveField("Forwarded", want)))
},
	Entry("in nginx's usual format", combined+` "198.51.100.1, 192.0.2.1"`, true),
	Entry("not once the server has taken the header's address", combined+` "192.0.2.1"`, false),
	Entry("not by another field", combined+` "198.51.100.1:8080" "-"`, false),
	Entry("in JSON", `{"remote_addr":"192.0.2.1","http_x_forwarded_for":"2001:db8::1","uri":"/","status":200}`, true),
	Entry("by Caddy", `{"request":{"client_ip":"192.0.2.1","uri":"/","headers":{"X-Forwarded-For":["198.51.100.1"]}},"status":200}`, true),
)

const (
	agent      = "Mozilla/5.0 (compatible; GPTBot/1.2)"
	cloudFront = "2026-10-10\t11:55:36\tWAW51-P1\t12\t192.0.2.1\tGET\td1.cloudfront.net\t/a%2520b\t403\t-\tMozilla/5.0%20(compatible;%2520GPTBot/1.2)\tq=1\t-\tError\tid\ta.test\thttps"
	iis        = "2026-10-10 11:55:36 198.51.100.1 GET /a%20b q=1 443 - 192.0.2.1 Mozilla/5.0+(compatible;+GPTBot/1.2) - 403 0 0 15"
)

// formats hold one request, as each server logs it.
var formats = []struct{ name, log, host, time string }{
	{"vhost_combined", `A.test:443 ` + start + `"GET /a%20b?q=1 HTTP/1.1" 403 12 "-" "` + agent + `"`, "a.test", "10/Oct/2026:13:55:36 +0200"},
	{"a default vhost", `198.51.100.1:80 ` + start + `"GET /a%20b?q=1 HTTP/1.1" 403 12 "-" "` + agent + `"`, "198.51.100.1", "10/Oct/2026:13:55:36 +0200"},
	{"a list of proxies", `192.0.2.1, 198.51.100.1 - - [t] "GET /a%20b?q=1 HTTP/1.1" 403 12 "-" "` + agent + `"`, "", "t"},
	{"Caddy", `{"level":"info","ts":1791633336.5,"request":{"remote_ip":"198.51.100.1","client_ip":"192.0.2.1","host":"a.test:8443","uri":"/a%20b?q=1",` +
		`"headers":{"Status":["200"],"User-Agent":["` + agent + `"]}},"status":403}`, "a.test", "1791633336.5"},
	{"nginx", `{"time_local":"10/Oct/2026:13:55:36 +0200","remote_addr":"192.0.2.1","request":"GET /a%20b?q=1 HTTP/1.1","uri":"/index.php","status":"403",` +
		`"http_user_agent":"` + agent + `"}`, "", "10/Oct/2026:13:55:36 +0200"},
	{"nginx, with short names", `{"time":"2026-10-10T11:55:36Z","ip":"192.0.2.1","host":"a.test","path":"/a%20b","args":"q=1","status":403,"ua":"` + agent + `"}`,
		"a.test", "2026-10-10T11:55:36Z"},
	{"Traefik", `{"ClientAddr":"198.51.100.1:5","ClientHost":"192.0.2.1","DownstreamStatus":403,"OriginStatus":0,"RequestHost":"a.test","RequestPath":"/a%20b?q=1",` +
		`"StartUTC":"2026-10-10T11:55:36.5Z","request_User-Agent":"` + agent + `","time":"2026-10-10T13:55:37+02:00"}`, "a.test", "2026-10-10T11:55:36.5Z"},
	{"Cloudflare", `{"ClientIP":"192.0.2.1","ClientRequestHost":"a.test","ClientRequestURI":"/a%20b?q=1","ClientRequestUserAgent":"` + agent + `",` +
		`"EdgeResponseStatus":403,"EdgeStartTimestamp":1791633336000000001}`, "a.test", "1791633336000000001"},
	{"ALB", `h2 2026-10-10T11:55:36.186641Z app/a/1 192.0.2.1:2817 - -1 -1 -1 403 - 34 366 "GET https://a.test:443/a%20b?q=1 HTTP/2.0" "` + agent + `" - - "-"`,
		"a.test", "2026-10-10T11:55:36.186641Z"},
	{"CloudFront", "#Version: 1.0\n#Fields: date time x-edge-location sc-bytes c-ip cs-method cs(Host) cs-uri-stem sc-status cs(Referer) cs(User-Agent) " +
		"cs-uri-query cs(Cookie) x-edge-result-type x-edge-request-id x-host-header cs-protocol\n" + cloudFront, "a.test", "2026-10-10 11:55:36 UTC"},
	{"CloudFront, without its head", cloudFront, "a.test", "2026-10-10 11:55:36 UTC"},
	{"IIS, whose columns change", "#Fields: date time\r\n#Date: 2026-10-10\r\n#Fields: date time cs-host sc-status c-ip cs-uri-stem cs-uri-query cs(User-Agent)\r\n" +
		"2026-10-10 11:55:36 a.test 403 192.0.2.1 /a%20b q=1 Mozilla/5.0+(compatible;+GPTBot/1.2)", "a.test", "2026-10-10 11:55:36 UTC"},
	{"IIS, without its head", iis, "", "2026-10-10 11:55:36 UTC"},
}

var _ = Describe("one request", func() {
	for _, f := range formats {
		It("reads the same from "+f.name, func() {
			lines := strings.Split(f.log, "\n")
			entries, summary, err := read(f.log)
			Expect(summary, err).To(Equal(accesslog.Summary{Requests: 1}))
			Expect(entries).To(Equal([]accesslog.Entry{{
				Line: len(lines), Time: f.time, Addr: netip.MustParseAddr("192.0.2.1"), Host: f.host, Target: "/a%20b?q=1", Status: 403, Named: true, UserAgent: agent,
			}}))
			Expect(accesslog.TimeOf(lines[len(lines)-1])).To(Equal(f.time))
		})
	}
})

func packed(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = w.Write([]byte(text))
	Expect(w.Close()).To(Succeed())
	return b.String()
}

var _ = Describe("a log", func() {
	It("may be packed, in several parts, but not cut short", func() {
		_, summary, err := read(packed(combined+"\n") + packed(iis+"\n"))
		Expect(summary, err).To(Equal(accesslog.Summary{Requests: 2}))
		whole := packed(combined + "\n")
		_, _, err = read(whole[:len(whole)-9])
		Expect(err).To(MatchError(ContainSubstring("cut short")))
	})

	It("tells a visitor with no user agent from a log with none", func() {
		_, summary, err := read(`{"request":{"uri":"/","headers":{}},"status":200}` + "\n" + `{"RequestPath":"/","DownstreamStatus":200}` + "\n" + `{"RequestPath":"/","Down`)
		Expect(summary, err).To(Equal(accesslog.Summary{Requests: 2, Nameless: 1, Skipped: 1, FirstSkipped: 3}))
	})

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

	It("takes no comparison and no link for a claim", func() {
		e := accesslog.Entry{UserAgent: "Feeder/1 (like Googlebot; Claude-User; +https://a.test/gptbot ccbot@a.test)"}
		Expect(slices.Collect(e.Products())).To(Equal([]string{"feeder", "1", "like", "claude-user"}))
	})
})

// FuzzRead reads any bytes as a log, and as the fields that a visitor controls.
func FuzzRead(f *testing.F) {
	f.Add(combined + "\r" + start + `"GET http://a \x" 200 1 "\`)
	f.Add(`" 200 1 "-" "Googlebot`)
	for _, format := range formats {
		f.Add(format.log)
	}
	f.Fuzz(func(t *testing.T, text string) {
		accesslog.TimeOf(text)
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
		want := accesslog.Entry{Line: 1, Time: "time", Addr: netip.MustParseAddr("192.0.2.1"), Target: "/" + text, Status: 200, Named: true, UserAgent: text}
		if got, _, err := read(line); len(line) < accesslog.MaxLineBytes && (err != nil || got[0] != want) {
			t.Fatalf("read %+v, %v from %s", got, err, line)
		}
	})
}
