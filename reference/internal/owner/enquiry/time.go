package enquiry

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/nodionbot/conformance/reference/internal/owner/accesslog"
)

const day = 24 * time.Hour

// A Period is the time that a text names: an instant, or a whole day.
type Period struct {
	// First and Last are both inclusive.
	First, Last time.Time
	// ZoneAssumed says that the text gave no zone.
	ZoneAssumed bool
}

// layouts are tried in turn. Go accepts a fraction after the seconds of each.
var layouts = []string{
	"2006-01-02T15:04:05", "2006-01-02T15:04", "2006-01-02 15:04:05", "2006-01-02 15:04", // ISO 8601, IIS
	"2/Jan/2006:15:04:05",                                                 // common and combined log
	"2006/01/02 15:04:05",                                                 // nginx error log, Caddy
	"Mon Jan 2 15:04:05 2006",                                             // Apache error log
	"Mon, 2 Jan 2006 15:04:05", "2 Jan 2006 15:04:05", "2 Jan 2006 15:04", // HTTP and e-mail
}

var (
	bracketed = regexp.MustCompile(`\[([^\[\]]*\d{4}[^\[\]]*:\d\d:\d\d[^\[\]]*|[^\[\]]*:\d\d:\d\d[^\[\]]* \d{4})\]`)
	zoned     = regexp.MustCompile(`^(.*:\d\d(?:[.,]\d+)?) ?(?:(Z|UTC|GMT)|(?:UTC|GMT)?([+-])(\d\d?)(?::?([0-5]\d))?(?: \(?[A-Z]+\)?)?|([A-Z]{3,5}))$`)
	unix      = regexp.MustCompile(`^\d{10}(\.\d+)?$`)
	unixMilli = regexp.MustCompile(`^\d{13}$`)
	unixNano  = regexp.MustCompile(`^\d{19}$`)
	daysAgo   = regexp.MustCompile(`^(\d{1,4})d$`)
)

// ParseTime reads a time as servers log it or people write it, a whole line of an
// access log, or a duration before now. A time without a zone is taken in zone.
func ParseTime(text string, now time.Time, zone *time.Location) (Period, error) {
	if logged := accesslog.TimeOf(text); logged != "" {
		text = logged
	} else if match := bracketed.FindStringSubmatch(text); match != nil {
		text = match[1] // a part of a line, or a line of an error log
	}
	text = strings.Join(strings.Fields(strings.Trim(text, "[]")), " ")
	if t, ok := parseNumber(text, now); ok {
		return Period{First: t, Last: t}, nil
	}
	if t, err := time.ParseInLocation(time.DateOnly, text, zone); err == nil {
		return Period{First: t, Last: t.AddDate(0, 0, 1).Add(-time.Nanosecond), ZoneAssumed: true}, nil
	}

	// Go's own parser would take a zone name that it does not know for UTC.
	local := strings.ToUpper(text)
	match := zoned.FindStringSubmatch(local)
	if match != nil {
		if name := match[6]; name != "" {
			return Period{}, fmt.Errorf("%s can mean several time zones: write its offset instead, such as +01:00", name)
		}
		local, zone = match[1], fixedZone(match[3], match[4], match[5])
	}
	for _, layout := range layouts {
		if t, err := time.ParseInLocation(layout, local, zone); err == nil {
			return Period{First: t, Last: t, ZoneAssumed: match == nil}, nil
		}
	}
	return Period{}, fmt.Errorf("%.80q is not a time such as 2026-03-31T14:05:00+02:00, 31/Mar/2026:14:05:00 +0200, 2026-03-31, or 2h for two hours ago", text)
}

// parseNumber reads a Unix time, or a duration before now.
func parseNumber(text string, now time.Time) (time.Time, bool) {
	number, _ := strconv.ParseFloat(strings.TrimSuffix(text, "d"), 64)
	switch {
	case unix.MatchString(text):
		return time.UnixMicro(int64(number * 1e6)), true
	case unixMilli.MatchString(text):
		return time.UnixMilli(int64(number)), true
	case unixNano.MatchString(text):
		return time.UnixMilli(int64(number / 1e6)), true
	case daysAgo.MatchString(text):
		return now.Add(-time.Duration(number) * day), true
	}
	ago, err := time.ParseDuration(text)
	return now.Add(-ago.Abs()), err == nil
}

// fixedZone takes empty parts as zero.
func fixedZone(sign, hours, minutes string) *time.Location {
	h, _ := strconv.Atoi(hours)
	m, _ := strconv.Atoi(minutes)
	offset := h*3600 + m*60
	if sign == "-" {
		offset = -offset
	}
	return time.FixedZone("", offset)
}
