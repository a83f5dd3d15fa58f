package wire

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("the address guard", func() {
	const public = "93.184.216.34"
	var (
		requests atomic.Int32
		origin   string
	)
	BeforeEach(func() {
		requests.Store(0)
		origin = serve(func(w http.ResponseWriter, _ *http.Request) {
			requests.Add(1)
			w.Header().Set("Connection", "close")
		}).Listener.Addr().String()
	})

	// resolvingTo plays a resolver that gives each address in turn. Whatever it gives, it connects to origin.
	resolvingTo := func(addresses ...string) dialFunc {
		var lookups atomic.Int32
		return func(_ context.Context, _ string, vet func(netip.Addr) error) (net.Conn, error) {
			if err := vet(netip.MustParseAddr(addresses[lookups.Add(1)-1])); err != nil {
				return nil, err
			}
			return net.Dial("tcp", origin)
		}
	}

	DescribeTable("refuses a host that is private on its face, with a proxy or without",
		func(host string) {
			for _, proxy := range []*url.URL{nil, {Scheme: "http", Host: origin}} {
				_, err := get(dialling(resolvingTo(public), Config{Proxy: proxy}), "http://"+host+"/")
				Expect(err).To(MatchError(ErrPrivateAddress))
				Expect(MayHaveArrived(err)).To(BeFalse())
			}
			Expect(requests.Load()).To(BeZero())
		},
		EntryDescription("%s"),
		Entry(nil, "localhost"), Entry(nil, "LocalHost.:8080"), Entry(nil, "app.localhost"),
		Entry(nil, "127.0.0.1"), Entry(nil, "127.1"), Entry(nil, "0x7f000001"), Entry(nil, "0"),
		Entry(nil, "10.0.0.1"), Entry(nil, "172.16.0.1"), Entry(nil, "192.168.0.1"), Entry(nil, "100.64.0.1"),
		Entry(nil, "169.254.0.1"), Entry(nil, "224.0.0.1"),
		Entry(nil, "[::1]"), Entry(nil, "[::]"), Entry(nil, "[fe80::1]"), Entry(nil, "[fd00::1]"),
		Entry(nil, "[::ffff:10.0.0.1]"), Entry(nil, "[64:ff9b::10.0.0.1]"), Entry(nil, "[2002:a00:1::]"),
	)

	DescribeTable("lets a name through that resolves to a public address",
		func(address string) {
			Expect(get(dialling(resolvingTo(address), Config{}), "http://site.test:8080/")).To(HaveField("Status", 200))
		},
		EntryDescription("%s"),
		Entry(nil, public), Entry(nil, "2606:2800:220:1::1"), Entry(nil, "64:ff9b::"+public),
	)

	It("refuses a name that resolves to a private address the second time, and does not tell the address", func() {
		client := dialling(resolvingTo(public, "10.1.2.3"), Config{})
		Expect(get(client, "http://site.test/robots.txt")).To(HaveField("Status", 200))
		_, err := get(client, "http://site.test/page")
		Expect(err).To(MatchError(ErrPrivateAddress))
		Expect(err.Error()).To(And(ContainSubstring("site.test"), Not(ContainSubstring("10.1.2.3"))))
		Expect(requests.Load()).To(BeEquivalentTo(1))
	})

	It("vets the socket's address before the real dialer connects", func() {
		refusal := errors.New("vetted")
		var vetted netip.Addr
		_, err := dialSocket(context.Background(), origin, func(addr netip.Addr) error {
			vetted = addr
			return refusal
		})
		Expect(err).To(MatchError(refusal))
		Expect(vetted).To(Equal(netip.MustParseAddrPort(origin).Addr()))
	})

	It("is off where the operator allows private addresses", func() {
		Expect(get(newClient(Config{AllowPrivate: true}), "http://"+origin+"/")).To(HaveField("Status", 200))
	})

	It("lets the operator's proxy be on loopback", func() {
		client := newClient(Config{Proxy: &url.URL{Scheme: "http", Host: origin}})
		Expect(get(client, "http://site.test/")).To(HaveField("Status", 200))
	})

	It("is not bypassed by a proxy in the environment", func() {
		GinkgoT().Setenv("HTTP_PROXY", "http://"+origin)
		var dialled string
		client := dialling(func(_ context.Context, address string, _ func(netip.Addr) error) (net.Conn, error) {
			dialled = address
			return nil, errors.New("no route")
		}, Config{})
		Expect(get(client, "http://site.test/")).Error().To(MatchError("no route"))
		Expect(dialled).To(Equal("site.test:80"))
	})
})
