package weburl

import (
	"errors"
	"regexp"
	"strings"
)

var (
	ftpScheme = regexp.MustCompile(`(?i)^\s*(ftps?):`)
	// An FTP server gets the path unescaped. "//" or an escaped slash would name another file than the one that
	// was checked against robots.txt, and a control character could end the command.
	misleadingPath = regexp.MustCompile(`(?i)//|%(2f|5c|[01][0-9a-f]|7f)`)
	notSent        = regexp.MustCompile(`(?i)(;type=[aid])*([?#].*)?$`)
)

// ParseWithFTP is Parse for a fetcher that also takes ftp and ftps URLs. FTP has no
// query, and files are always sent as they are, so a query and a ";type=" are dropped.
func ParseWithFTP(raw string) (URL, error) {
	found := ftpScheme.FindStringSubmatch(raw)
	if found == nil {
		return Parse(raw)
	}
	// The URL Standard has rules for ftp but not for ftps, so parse both as ftp.
	href, err := Join("", "ftp:"+raw[len(found[0]):])
	if err == nil { // parse again, since without the suffix the path may end in a dot segment
		href, err = Join("", notSent.ReplaceAllString(href, ""))
	}
	if err != nil {
		return URL{}, err
	}
	u, err := accept(strings.ToLower(found[1]) + href[len("ftp"):])
	if misleadingPath.MatchString(u.Target()) {
		return URL{}, errors.New("the URL's path is not a plain file name")
	}
	return u, err
}

// IsFTP reports whether u is an ftp or ftps URL.
func (u URL) IsFTP() bool { return strings.HasPrefix(u.href, "ftp") }
