package cli

import (
	"context"
	"errors"
	"net"
	"net/netip"

	"github.com/spf13/cobra"
)

// resolverFlag is the DNS server that a command asks, if not the system's.
type resolverFlag struct{ server netip.AddrPort }

func (f *resolverFlag) register(cmd *cobra.Command) {
	cmd.Flags().Var(f, "resolver", "ask the DNS server at `IP[:PORT]`, not the system's")
}

func (f *resolverFlag) Type() string { return "address" }

func (f *resolverFlag) String() string {
	if !f.server.IsValid() {
		return ""
	}
	return f.server.String()
}

func (f *resolverFlag) Set(value string) (err error) {
	const dnsPort = 53
	if address, err := netip.ParseAddr(value); err == nil {
		f.server = netip.AddrPortFrom(address, dnsPort)
		return nil
	}
	if f.server, err = netip.ParseAddrPort(value); err != nil {
		return errors.New("give an IP address, with a port unless it is 53")
	}
	return nil
}

func (f *resolverFlag) resolver() *net.Resolver {
	if !f.server.IsValid() {
		// The system's own library may report a failed server as "no such name".
		return &net.Resolver{PreferGo: true}
	}
	return &net.Resolver{
		PreferGo: true,
		Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, f.server.String())
		},
	}
}
