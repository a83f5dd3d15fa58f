package report

import (
	"fmt"
	"strings"
)

// A Client is a user agent at a source address, from which a public fake web got requests for the cases' names.
type Client struct {
	UserAgent string `json:"user_agent"`
	Address   string `json:"address"`
	Requests  int    `json:"requests"`
	// Stranger is set if neither of the two is known as the target's. Nothing that it did is blamed on the target.
	Stranger bool `json:"stranger,omitempty"`
}

// An Agent is the clients that share a user agent.
type Agent struct {
	Name, Addresses string
	Requests        int
}

// Agents gives the clients by their user agents, the busiest client's first.
func (r *Report) Agents() (agents []Agent) {
	requests := map[string]int{}
	groups := grouped(r.Clients, func(c Client) (string, string) {
		requests[c.UserAgent] += c.Requests
		if c.Stranger {
			return c.UserAgent, c.Address + " (not known as the target)"
		}
		return c.UserAgent, c.Address
	})
	for _, g := range groups {
		agents = append(agents, Agent{Name: fmt.Sprintf("%q", g.key), Addresses: strings.Join(g.names, ", "), Requests: requests[g.key]})
	}
	return agents
}

func (t *text) clients() {
	if len(t.Clients) == 0 {
		return
	}
	fmt.Fprintln(t, t.paint.bold("User agents and source addresses"))
	for _, agent := range t.Agents() {
		fmt.Fprintf(t, "  %s\n%s", Plain(agent.Name), wrap("    ", Plural(agent.Requests, "request")+" from "+agent.Addresses))
	}
	fmt.Fprintln(t)
}
