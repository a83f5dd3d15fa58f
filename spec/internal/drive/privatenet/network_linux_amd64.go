package privatenet

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"os"

	"golang.org/x/sys/unix"
)

// The resolver's addresses come from a public block, so that a fetcher's guard against private addresses lets
// them through. Inside the namespace, the whole block is local.
var (
	publicBlock = netip.MustParsePrefix("11.0.0.0/8")
	ownAddress  = publicBlock.Addr().Next()
)

// Enter moves the calling thread, which must be locked, into a new network, so
// that what it starts is born there. The process's other threads stay outside,
// and serve that network from then on. They call fail if they cannot go on.
// The process needs a mount namespace of its own, and the rights to administer a network.
func Enter(config Config, fail func(error)) error {
	if err := showFiles(config); err != nil {
		return err
	}
	if err := unix.Unshare(unix.CLONE_NEWNET); err != nil {
		return fmt.Errorf("making a network namespace: %w", err)
	}
	if err := raiseLoopback(); err != nil {
		return fmt.Errorf("setting up the private network: %w", err)
	}
	// Turn off TCP Fast Open, which connects without a connect call. The setting is the new network's own. If a
	// container keeps it read-only, only the few programs that use it are affected.
	_ = os.WriteFile("/proc/sys/net/ipv4/tcp_fastopen", []byte("0"), 0)
	queries, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 53})
	if err != nil {
		return err
	}
	listener, err := net.ListenTCP("tcp4", nil)
	if err != nil {
		return err
	}
	connects, err := trapConnect()
	if err != nil {
		return fmt.Errorf("installing a seccomp filter: %w", err)
	}
	s := &switchboard{proxyFile: config.ProxyFile, names: newNames(), listener: listener, meant: map[link]string{}}
	go func() { fail(s.names.serve(queries)) }()
	go func() { fail(s.serveConnects(connects)) }()
	go func() { fail(s.serveConnections()) }()
	return nil
}

// raiseLoopback brings up the only interface, with the public block as a second address.
func raiseLoopback() error {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	flags, _ := unix.NewIfreq("lo") // only a long name is an error
	flags.SetUint16(unix.IFF_UP)
	alias, _ := unix.NewIfreq("lo:web")
	// The address's class gives it the block's mask.
	return cmp.Or(unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, flags), alias.SetInet4Addr(ownAddress.AsSlice()), unix.IoctlIfreq(fd, unix.SIOCSIFADDR, alias))
}
