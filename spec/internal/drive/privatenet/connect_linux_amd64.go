package privatenet

import (
	"encoding/binary"
	"errors"
	"net"
	"net/netip"
	"os"
	"strconv"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/nodionbot/conformance/spec/internal/drive/seccomp"
)

// A switchboard redirects all of a program's connections to one listener, and relays them from there
// to the proxy.
type switchboard struct {
	proxyFile string
	names     *names
	listener  *net.TCPListener

	mu sync.Mutex
	// meant holds the HOST:PORT that was asked for, until its connection is accepted.
	meant map[link]string
}

// A link tells the listener's connections apart.
type link struct {
	fromPort uint16
	to       netip.Addr
}

// theProxy is the destination that is recorded when a program connects to the proxy itself.
const theProxy = "proxy"

// notice and response are the kernel's seccomp_notif and seccomp_notif_resp.
type (
	notice struct {
		id        uint64
		tid       uint32
		_         [20]byte // its flags, and the call's number, architecture and address
		arguments [6]uint64
	}
	response struct {
		id    uint64
		_     int64 // the result of a call that succeeds, which is 0
		errno int32
		flags uint32
	}
)

// trapConnect makes every connect of this thread's future children wait for a
// response on the file descriptor that it returns.
func trapConnect() (uintptr, error) {
	filter := seccomp.Filter(unix.SECCOMP_RET_USER_NOTIF, seccomp.Rule{Call: unix.SYS_CONNECT})
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return 0, errno
	}
	return fd, nil
}

func (s *switchboard) serveConnects(fd uintptr) error {
	for {
		var n notice
		switch _, _, errno := unix.Syscall(unix.SYS_IOCTL, fd, unix.SECCOMP_IOCTL_NOTIF_RECV, uintptr(unsafe.Pointer(&n))); {
		case errno == unix.EINTR, errno == unix.ENOENT: // a signal came to this thread, or to the caller
			continue
		case errno != 0:
			return errno
		}
		r := response{id: n.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
		if done, err := s.connect(n); done {
			var errno unix.Errno
			errors.As(err, &errno)
			r = response{id: n.id, errno: -int32(errno)}
		}
		_, _, _ = unix.Syscall(unix.SYS_IOCTL, fd, unix.SECCOMP_IOCTL_NOTIF_SEND, uintptr(unsafe.Pointer(&r))) // if a signal came, it calls again
	}
}

// connect performs the program's connect call, but to the listener's port. It returns false, and leaves the call
// to the kernel, if that is not TCP or stays on the private network's loopback.
func (s *switchboard) connect(n notice) (done bool, err error) {
	asked := readAddress(int(n.tid), n.arguments[1], n.arguments[2])
	meant, to := s.route(asked.Addr().Unmap(), asked.Port())
	if meant == "" {
		return false, nil
	}
	pid, err := seccomp.ProcessOf(int(n.tid))
	if err != nil {
		return false, err
	}
	socket, err := seccomp.Borrow(pid, int(int32(n.arguments[0])))
	if err != nil {
		return false, err
	}
	defer unix.Close(socket)
	if kind, err := unix.GetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_TYPE); kind != unix.SOCK_STREAM {
		return false, err
	}

	port := s.listener.Addr().(*net.TCPAddr).Port
	var address unix.Sockaddr = &unix.SockaddrInet6{Addr: to.As16(), Port: port}
	if asked.Addr().Is4() {
		address = &unix.SockaddrInet4{Addr: to.As4(), Port: port}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err = unix.Connect(socket, address); errors.Is(err, unix.EISCONN) {
		return true, nil // a signal made the program repeat a call that was done
	}
	switch from, _ := unix.Getsockname(socket); from := from.(type) {
	case *unix.SockaddrInet4:
		s.meant[link{uint16(from.Port), to}] = meant
	case *unix.SockaddrInet6:
		s.meant[link{uint16(from.Port), to}] = meant
	}
	return true, err
}

// route returns the HOST:PORT that the program means by an address, and the address to connect its socket to
// instead. meant is empty for a connection that is left alone.
func (s *switchboard) route(address netip.Addr, port uint16) (meant string, to netip.Addr) {
	if !address.IsValid() {
		return "", to
	}
	local := address.IsLoopback() || address.IsUnspecified()
	host, portText := s.names.hostAt(address), strconv.Itoa(int(port))
	proxyHost, proxyPort, _ := net.SplitHostPort(s.proxy())
	switch {
	case portText == proxyPort && (local || host == proxyHost):
		return theProxy, ownAddress
	case local:
		return "", to
	case publicBlock.Contains(address):
		return net.JoinHostPort(host, portText), address
	}
	return net.JoinHostPort(host, portText), ownAddress
}

func (s *switchboard) proxy() string {
	address, _ := os.ReadFile(s.proxyFile) // with no address, dialling fails
	return string(address)
}

// readAddress reads a sockaddr from another process. It is invalid unless it is one of IP.
func readAddress(tid int, pointer, size uint64) netip.AddrPort {
	raw := make([]byte, unix.SizeofSockaddrInet6)
	length := min(uint64(uint32(size)), uint64(len(raw)))
	if _, err := unix.ProcessVMReadv(tid, []unix.Iovec{{Base: &raw[0], Len: length}}, []unix.RemoteIovec{{Base: uintptr(pointer), Len: int(length)}}, 0); err != nil {
		return netip.AddrPort{}
	}
	port := binary.BigEndian.Uint16(raw[2:])
	switch binary.NativeEndian.Uint16(raw) {
	case unix.AF_INET:
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte(raw[4:])), port)
	case unix.AF_INET6:
		return netip.AddrPortFrom(netip.AddrFrom16([16]byte(raw[8:])), port)
	}
	return netip.AddrPort{}
}
