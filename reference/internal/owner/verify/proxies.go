package verify

import (
	"context"
	"net/netip"
	"strings"
)

// A network holds addresses that pass on other people's requests.
type network struct {
	what     string
	prefixes []netip.Prefix
}

func newNetwork(what, ranges string) network {
	n := network{what: what}
	for text := range strings.FieldsSeq(ranges) {
		n.prefixes = append(n.prefixes, netip.MustParsePrefix(text))
	}
	return n
}

// proxyNetworks are the ranges of private networks, CDNs and load balancers. A match only turns Fake into
// Unknown, so an outdated range can never verify an impostor.
var proxyNetworks = []network{
	newNetwork("a private address", `0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.168.0.0/16
		198.18.0.0/15 224.0.0.0/3 ::/127 64:ff9b::/96 64:ff9b:1::/48 fc00::/7 fe80::/9 ff00::/8`),
	newNetwork("an address of Cloudflare", `103.21.244.0/22 103.22.200.0/22 103.31.4.0/22 104.16.0.0/13 104.24.0.0/14 108.162.192.0/18 131.0.72.0/22
		141.101.64.0/18 162.158.0.0/15 172.64.0.0/13 173.245.48.0/20 188.114.96.0/20 190.93.240.0/20 197.234.240.0/22 198.41.128.0/17
		2400:cb00::/32 2405:8100::/32 2405:b500::/32 2606:4700::/32 2803:f800::/32 2a06:98c0::/29 2c0f:f248::/32`),
	newNetwork("an address of Fastly", `23.235.32.0/20 43.249.72.0/22 103.244.50.0/24 103.245.222.0/23 103.245.224.0/24 104.156.80.0/20 140.248.64.0/18
		140.248.128.0/17 146.75.0.0/17 151.101.0.0/16 157.52.64.0/18 167.82.0.0/17 167.82.128.0/20 167.82.160.0/20 167.82.224.0/20
		172.111.64.0/18 185.31.16.0/22 199.27.72.0/21 199.232.0.0/16 2a04:4e40::/32 2a04:4e42::/32`),
	newNetwork("an address of CloudFront", `3.172.0.0/17 15.158.0.0/16 52.46.0.0/18 52.82.128.0/19 54.182.0.0/16 54.239.128.0/18 54.239.192.0/19
		64.252.64.0/18 64.252.128.0/18 70.132.0.0/18 130.176.0.0/16 205.251.208.0/20 2600:9000:1000::/36 2600:9000:5200::/40 2600:9000:6000::/36`),
	newNetwork("an address of Google Cloud's load balancers", `35.191.0.0/16 130.211.0.0/22`),
	newNetwork("an address of Azure Front Door", `147.243.0.0/16 2a01:111:2050::/44`),
}

// proxyDomains hold the reverse names of CDNs whose ranges are too many to list.
var proxyDomains = []string{"cloudfront.net", "akamaitechnologies.com"}

// proxySign says why an address seems to be a proxy's and not the visitor's own, or returns "". It
// does no look-up.
func proxySign(claim Claim) string {
	for _, n := range proxyNetworks {
		if _, ok := containing(n.prefixes, claim.Addr); ok {
			return "it is " + n.what
		}
	}
	if claim.Forwarded {
		return "the log says that it forwards requests for other addresses"
	}
	return ""
}

// proxyName is like proxySign, but goes by the address's reverse DNS name. That must resolve back to the
// address, or an impostor could choose it.
func (v *Verifier) proxyName(ctx context.Context, addr netip.Addr, names []string) string {
	for _, name := range names {
		if !isUnder(name, proxyDomains...) {
			continue
		}
		if confirmed, cause := v.resolvesTo(ctx, name, addr); confirmed || cause != "" {
			return name + " is a CDN's name"
		}
	}
	return ""
}

func containing(prefixes []netip.Prefix, addr netip.Addr) (netip.Prefix, bool) {
	for _, p := range prefixes {
		if p.Contains(addr) {
			return p, true
		}
	}
	return netip.Prefix{}, false
}
