package privatenet

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/textproto"
	"runtime"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"
)

func (s *switchboard) serveConnections() error {
	for {
		conn, err := s.listener.AcceptTCP()
		if err != nil {
			return err
		}
		key := link{conn.RemoteAddr().(*net.TCPAddr).AddrPort().Port(), conn.LocalAddr().(*net.TCPAddr).AddrPort().Addr().Unmap()}
		s.mu.Lock()
		meant := s.meant[key]
		delete(s.meant, key)
		s.mu.Unlock()
		go s.forward(conn, meant)
	}
}

func (s *switchboard) forward(program *net.TCPConn, meant string) {
	conn, err := net.Dial("tcp", s.proxy())
	if err != nil {
		reset(program)
		return
	}
	proxy := conn.(*net.TCPConn)
	replies := bufio.NewReader(proxy)
	if meant != theProxy && !openTunnel(proxy, replies, meant) {
		reset(program)
		reset(proxy)
		return
	}
	join(program, proxy, replies)
}

func openTunnel(proxy io.Writer, replies *bufio.Reader, authority string) bool {
	if _, err := fmt.Fprintf(proxy, "CONNECT %s HTTP/1.1\r\nHost: %[1]s\r\n\r\n", authority); err != nil {
		return false
	}
	head := textproto.NewReader(replies)
	status, _ := head.ReadLine() // an error comes again below
	_, err := head.ReadMIMEHeader()
	return err == nil && strings.HasPrefix(status, "HTTP/1.1 200")
}

// join copies both ways, and passes on how each side ends: a case may drop a connection on purpose.
func join(client, server *net.TCPConn, fromServer io.Reader) {
	pass := func(to *net.TCPConn, from io.Reader) {
		if _, err := io.Copy(to, from); err != nil {
			reset(to)
		}
		_ = to.CloseWrite()
	}
	var sending sync.WaitGroup
	sending.Go(func() { pass(server, client) })
	pass(client, fromServer)
	sending.Wait()
	_, _ = client.Close(), server.Close()
}

func reset(conn *net.TCPConn) {
	_ = conn.SetLinger(0)
	_ = conn.Close()
}

// Publish waits until a program listens at an address in the calling thread's
// network, and then relays to it from the same address outside, until ctx ends.
// It does not block, and calls fail if it cannot go on.
func Publish(ctx context.Context, address string, fail func(error)) error {
	inside, err := unix.Open("/proc/thread-self/ns/net", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	go func() {
		defer unix.Close(inside)
		if err := publish(ctx, address, inside); ctx.Err() == nil {
			fail(fmt.Errorf("passing on the port of %s: %w", address, err))
		}
	}()
	return nil
}

func publish(ctx context.Context, address string, namespace int) error {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return err
	}
	ready, clients := make(chan struct{}), make(chan *net.TCPConn)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return acceptOutside(ctx, resolved, ready, clients) })
	group.Go(func() error { return dialInside(ctx, resolved.Port, namespace, ready, clients) })
	return group.Wait()
}

func acceptOutside(ctx context.Context, address *net.TCPAddr, ready <-chan struct{}, clients chan<- *net.TCPConn) error {
	defer close(clients)
	select {
	case <-ready:
	case <-ctx.Done():
		return nil
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	for {
		client, err := listener.AcceptTCP()
		if err != nil {
			return err
		}
		clients <- client
	}
}

func dialInside(ctx context.Context, port, namespace int, ready chan<- struct{}, clients <-chan *net.TCPConn) error {
	runtime.LockOSThread() // for good, since this thread moves inside
	if err := unix.Setns(namespace, unix.CLONE_NEWNET); err != nil {
		return err
	}
	probe := dialLoopback(port)
	for ; probe == nil; probe = dialLoopback(port) {
		if time.Sleep(20 * time.Millisecond); ctx.Err() != nil {
			return ctx.Err()
		}
	}
	_ = probe.Close()
	close(ready)
	for client := range clients {
		if service := dialLoopback(port); service != nil {
			go join(client, service, service)
		} else {
			reset(client)
		}
	}
	return nil
}

// dialLoopback gives nil if nothing listens. "localhost" means IPv6 to some servers.
func dialLoopback(port int) *net.TCPConn {
	for _, ip := range []net.IP{net.IPv4(127, 0, 0, 1), net.IPv6loopback} {
		if conn, err := net.DialTCP("tcp", nil, &net.TCPAddr{IP: ip, Port: port}); err == nil {
			return conn
		}
	}
	return nil
}
