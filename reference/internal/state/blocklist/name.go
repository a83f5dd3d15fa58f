package blocklist

import (
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/nodionbot/conformance/reference/internal/fetch/weburl"
)

const maxNameBytes, maxLabelBytes = 253, 63

// Browsers take a name that ends in a number for an IPv4 address.
var number = regexp.MustCompile(`^(\d+|0x[0-9a-f]*)$`)

// Normalize returns the one form in which a domain or an IP address is listed:
// lower case, in punycode, without a trailing dot or brackets.
func Normalize(domain string) (string, error) {
	// Check the length first, since IDNA mapping takes quadratic time. No valid name can be written
	// in more bytes.
	domain = strings.TrimSpace(domain)
	if len(domain) > utf8.UTFMax*maxNameBytes {
		return "", fmt.Errorf("%.80q is too long for a domain name", domain)
	}
	name, err := fold(domain)
	if isAddress(name) {
		return name, nil
	}
	labels := strings.Split(name, ".")
	if err != nil || len(name) > maxNameBytes || slices.ContainsFunc(labels, isNoLabel) || number.MatchString(labels[len(labels)-1]) {
		return "", fmt.Errorf("%.80q is not a domain name such as example.com", domain)
	}
	return name, nil
}

func isNoLabel(text string) bool {
	return text == "" || len(text) > maxLabelBytes || strings.Trim(text, "abcdefghijklmnopqrstuvwxyz0123456789_-") != ""
}

// fold returns host in lower-case ASCII. With an error, it still returns as much as could be mapped.
func fold(host string) (string, error) {
	name, err := weburl.IDNA.ToASCII(host)
	name = strings.TrimRight(name, ".")
	if address, err := netip.ParseAddr(strings.Trim(name, "[]")); err == nil {
		return address.Unmap().WithZone("").String(), nil
	}
	return name, err
}

func isAddress(name string) bool {
	_, err := netip.ParseAddr(name)
	return err == nil
}

// Covering returns the domains whose block would cover host, itself first.
func Covering(host string) []string {
	// Ignore the error: an invalid label must not hide a blocked parent domain.
	name, _ := fold(host)
	if isAddress(name) {
		return []string{name}
	}
	var domains []string
	for more := true; more; _, name, more = strings.Cut(name, ".") {
		if len(name) <= maxNameBytes {
			domains = append(domains, name)
		}
	}
	return domains
}
