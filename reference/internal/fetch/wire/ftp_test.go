package wire

import (
	"cmp"
	"context"
	"crypto/x509"
	"fmt"
	"net"
	"net/netip"
	"net/textproto"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/reference/internal/fetch/weburl"
	"github.com/nodionbot/conformance/reference/internal/testing/webtest"
)

func retrieveFrom(client *Client, rawURL string, prefix int) (Response, error) {
	GinkgoHelper()
	u, err := weburl.ParseWithFTP(rawURL)
	Expect(err).NotTo(HaveOccurred())
	return client.Get(context.Background(), Request{URL: u, Prefix: prefix})
}

var _ = Describe("a client, over FTP", func() {
	var web webtest.Web
	var config Config
	BeforeEach(func() {
		web = webtest.Start(fakeweb.Options{})
		config = Config{RootCAs: web.RootCAs, Proxy: web.Proxy}
	})
	served := func(url string, response fakeweb.Response, prefix int) (Response, error) {
		web.Script(url, response)
		return retrieveFrom(newClient(config), url, prefix)
	}

	DescribeTable("gets",
		func(url, proto string) {
			Expect(served(url, fakeweb.Text("words"), 0)).To(And(HaveField("Status", 200), HaveField("Body", []byte("words"))))
			Expect(web.Requests()).To(HaveExactElements(HaveField("Method", "CONNECT"), HaveField("Proto", proto)))
		},
		EntryDescription("%[1]s"),
		Entry(nil, "ftp://a.test/pub/a%20b", "FTP"), Entry(nil, "ftp://a.test/", "FTP"), Entry(nil, "ftp://a.test/-l/", "FTP"),
		Entry(nil, "ftps://a.test/f", "FTPS"), Entry(nil, "ftps://a.test:990/f", "FTPS"),
	)

	DescribeTable("tells of",
		func(response fakeweb.Response, prefix int, want OmegaMatcher) {
			Expect(served("ftps://a.test/f", response, prefix)).To(want)
		},
		Entry("an empty file", fakeweb.Response{}, 0, And(HaveField("Status", 200), HaveField("BodyErr", BeNil()))),
		Entry("a missing file", fakeweb.Response{Status: 404}, 0, HaveField("Status", 404)),
		Entry("a passing error", fakeweb.Response{Status: 503}, 0, HaveField("Status", 503)),
		Entry("a transfer that broke off", fakeweb.Response{Body: []byte("half"), Fault: fakeweb.Cut}, 0, HaveField("BodyErr", errCutShort)),
		Entry("a file past the limit", fakeweb.Response{Body: make([]byte, MaxBodyBytes+1)}, 0, HaveField("BodyErr", ErrTooLarge)),
		Entry("the start of an endless file", fakeweb.Response{Body: []byte("start"), Fault: fakeweb.StallBody}, 3, HaveField("Body", []byte("sta"))),
	)

	It("refuses an endless listing", func() {
		Expect(served("ftp://a.test/", fakeweb.Text(strings.Repeat("name\n", maxListingBytes)), 0)).Error().To(MatchError(ContainSubstring("longer than 1 MiB")))
	})

	It("times out", func() {
		config.Timeout = 100 * time.Millisecond
		Expect(served("ftp://a.test/f", fakeweb.Response{Fault: fakeweb.Stall}, 0)).Error().To(MatchError(ErrTimeout))
	})

	It("never goes on without TLS, or with a certificate that it cannot trust", func() {
		Expect(retrieveFrom(newClient(config), "ftps://a.test/f", 0)).Error().To(MatchError(ContainSubstring("its TLS, with reply 534")))
		config.RootCAs = x509.NewCertPool()
		Expect(served("ftps://a.test/f", fakeweb.Text("words"), 0)).Error().To(MatchError(ContainSubstring("certificate")))
		Expect(web.Requests()).To(HaveEach(HaveField("Method", "CONNECT")))
	})
})

// peerAt is an in-memory connection that claims to have reached an address.
type peerAt struct {
	net.Conn
	address netip.AddrPort
}

func (p peerAt) RemoteAddr() net.Addr { return net.TCPAddrFromAddrPort(p.address) }

var _ = Describe("the address guard, over FTP", func() {
	const public, private = "93.184.216.34", "10.1.2.3"
	var dialled []string
	// dialer opens no socket. Its nth connection is about to reach the nth address.
	dialer := func(replies map[string]string, addresses ...string) dialFunc {
		dialled = nil
		return func(_ context.Context, address string, vet func(netip.Addr) error) (net.Conn, error) {
			reached := netip.MustParseAddr(addresses[len(dialled)])
			dialled = append(dialled, address)
			if err := vet(reached); err != nil {
				return nil, err
			}
			ours, theirs := net.Pipe()
			go func() {
				server := textproto.NewConn(theirs)
				for command, err := "greeting", error(nil); err == nil; command, err = server.ReadLine() {
					verb, _, _ := strings.Cut(command, " ")
					fmt.Fprintf(theirs, "%s\r\n", cmp.Or(replies[verb], "502 No."))
				}
			}()
			return peerAt{ours, netip.AddrPortFrom(reached, 21)}, nil
		}
	}
	pointsInward := map[string]string{"greeting": "220 Hello.", "USER": "230 In.", "TYPE": "200 OK.", "PASV": "227 (10,1,2,3,0,80)"}

	It("judges the control connection", func() {
		Expect(retrieveFrom(dialling(dialer(pointsInward, private), Config{}), "ftp://a.test/f", 0)).Error().To(MatchError(ErrPrivateAddress))
	})

	It("judges the data connection, and never takes its address from the server", func() {
		Expect(retrieveFrom(dialling(dialer(pointsInward, public, private), Config{}), "ftp://a.test/f", 0)).Error().To(MatchError(ErrPrivateAddress))
		Expect(dialled).To(Equal([]string{"a.test:21", public + ":80"}))
	})

	DescribeTable("gives a refused login its status",
		func(toUser, toPassword string, status int) {
			closed := map[string]string{"greeting": "220 Hello.", "USER": toUser, "PASS": toPassword}
			Expect(retrieveFrom(dialling(dialer(closed, public), Config{}), "ftp://a.test/f", 0)).To(HaveField("Status", status))
		},
		Entry("after the password", "331 Password?", "530 No guests.", 403),
		Entry("after the name", "530 No guests.", "", 403),
		Entry("in several lines", "530-Sorry.\r\n230 is not for you.\r\n530 No guests.", "", 403),
		Entry("for the moment", "421 Too many users.", "", 503),
	)

	It("names any other reply to USER by its code, and quotes nothing of it", func() {
		odd := map[string]string{"greeting": "220 Hello.", "USER": "332 secret"}
		Expect(retrieveFrom(dialling(dialer(odd, public), Config{}), "ftp://a.test/f", 0)).Error().To(MatchError("the FTP server gave reply 332"))
	})
})
