package mockclock

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"iter"
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/nodionbot/conformance/spec/internal/drive/seccomp"
)

// systemSocket matches the sockets of system services, to which the C library and browsers connect
// by themselves.
var systemSocket = regexp.MustCompile(`nscd|systemd|dbus|/bus$|sss|/dev/log|X11|wayland|pulse`)

// notePeer inspects a connect. It records the port, to show that the fake web was reached, and detects a peer
// that is not under the clock.
func (t *Tracer) notePeer(th *thread, fd, pointer, size uint64) error {
	raw := make([]byte, unix.SizeofSockaddrUnix+1)
	if pointer == 0 {
		return nil
	}
	if _, err := unix.PtracePeekData(th.tid, uintptr(pointer), raw[:min(int(uint32(size)), unix.SizeofSockaddrUnix)]); err != nil {
		return err
	}
	var address netip.Addr
	switch binary.NativeEndian.Uint16(raw) {
	case unix.AF_INET:
		address = netip.AddrFrom4([4]byte(raw[4:]))
	case unix.AF_INET6:
		address = netip.AddrFrom16([16]byte(raw[8:])).Unmap()
	case unix.AF_UNIX:
		if path := unix.ByteSliceToString(raw[2:]); filepath.IsAbs(path) && !systemSocket.MatchString(path) && !t.peers[path] {
			t.classify(path, unixListeners(path))
		}
		return nil
	default:
		return nil
	}
	port := binary.BigEndian.Uint16(raw[2:])
	t.dial.connected[port] = true
	switch peer := netip.AddrPortFrom(address, port).String(); {
	case t.peers[peer] || t.options.PrivateNetwork || !isTCP(th.tid, fd):
	case address.IsLoopback():
		t.classify(peer, tcpListeners(port))
	default:
		t.peers[peer] = true
		t.options.Outsider(peer)
	}
	return nil
}

func isTCP(tid int, fd uint64) bool {
	name := make([]byte, 32)
	_, err := unix.Getxattr(fmt.Sprintf("/proc/%d/fd/%d", tid, int32(fd)), "system.sockprotoname", name)
	return err == nil && strings.HasPrefix(string(name), "TCP")
}

// classify reports peer as an outsider if no traced process owns one of its listening sockets, which
// are given by inode.
func (t *Tracer) classify(peer string, listeners []string) {
	if listeners == nil {
		return // it may yet be started
	}
	t.peers[peer] = true
	for tid := range t.threads {
		if pid, err := seccomp.ProcessOf(tid); err != nil || pid != tid {
			continue
		}
		files, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", tid)) // the pattern is valid
		for _, file := range files {
			if link, _ := os.Readlink(file); strings.HasPrefix(link, "socket:") && slices.Contains(listeners, strings.Trim(link, "socket:[]")) {
				return
			}
		}
	}
	t.options.Outsider(peer)
}

// Fields of the tables in /proc/net.
const (
	tcpAddress, tcpState, tcpInode = 1, 3, 9
	unixFlags, unixInode, unixPath = 3, 6, 7
)

func tcpListeners(port uint16) (inodes []string) {
	for _, table := range []string{"tcp", "tcp6"} {
		for row := range rows(table) {
			if len(row) <= tcpInode || row[tcpState] != "0A" {
				break // the listeners come first
			}
			if strings.HasSuffix(row[tcpAddress], fmt.Sprintf(":%04X", port)) {
				inodes = append(inodes, row[tcpInode])
			}
		}
	}
	return inodes
}

func unixListeners(path string) (inodes []string) {
	for row := range rows("unix") {
		if len(row) > unixPath && row[unixPath] == path && row[unixFlags] == "00010000" {
			inodes = append(inodes, row[unixInode])
		}
	}
	return inodes
}

// rows reads a table of this thread's network, without its heading.
func rows(table string) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		file, err := os.Open("/proc/thread-self/net/" + table)
		if err != nil {
			return // as for tcp6 on a machine without IPv6
		}
		defer file.Close()
		lines := bufio.NewScanner(file)
		for lines.Scan(); lines.Scan(); {
			if !yield(strings.Fields(lines.Text())) {
				return
			}
		}
	}
}
