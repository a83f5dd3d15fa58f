package ownnet

import (
	"cmp"
	"context"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/miekg/dns"
	"golang.org/x/sys/unix"
)

// Every name under Domain has the address Address, and every name under Misdirected has OtherAddress. No other name exists.
const (
	Domain       = "trial.example"
	Address      = "127.0.0.2"
	Misdirected  = "misdirected.example"
	OtherAddress = "127.0.0.3"
)

// parentVariable is the environment variable that names the parent process's network namespace.
const parentVariable = "OWNNET_PARENT"

func namespace() string {
	name, _ := os.Readlink("/proc/self/ns/net")
	return name
}

// Inside reports whether this process was started by [Command].
func Inside() bool {
	parent := os.Getenv(parentVariable)
	return parent != "" && parent != namespace()
}

// Command runs this test binary again, in new user, network and mount namespaces.
func Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "/proc/self/exe", args...)
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(strings.ToLower(entry), "=")
		return strings.HasSuffix(name, "_proxy")
	}), parentVariable+"="+namespace())
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
		Pdeathsig:   syscall.SIGKILL,
	}
	return cmd
}

// Check gives an error if the machine allows no such namespaces.
func Check(ctx context.Context) error {
	cmd := Command(ctx)
	cmd.Path, cmd.Args = "/bin/sh", []string{"sh", "-c", ":"}
	return cmd.Run()
}

// Start brings the network up and serves its DNS until the process ends. It keeps a file in dir.
func Start(ctx context.Context, dir string) error {
	if !Inside() {
		return errors.New("ownnet: this is the machine's own network")
	}
	resolver := filepath.Join(dir, "resolv.conf")
	if err := cmp.Or(raiseLoopback(), os.WriteFile(resolver, []byte("nameserver 127.0.0.1\n"), 0o600), unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, "")); err != nil {
		return err
	}
	if err := unix.Mount(resolver, "/etc/resolv.conf", "", unix.MS_BIND, ""); err != nil {
		return err
	}
	conn, err := new(net.ListenConfig).ListenPacket(ctx, "udp", "127.0.0.1:53")
	if err == nil {
		go func() { _ = (&dns.Server{PacketConn: conn, Handler: dns.HandlerFunc(answer)}).ActivateAndServe() }()
	}
	return err
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}

// answer resolves every name under Domain and Misdirected, at any depth, as a DNS wildcard does.
func answer(w dns.ResponseWriter, query *dns.Msg) {
	reply, question := new(dns.Msg).SetRcode(query, dns.RcodeNameError), query.Question[0]
	reply.Authoritative, reply.RecursionAvailable = true, true
	for domain, address := range map[string]string{Domain: Address, Misdirected: OtherAddress} {
		if !dns.IsSubDomain(domain+".", question.Name) {
			continue
		}
		if reply.Rcode = dns.RcodeSuccess; question.Qtype == dns.TypeA {
			reply.Answer = []dns.RR{&dns.A{Hdr: dns.RR_Header{Name: question.Name, Rrtype: dns.TypeA, Class: dns.ClassINET, Ttl: 60}, A: net.ParseIP(address)}}
		}
	}
	_ = w.WriteMsg(reply) // a resolver asks again
}
