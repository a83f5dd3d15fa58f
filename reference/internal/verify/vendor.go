package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/reference/internal/accesslog"
	"github.com/nodionbot/conformance/reference/internal/crawler"
)

const (
	apple  = "Apple"
	google = "Google"
)

// domains hold the reverse names that only a vendor can give out. Google also
// lists googleusercontent.com, where every cloud customer gets a name.
var domains = map[string][]string{
	apple:  {"applebot.apple.com"},
	google: {"googlebot.com", "google.com"},
}

// appEngineDomain names the addresses from which Google fetches for its cloud's customers.
const appEngineDomain = "gae.googleusercontent.com"

// allVendors returns the vendors of all known crawlers, sorted.
func allVendors() []string {
	var vendors []string
	for _, c := range crawler.All {
		vendors = append(vendors, c.Vendor)
	}
	slices.Sort(vendors)
	return slices.Compact(vendors)
}

// ParseVendor reads a vendor's name in any letter case, with or without its spaces.
func ParseVendor(name string) (string, error) {
	fold := func(s string) string { return strings.ToLower(strings.ReplaceAll(s, " ", "")) }
	var names []string
	for _, vendor := range allVendors() {
		if fold(vendor) == fold(name) {
			return vendor, nil
		}
		names = append(names, fold(vendor))
	}
	return "", fmt.Errorf("%q is none of the vendors %s", name, strings.Join(names, ", "))
}

// claimOf returns the bot that a request says it is from, if any. Google has too
// many clients to list, but their names follow a few forms.
func claimOf(request accesslog.Entry) (bot, vendor string) {
	if c, ok := crawler.Claimed(request); ok {
		return c.Token, c.Vendor
	}
	for product := range request.Products() {
		first, rest, _ := strings.Cut(product, "-")
		second, _, _ := strings.Cut(rest, "-")
		switch {
		case product == "itms":
			return "iTMS", apple
		case first == "googlebot", first == "googleother", slices.Contains(googleClients, first+"-"+second):
			return fmt.Sprintf("%.64s", product), google
		}
	}
	return "", ""
}

// googleClients are the first two words of the names of Google's other clients.
// Google's HTTP libraries, which anyone runs, are named google-api and google-http.
var googleClients = []string{
	"adsbot-google", "apis-google", "feedfetcher-google", "mediapartners-google", "storebot-google",
	"google-agent", "google-cloudvertexbot", "google-inspectiontool", "google-notebooklm",
	"google-read", "google-safety", "google-site",
}
