package runner

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"
	"sync"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/history"
)

// A Client is a user agent at a source address, from which requests for the cases' names came.
type Client struct {
	UserAgent, Address string
	Requests           int
	// Stranger is set if neither of the two is known as the target's.
	Stranger bool
}

// maxClients bounds the list, for a target that changes its address or its name with each request.
const maxClients = 1000

// clients tells the target from strangers on a public fake web. Only the target is told a case's
// names, but they pass through DNS and plain http, where a scanner may pick one up.
type clients struct {
	// token is in lower case.
	token string

	mu sync.Mutex
	// own holds the user agents and addresses that asked for a trial fetch's page, or for its robots.txt.
	own  map[string]bool
	seen map[[2]string]int
}

func newClients(token string) *clients {
	return &clients{token: strings.ToLower(token), own: map[string]bool{}, seen: map[[2]string]int{}}
}

func identityOf(r fakeweb.Request) (userAgent, address string) {
	source, _ := netip.ParseAddrPort(r.Source)
	return r.Header.Get("User-Agent"), source.Addr().Unmap().String()
}

func (c *clients) know(t trialFetch) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, r := range t.Requests {
		if userAgent, address := identityOf(r); r.URL == t.page || r.URL == scenario.Origin(t.page)+"/robots.txt" {
			c.own["agent "+userAgent], c.own["address "+address] = true, true
		}
		c.count(r)
	}
}

func (c *clients) count(r fakeweb.Request) {
	userAgent, address := identityOf(r)
	if key := [2]string{userAgent, address}; c.seen[key] > 0 || len(c.seen) < maxClients {
		c.seen[key]++
	}
}

func (c *clients) isStranger(userAgent, address string) bool {
	return !c.own["agent "+userAgent] && !c.own["address "+address] && !strings.Contains(strings.ToLower(userAgent), c.token)
}

// sift counts the requests of a play, and gives the history without those of strangers.
func (c *clients) sift(h history.History) (own history.History, strangers int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	h.Steps = slices.Clone(h.Steps)
	for i, step := range h.Steps {
		h.Steps[i].Requests = slices.DeleteFunc(slices.Clone(step.Requests), func(r history.Request) bool {
			c.count(r.Request)
			return c.isStranger(identityOf(r.Request))
		})
		strangers += len(step.Requests) - len(h.Steps[i].Requests)
	}
	return h, strangers
}

// Clients lists who asked a public fake web for the cases' names, the busiest first.
func (r *Runner) Clients() (list []Client) {
	c := r.clients
	c.mu.Lock()
	defer c.mu.Unlock()
	for key, requests := range c.seen {
		list = append(list, Client{history.Clip(r.options.Secrets.Mask(key[0])), key[1], requests, c.isStranger(key[0], key[1])})
	}
	slices.SortFunc(list, func(a, b Client) int {
		return cmp.Or(b.Requests-a.Requests, strings.Compare(a.UserAgent, b.UserAgent), strings.Compare(a.Address, b.Address))
	})
	return list
}
