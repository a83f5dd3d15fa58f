package cli

import (
	"cmp"
	"fmt"
	"net"

	"github.com/spf13/cobra"
)

func registerListen(cmd *cobra.Command, address *string) {
	cmd.Flags().StringVar(address, "listen", "127.0.0.1:8080", "listen on `HOST:PORT`; no host means loopback, and port 0 any free port")
}

// listenAddress reads a --listen flag. Other hosts reach the address only if it says so, as 0.0.0.0 does.
func listenAddress(address string) (*net.TCPAddr, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, fmt.Errorf("--listen takes HOST:PORT, such as 127.0.0.1:8080, not %q", address)
	}
	addr, err := net.ResolveTCPAddr("tcp", net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port))
	if err != nil {
		return nil, fmt.Errorf("--listen: %w", err)
	}
	return addr, nil
}
