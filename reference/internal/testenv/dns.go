package testenv

import (
	"context"
	"net"
	"strings"
	"testing"

	"github.com/miekg/dns"
)

// A DNS is a name server on loopback.
type DNS struct {
	// Addr is its IP:PORT.
	Addr string
}

// StartDNS serves records in zone-file syntax until the test ends. A line
// "NAME SERVFAIL", "NAME REFUSED" or "NAME SILENT" makes a name fail.
func StartDNS(tb testing.TB, lines ...string) DNS {
	tb.Helper()
	z := zone{records: map[string][]dns.RR{}, faults: map[string]string{}}
	for _, line := range lines {
		name, fault, _ := strings.Cut(line, " ")
		if name = dns.CanonicalName(name); !strings.Contains(fault, " ") {
			z.faults[name] = fault
			continue
		}
		record, err := dns.NewRR(line)
		if err != nil {
			tb.Fatal(err)
		}
		z.records[name] = append(z.records[name], record)
	}
	conn, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		tb.Fatal(err)
	}
	started := make(chan struct{})
	server := &dns.Server{PacketConn: conn, Handler: z, NotifyStartedFunc: func() { close(started) }}
	go func() { _ = server.ActivateAndServe() }() // it ends by Shutdown
	<-started
	tb.Cleanup(func() { _ = server.Shutdown() })
	return DNS{conn.LocalAddr().String()}
}

// Resolver asks d and no other server.
func (d DNS) Resolver() *net.Resolver {
	return &net.Resolver{PreferGo: true, Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, d.Addr)
	}}
}

type zone struct {
	records map[string][]dns.RR
	faults  map[string]string
}

func (z zone) ServeDNS(w dns.ResponseWriter, query *dns.Msg) {
	question := query.Question[0]
	name := dns.CanonicalName(question.Name)
	reply := new(dns.Msg).SetReply(query)
	reply.Authoritative, reply.RecursionAvailable = true, true
	for _, record := range z.records[name] {
		if record.Header().Rrtype == question.Qtype {
			reply.Answer = append(reply.Answer, record)
		}
	}
	switch fault := z.faults[name]; {
	case fault == "SILENT":
		return
	case fault != "":
		reply.Rcode = dns.StringToRcode[fault]
	case z.records[name] == nil:
		reply.Rcode = dns.RcodeNameError
	}
	_ = w.WriteMsg(reply) // a lost reply shows in the test as a timeout
}
