package fakeweb

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"golang.org/x/net/idna"
)

// Normalize gives one spelling for all the ways in which clients write the same
// http, https, ftp or ftps URL. The host is in lower-case ASCII with no trailing dot. A
// default port, credentials, the fragment and dot segments are gone. An octet
// is escaped only if it is not printable ASCII, or was an escaped delimiter.
func Normalize(rawURL string) (string, error) {
	u, err := url.Parse(rawURL)
	if err != nil {
		return "", err
	}
	normal, _, err := normalize(u)
	return normal, err
}

var defaultPorts = map[string]string{"http": "80", "https": "443", "ftp": ftpPort, "ftps": ftpPort}

func normalize(u *url.URL) (normal, host string, err error) {
	defaultPort, known := defaultPorts[u.Scheme]
	host = normalizeHost(u.Hostname())
	if !known || host == "" {
		return "", "", fmt.Errorf("%q is not an absolute http, https, ftp or ftps URL", u)
	}
	authority := host
	if strings.Contains(host, ":") {
		authority = "[" + host + "]"
	}
	// Clients differ on whether ftps means AUTH TLS on FTP's port, or TLS at once on its own.
	if port := strings.TrimLeft(u.Port(), "0"); port != "" && port != defaultPort && (u.Scheme != "ftps" || port != implicitPort) {
		authority += ":" + port
	}
	// EscapedPath would rebuild a path that has a raw octet, and so lose its %2F.
	path := u.RawPath
	if path == "" {
		path = u.EscapedPath()
	}
	if path = respell(path, "/?#%"); !strings.HasPrefix(path, "/") || strings.Contains(path, "/.") {
		path = (&url.URL{Path: "/"}).ResolveReference(&url.URL{Path: path}).Path
	}
	normal = u.Scheme + "://" + authority + path
	if u.RawQuery != "" || u.ForceQuery {
		normal += "?" + respell(u.RawQuery, "&=+#%")
	}
	return normal, host, nil
}

// originOf gives the scheme, host and port of a normalised URL.
func originOf(normal string) string {
	scheme, rest, _ := strings.Cut(normal, "://")
	authority, _, _ := strings.Cut(rest, "/")
	return scheme + "://" + authority
}

func normalizeHost(host string) string {
	host = strings.ToLower(host)
	if ascii, err := idna.Lookup.ToASCII(host); err == nil {
		host = ascii // else it is an IPv6 address, or a name such as a_b.test
	}
	return strings.TrimSuffix(host, ".")
}

// respell escapes the octets that are not printable ASCII, and unescapes the rest
// but for the delimiters.
func respell(s, delimiters string) string {
	var out strings.Builder
	out.Grow(len(s))
	for i := 0; i < len(s); i++ {
		octet, delimiter := s[i], false
		if octet == '%' && i+2 < len(s) {
			if value, err := strconv.ParseUint(s[i+1:i+3], 16, 8); err == nil {
				octet, delimiter = byte(value), strings.IndexByte(delimiters, byte(value)) >= 0
				i += 2
			}
		}
		if delimiter || octet <= ' ' || octet > '~' {
			fmt.Fprintf(&out, "%%%02X", octet)
		} else {
			out.WriteByte(octet)
		}
	}
	return out.String()
}
