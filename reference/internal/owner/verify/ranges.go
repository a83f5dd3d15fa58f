package verify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"os"
	"strings"
	"time"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/nodionbot/conformance/internal/textfile"
)

const (
	maxRangesBytes  = 4 << 20
	downloadTimeout = 30 * time.Second
)

// LoadRanges reads a vendor's published list from a file or an http(s) URL.
func LoadRanges(ctx context.Context, source string) ([]netip.Prefix, error) {
	ctx, cancel := context.WithTimeout(ctx, downloadTimeout)
	defer cancel()
	r, err := open(ctx, source)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	text, err := io.ReadAll(io.LimitReader(textfile.NewReader(r), maxRangesBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxRangesBytes {
		return nil, fmt.Errorf("the list is larger than %d MiB", maxRangesBytes>>20)
	}
	if text, err = listIn(text); err != nil {
		return nil, err
	}
	return parseRanges(text)
}

// open opens a file or downloads a URL. The download is the operator's, not a fetch for a client, so it does not
// use NodionBot's user agent.
func open(ctx context.Context, source string) (io.ReadCloser, error) {
	if !strings.Contains(source, "://") {
		return os.Open(source)
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, source, nil)
	if err != nil {
		return nil, err
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, err
	}
	if resp.StatusCode != http.StatusOK {
		resp.Body.Close()
		return nil, fmt.Errorf("the server answers %d", resp.StatusCode)
	}
	return resp.Body, nil
}

// listIn returns the list that a web page shows as code, as Amazon's do. Other text is returned as it is.
func listIn(text []byte) ([]byte, error) {
	if !bytes.HasPrefix(bytes.TrimSpace(text), []byte("<")) {
		return text, nil
	}
	page, err := html.Parse(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	var lists [][]byte
	var visit func(*html.Node)
	visit = func(n *html.Node) {
		if n.DataAtom != atom.Pre && n.DataAtom != atom.Code {
			for child := range n.ChildNodes() {
				visit(child)
			}
		} else if code := textOf(n); bytes.Contains(code, []byte(`"prefixes"`)) && bytes.Contains(code, []byte("{")) {
			lists = append(lists, code)
		}
	}
	if visit(page); len(lists) != 1 {
		return nil, fmt.Errorf(`it is not JSON, but a web page that shows %d lists of "prefixes", and not one`, len(lists))
	}
	return lists[0], nil
}

func textOf(n *html.Node) (text []byte) {
	for d := range n.Descendants() {
		if d.Type == html.TextNode {
			text = append(text, strings.ReplaceAll(d.Data, "\u00a0", " ")...)
		}
	}
	return text
}

// parseRanges parses a list of ranges. An empty or malformed list is an error, since it would make
// real crawlers look fake.
func parseRanges(text []byte) ([]netip.Prefix, error) {
	var list struct {
		Prefixes []struct {
			IPv4 string `json:"ipv4Prefix"`
			IPv6 string `json:"ipv6Prefix"`
			// One of Amazon's lists has this key.
			Any     string `json:"ip_prefix"`
			Service string `json:"service"`
		} `json:"prefixes"`
	}
	if err := json.Unmarshal(text, &list); err != nil {
		return nil, fmt.Errorf(`it is not JSON of the form {"prefixes": [{"ipv4Prefix": "192.0.2.0/24"}]}: %w`, err)
	}
	var ranges []netip.Prefix
	for i, entry := range list.Prefixes {
		values := strings.Fields(entry.IPv4 + " " + entry.IPv6 + " " + entry.Any)
		switch {
		case entry.Service != "":
			return nil, fmt.Errorf("entry %d is for the service %.64q: this is a cloud's list, where anyone can rent an address", i+1, entry.Service)
		case len(values) == 0:
			return nil, fmt.Errorf("entry %d has no ipv4Prefix or ipv6Prefix", i+1)
		}
		for _, value := range values {
			prefix, err := parseRange(value)
			if err != nil {
				return nil, fmt.Errorf("entry %d: %.64q is not a range such as 192.0.2.0/24", i+1, value)
			}
			ranges = append(ranges, prefix)
		}
	}
	if len(ranges) == 0 {
		return nil, errors.New(`it lists no "prefixes"`)
	}
	return ranges, nil
}

// parseRange also takes a single address.
func parseRange(text string) (netip.Prefix, error) {
	if addr, err := netip.ParseAddr(text); err == nil {
		return addr.Prefix(addr.BitLen())
	}
	return netip.ParsePrefix(text)
}
