package wire

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strings"
	"syscall"

	"code.dny.dev/ssrf"
)

// ErrPrivateAddress is the address guard's refusal.
var ErrPrivateAddress = errors.New("not a public address")

var guardian = ssrf.New()

// A dialFunc resolves address and connects to it. It calls vet with each IP
// address just before it connects there, and does not connect if vet gives an error.
type dialFunc func(ctx context.Context, address string, vet func(netip.Addr) error) (net.Conn, error)

// CheckHost refuses localhost and literal private addresses. Other names are judged
// by the address that each connection is about to reach.
func (c *Client) CheckHost(host string) error {
	if c.config.AllowPrivate {
		return nil
	}
	name := strings.TrimSuffix(host, ".")
	if name == "localhost" || strings.HasSuffix(name, ".localhost") {
		return fmt.Errorf("%s is %w", host, ErrPrivateAddress)
	}
	if addr, err := netip.ParseAddr(name); err == nil {
		return vetPublic(addr)
	}
	return nil
}

func vetPublic(addr netip.Addr) error {
	reached := addr.Unmap()
	if ssrf.IPv6NAT64Prefix.Contains(addr) { // how an IPv6-only network reaches IPv4 sites
		reached = netip.AddrFrom4([4]byte(addr.AsSlice()[12:]))
	}
	if guardian.SafeAddr(reached) != nil {
		return fmt.Errorf("%s is %w", addr, ErrPrivateAddress)
	}
	return nil
}

func vetNothing(netip.Addr) error { return nil }

// dial opens a connection that lasts no longer than the client.
func (c *Client) dial(ctx context.Context, _, address string) (net.Conn, error) {
	vet := vetPublic
	// With a proxy, every connection goes to it, and the operator chose where it is.
	if c.config.AllowPrivate || c.config.Proxy != nil {
		vet = vetNothing
	}
	// net/http lets a dial outlive its request.
	ctx, cancel := context.WithTimeout(ctx, c.config.Timeout)
	defer cancel()
	defer context.AfterFunc(c.life, cancel)()

	conn, err := c.socket(ctx, address, vet)
	if errors.Is(err, ErrPrivateAddress) {
		// The error leaves out the address, or callers could map the operator's network by name.
		host, _, _ := net.SplitHostPort(address)
		return nil, fmt.Errorf("what %s resolves to is %w", host, ErrPrivateAddress)
	}
	if err != nil {
		return nil, err
	}
	return &ownedConn{Conn: conn, disown: context.AfterFunc(c.life, func() { conn.Close() })}, nil
}

type ownedConn struct {
	net.Conn
	disown func() bool
}

func (c *ownedConn) Close() error {
	c.disown()
	return c.Conn.Close()
}

func dialSocket(ctx context.Context, address string, vet func(netip.Addr) error) (net.Conn, error) {
	dialer := net.Dialer{Control: func(_, resolved string, _ syscall.RawConn) error {
		target, err := netip.ParseAddrPort(resolved)
		if err != nil {
			return err
		}
		return vet(target.Addr())
	}}
	return dialer.DialContext(ctx, "tcp", address)
}
