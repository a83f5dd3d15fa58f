package enquiry_test

import (
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/reference/internal/owner/enquiry"
	"github.com/nodionbot/conformance/reference/internal/state/store"
)

func TestEnquiry(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "enquiry")
}

var (
	asked   = time.Date(2026, 3, 31, 12, 5, 0, 0, time.UTC)
	now     = asked.Add(48 * time.Hour)
	plusTwo = time.FixedZone("", 2*3600)
)

var _ = DescribeTable("ParseTime",
	func(text string, zoneAssumed bool) {
		period, err := enquiry.ParseTime(text, now, plusTwo)
		Expect(err).NotTo(HaveOccurred())
		Expect(period.First.Truncate(time.Second)).To(BeTemporally("==", asked))
		Expect(period.Last).To(Equal(period.First))
		Expect(period.ZoneAssumed).To(Equal(zoneAssumed))
	},
	Entry(nil, "2026-03-31T12:05:00Z", false),
	Entry(nil, "2026-03-31t17:35:00.250+05:30", false),
	Entry(nil, " 2026-03-31  12:05 utc ", false),
	Entry(nil, "2026-03-31 07:05 UTC-5", false),
	Entry(nil, "2026-03-31 13:05:00 +0100 CET", false),
	Entry(nil, "[31/Mar/2026:05:05:00 -0700]", false),
	Entry(nil, `[2001:db8::1] - - [31/Mar/2026:13:05:00 +0100] "GET /a[1] HTTP/1.1" 200 5 "-" "NodionBot/1.0"`, false),
	Entry(nil, "Tue, 31 Mar 2026 12:05:00 GMT", false),
	Entry(nil, "Tue, 31 Mar 2026 14:05:00 +0200 (CEST)", false),
	Entry(nil, `{"ts":1774958700.5,"request":{"uri":"/[01/Jan/2020:00:00:00 +0000]"},"status":200}`, false),
	Entry(nil, `{"ClientRequestURI":"/","EdgeStartTimestamp":1774958700500000000}`, false),
	Entry(nil, `https 2026-03-31T12:05:00.186641Z app/a/1 192.0.2.1:2817 - -1 -1 -1 403 - 34 366 "GET https://a.test:443/ HTTP/2.0" "NodionBot/1.0"`, false),
	Entry(nil, "2026-03-31\t12:05:00\tWAW51-P1\t12\t192.0.2.1\tGET", false),
	Entry(nil, "2026-03-31 12:05:00 W3SVC1 198.51.100.1 GET / - 443", false),
	Entry(nil, "1774958700.123", false),
	Entry(nil, "1774958700123", false),
	Entry(nil, "48h", false),
	Entry(nil, "2d", false),
	Entry(nil, "2026-03-31 14:05", true),
	Entry(nil, "31/mar/2026:14:05:00", true),
	Entry(nil, "2026/03/31 14:05:00", true),
	Entry(nil, "[Tue Mar 31 14:05:00.123456 2026] [core:error]", true),
)

var _ = It("takes a date for its whole day", func() {
	period, err := enquiry.ParseTime("2026-03-31", now, plusTwo)
	Expect(err).NotTo(HaveOccurred())
	Expect(period.First).To(BeTemporally("==", time.Date(2026, 3, 30, 22, 0, 0, 0, time.UTC)))
	Expect(period.Last.Sub(period.First)).To(Equal(24*time.Hour - 1))
})

var _ = DescribeTable("ParseTime guesses nothing",
	func(text, cause string) {
		Expect(enquiry.ParseTime(text, now, time.UTC)).Error().To(MatchError(ContainSubstring(cause)))
	},
	Entry(nil, "2026-03-31 14:05 CST", "several time zones"),
	Entry(nil, "01/02/2026 14:05", "is not a time"),
	Entry(nil, "2026-03-31 2:05 PM", "is not a time"),
	Entry(nil, "2026-02-30", "is not a time"),
	Entry(nil, "", "is not a time"),
)

var _ = DescribeTable("a Subject, against https://a.test/%C5%BC/~x?q=1",
	func(text, domain string, matches bool) {
		subject, err := enquiry.ParseSubject(text)
		Expect(err).NotTo(HaveOccurred())
		Expect(subject.Domain).To(Equal(domain))
		Expect(subject.Matches(store.Entry{URL: "https://a.test/%C5%BC/~x?q=1"})).To(Equal(matches))
	},
	Entry(nil, "A.test.", "a.test", true),
	Entry(nil, "HTTPS://A.test:443/ż/%7ex?q=1#top", "a.test", true),
	Entry(nil, "a.test/%c5%bc/~x", "a.test", true),
	Entry(nil, "/ż/~x", "", true),
	Entry(nil, "https://a.test", "a.test", true),
	Entry(nil, "https://a.test/", "a.test", false),
	Entry(nil, "https://a.test:8443/ż/~x", "a.test", false),
	Entry(nil, "http://a.test/ż/~x", "a.test", false),
	Entry(nil, "https://a.test/ż/~x?q=2", "a.test", false),
	Entry(nil, "test/ż/~x", "test", false),
)
