package cli

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/netip"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/net/idna"

	"github.com/nodionbot/conformance/internal/textfile"
	"github.com/nodionbot/conformance/spec/internal/drive/play"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
)

const (
	defaultRate = 2
	leastRate   = 0.001
	// longestDomain leaves room for the cases' own labels in a name of 253 characters.
	longestDomain = 100
)

// hostedFlags are for a target that runs elsewhere, or whose calls cost money or time.
type hostedFlags struct {
	domain, certFile, keyFile string
	listenHTTP, listenHTTPS   string
	wait                      time.Duration
	budget                    int
	rate                      float64
	retold                    bool

	// public is set by validate, for --domain.
	public *play.Public
}

func (f *hostedFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.domain, "domain", "", "make the fake web a real origin for the names under `NAME`, which you own; the target gets no proxy and no CA")
	flags.StringVar(&f.certFile, "tls-cert", "", "the PEM `FILE` with a certificate for *.NAME and its chain; without it, only http is played")
	flags.StringVar(&f.keyFile, "tls-key", "", "the PEM `FILE` with that certificate's key")
	flags.StringVar(&f.listenHTTP, "listen-http", ":80", "the `ADDR` at which port 80 of those names arrives")
	flags.StringVar(&f.listenHTTPS, "listen-https", ":443", "the `ADDR` at which port 443 of those names arrives")
	flags.DurationVar(&f.wait, "wait", 0, "for a target with no clock: let a case really wait this `TIME`, such as 15m")
	flags.IntVar(&f.budget, "budget", 0, "make at most `N` calls of the target, spent where they tell most")
	flags.BoolVar(&f.retold, "retold", false, "a model retells each page, so judge only the requests and the pages' secret words")
}

func (f *hostedFlags) registerRate(cmd *cobra.Command) {
	cmd.Flags().Float64Var(&f.rate, "rate", 0, fmt.Sprintf("make at most `N` calls a second (default %d, and no limit for a command or a target on loopback)", defaultRate))
}

// validate checks the flags, and reads the certificate. named says whether any target is.
func (f *hostedFlags) validate(cmd *cobra.Command, named bool) (err error) {
	switch changed, proxied := cmd.Flags().Changed, givenOf(cmd, "listen", "advertise", "ca-cert", "ca-key"); {
	case changed("budget") && f.budget < 1:
		return errors.New("--budget must be at least 1")
	case changed("rate") && (math.IsNaN(f.rate) || f.rate < leastRate):
		return fmt.Errorf("--rate must be at least %v", leastRate)
	case f.wait < 0:
		return errors.New("--wait must not be negative")
	case f.domain == "":
		return needsFlag(cmd, "domain", "tls-cert", "tls-key", "listen-http", "listen-https")
	case !named:
		return errors.New("--domain needs a target: give --config, --http, --mcp, --exec or --target")
	case proxied != nil:
		return fmt.Errorf("%s is for the proxy, and under --domain there is none; see --listen-http and --tls-cert", proxied[0])
	case (f.certFile == "") != (f.keyFile == ""):
		return errors.New("--tls-cert and --tls-key go together")
	case f.certFile == "" && changed("listen-https"):
		return errors.New("--listen-https needs --tls-cert and --tls-key")
	}
	f.public = &play.Public{HTTP: withPort(f.listenHTTP, "80"), HTTPS: withPort(f.listenHTTPS, "443")}
	if f.public.Domain, err = parseDomain(f.domain); err != nil || f.certFile == "" {
		return err
	}
	f.public.Certificate, err = f.loadCertificate()
	return err
}

// withPort completes a bare host, or a bare port.
func withPort(address, port string) string {
	address = strings.TrimSpace(address)
	if strings.Trim(address, "0123456789") == "" {
		return ":" + address
	}
	if _, _, err := net.SplitHostPort(address); err == nil {
		return address
	}
	return net.JoinHostPort(strings.Trim(address, "[]"), port)
}

var domainNames = idna.New(idna.MapForLookup(), idna.VerifyDNSLength(true))

func parseDomain(text string) (string, error) {
	name, err := domainNames.ToASCII(strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(text), "*."), "."))
	if _, notAddress := netip.ParseAddr(name); err != nil || notAddress == nil || !strings.Contains(name, ".") {
		return "", fmt.Errorf("--domain %.80q is not a name such as trial.example.com", text)
	}
	if len(name) > longestDomain {
		return "", fmt.Errorf("--domain may have %d characters at most", longestDomain)
	}
	return name, nil
}

func (f *hostedFlags) loadCertificate() (*tls.Certificate, error) {
	chain, errChain := readPEM(f.certFile)
	key, errKey := readPEM(f.keyFile)
	certificate, errPair := tls.X509KeyPair(chain, key)
	if err := cmp.Or(errChain, errKey, errPair); err != nil {
		return nil, fmt.Errorf("--tls-cert and --tls-key: %w", err)
	}
	switch leaf, now := certificate.Leaf, time.Now(); {
	case leaf.VerifyHostname("any-label."+f.public.Domain) != nil:
		return nil, fmt.Errorf("--tls-cert: the certificate is for %.100q, and not for *.%s", leaf.DNSNames, f.public.Domain)
	case now.After(leaf.NotAfter):
		return nil, fmt.Errorf("--tls-cert: the certificate expired on %s", leaf.NotAfter.Format(time.DateOnly))
	case now.Before(leaf.NotBefore):
		return nil, fmt.Errorf("--tls-cert: the certificate is not valid before %s", leaf.NotBefore.Format(time.DateTime))
	}
	return &certificate, nil
}

func readPEM(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	const longest = 1 << 20
	return io.ReadAll(io.LimitReader(textfile.NewReader(file), longest))
}

// rateFor gives the limit for the target at an address, which is empty or a command for one on this machine.
func (f *hostedFlags) rateFor(address string) float64 {
	if f.rate > 0 || !target.IsURL(address) {
		return f.rate
	}
	// The path and the port may hold placeholders.
	_, rest, _ := strings.Cut(strings.ToLower(address), "://")
	authority := rest[:strings.IndexAny(rest+"/", "/?#")]
	authority, _, _ = strings.Cut(authority[strings.LastIndexByte(authority, '@')+1:], ":{")
	host := strings.TrimSuffix((&url.URL{Host: strings.TrimSpace(authority)}).Hostname(), ".")
	if ip := net.ParseIP(host); ip.IsLoopback() || ip.IsUnspecified() || host == "localhost" || strings.HasSuffix(host, ".localhost") {
		return 0
	}
	return defaultRate
}
