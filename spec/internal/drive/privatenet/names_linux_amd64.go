package privatenet

import (
	"cmp"
	"net"
	"net/netip"
	"strings"
	"sync"

	"golang.org/x/net/dns/dnsmessage"
)

// names give each host an address of its own, so that an address tells which host was meant.
type names struct {
	mu        sync.Mutex
	last      netip.Addr
	addresses map[string]netip.Addr
	hosts     map[netip.Addr]string
}

func newNames() *names {
	return &names{last: ownAddress, addresses: map[string]netip.Addr{}, hosts: map[netip.Addr]string{}}
}

func (n *names) addressOf(host string) netip.Addr {
	n.mu.Lock()
	defer n.mu.Unlock()
	if _, known := n.addresses[host]; !known {
		n.last = n.last.Next()
		n.addresses[host], n.hosts[n.last] = n.last, host
	}
	return n.addresses[host]
}

// hostAt gives the name of an address or, if it has none, the address.
func (n *names) hostAt(address netip.Addr) string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return cmp.Or(n.hosts[address], address.String())
}

// serve answers DNS queries. Every name has one IPv4 address, and no other record.
func (n *names) serve(conn *net.UDPConn) error {
	packet := make([]byte, 4096)
	for {
		size, from, err := conn.ReadFromUDPAddrPort(packet)
		if err != nil {
			return err
		}
		var query dnsmessage.Message
		if query.Unpack(packet[:size]) != nil {
			continue
		}
		if reply, err := n.reply(query).Pack(); err == nil {
			_, _ = conn.WriteToUDPAddrPort(reply, from) // the asker may be gone
		}
	}
}

func (n *names) reply(query dnsmessage.Message) *dnsmessage.Message {
	reply := &dnsmessage.Message{
		Header:    dnsmessage.Header{ID: query.ID, Response: true, Authoritative: true, RecursionDesired: query.RecursionDesired, RecursionAvailable: true},
		Questions: query.Questions,
	}
	for _, q := range query.Questions {
		if q.Type == dnsmessage.TypeA {
			address := n.addressOf(strings.ToLower(strings.TrimSuffix(q.Name.String(), ".")))
			reply.Answers = append(reply.Answers, dnsmessage.Resource{
				Header: dnsmessage.ResourceHeader{Name: q.Name, Class: q.Class, TTL: 3600},
				Body:   &dnsmessage.AResource{A: address.As4()},
			})
		}
	}
	return reply
}
