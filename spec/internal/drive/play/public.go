package play

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"strings"
	"sync"

	"github.com/nodionbot/conformance/fakeweb"
)

// Public says where the fake web is a real origin, for a target that takes no proxy and no CA.
type Public struct {
	// Domain is in lower-case ASCII. Every name under it must lead to this machine.
	Domain string
	// Certificate covers the names right under Domain. Without it, only http is served.
	Certificate *tls.Certificate
	// HTTP and HTTPS are the addresses at which ports 80 and 443 of those names arrive.
	HTTP, HTTPS string
}

// A directory knows the lane on which each zone is being played.
type directory struct{ lanes sync.Map }

// enter routes the zones whose tags occur in text to a lane, until that lane is vacated.
func (d *directory) enter(l *lane, text string) {
	for _, tag := range anyTag.FindAllString(text, -1) {
		d.lanes.Store(strings.TrimSuffix(tag, "."), l)
	}
}

func (d *directory) forget(l *lane) {
	for tag := range d.lanes.Range {
		d.lanes.CompareAndDelete(tag, l)
	}
}

// find gives the lane of a host name, or nil.
func (d *directory) find(host string) *lane {
	for _, tag := range anyTag.FindAllString(host, -1) {
		if l, found := d.lanes.Load(strings.TrimSuffix(tag, ".")); found {
			return l.(*lane)
		}
	}
	return nil
}

func (d *directory) web(host string) *fakeweb.Web {
	if l := d.find(host); l != nil {
		return l.web
	}
	return nil
}

// goPublic opens the ports, if the options ask for that.
func (s *Stage) goPublic(ctx context.Context) (err error) {
	public := s.options.Public
	if public == nil {
		return nil
	}
	options := fakeweb.PublicOptions{
		Certificate: public.Certificate,
		Route: func(host string) *fakeweb.Web {
			if !strings.HasSuffix(host, "."+public.Domain) {
				return nil
			}
			return s.directory.web(host)
		},
		Greeted: func(host string) {
			if l := s.directory.find(host); l != nil {
				l.greeted.Store(true)
			}
		},
	}
	const advice = "\nPorts under 1024 take root or CAP_NET_BIND_SERVICE; or forward the port to a higher one"
	var listen net.ListenConfig
	if options.HTTP, err = listen.Listen(ctx, "tcp", public.HTTP); err != nil {
		return fmt.Errorf("--listen-http: %w"+advice, err)
	}
	if public.Certificate != nil {
		if options.HTTPS, err = listen.Listen(ctx, "tcp", public.HTTPS); err != nil {
			_ = options.HTTP.Close()
			return fmt.Errorf("--listen-https: %w"+advice, err)
		}
	}
	s.public, err = fakeweb.NewPublic(options)
	return err
}

// Public is nil unless the fake web is a real origin.
func (s *Stage) Public() *Public { return s.options.Public }

// NewHost gives a host name that no target has met, and that leads to this stage.
func (s *Stage) NewHost() string { return s.newZone().localize("setup.test") }

// Localize gives a text as a target would get it, in a zone that is never played.
func (s *Stage) Localize(text string) string { return s.newZone().localize(text) }

func (s *Stage) newZone() zone {
	if s.options.Public == nil {
		return newZone(testDomain)
	}
	return newZone("." + s.options.Public.Domain)
}
