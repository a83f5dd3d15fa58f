package generate

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
)

// The themes for a deployed service. Each adds its own kind of step (a restart, say) to a case of another theme,
// and sometimes the other kinds that the target supports.
var (
	Replicas = Theme{"replicas", "The rules hold whichever replica answers", "robots.before-page", lasting(scenario.NeedReplicas), deployed(scenario.NeedReplicas)}
	Restarts = Theme{"restarts", "The rules hold across restarts at random moments", "robots.before-page", lasting(scenario.NeedRestart), deployed(scenario.NeedRestart)}
	Blocks   = Theme{"blocks", "A block counts from a random moment on", "block.domain", lasting(scenario.NeedBlocklist, scenario.NeedLiveBlock), deployed(scenario.NeedLiveBlock)}
	HangUps  = Theme{"hang-ups", "The rules hold among callers that hang up", "cache.expires", lasting(scenario.NeedClock, scenario.NeedAbandon), deployed(scenario.NeedAbandon)}

	Deployments = []Theme{Replicas, Restarts, Blocks, HangUps}
)

func lasting(needs ...scenario.Need) []scenario.Need { return append(needs, scenario.NeedMemory) }

// A hang-up and a restart cost real time, so a history has few.
const mostHangUps, mostRestarts = 3, 3

func deployed(main scenario.Need) func(*maker) {
	return func(m *maker) {
		uses := func(need scenario.Need) bool { return need == main || m.offers(need) && m.percent(30) }
		switch number := m.c.Position.Line; {
		case main == scenario.NeedAbandon && number == 1:
			m.hangUpOften()
		case main == scenario.NeedReplicas && number == 1 && m.promises("cache.concurrent") && !m.profile.Paces:
			m.readSlowly()
			return
		case main == scenario.NeedAbandon, number%2 == 1 && m.offers(scenario.NeedClock) && m.promises("cache.expires"):
			if uses(scenario.NeedAbandon) {
				m.hangUps = mostHangUps
			}
			m.historyCase()
		case number%4 == 0:
			m.chainsCase()
		default:
			m.fileCase()
		}
		if m.promises("block.domain") && m.offers(scenario.NeedBlocklist) && uses(scenario.NeedLiveBlock) {
			m.addBlock()
		}
		if uses(scenario.NeedRestart) {
			m.addRestarts()
		}
		if uses(scenario.NeedReplicas) {
			m.chooseReplicas()
		}
	}
}

// afterFirstCall returns a random index in the steps, somewhere after the first call.
func (m *maker) afterFirstCall() int {
	first := slices.IndexFunc(m.c.Steps, func(s scenario.Step) bool { return s.Calls != nil })
	at := m.between(first+1, max(first+1, len(m.c.Steps)-1))
	if m.c.Steps[at-1].Kind == scenario.Abandon {
		at++ // past the fetch that waits for the abandoned read to end
	}
	return at
}

func (m *maker) addRestarts() {
	for range m.between(1, min(mostRestarts, 1+len(m.c.Steps)/10)) {
		m.c.Steps = slices.Insert(m.c.Steps, m.afterFirstCall(), scenario.Step{Kind: scenario.Restart})
	}
}

// addBlock blocks a host that was called, or its parent, and then asks every replica for it again.
func (m *maker) addBlock() {
	at := m.afterFirstCall()
	var called []scenario.Call
	for _, step := range m.c.Steps[:at] {
		called = append(called, step.Calls...)
	}
	again := pick(m, called...)
	normal, _ := fakeweb.Normalize(again.URL)
	u, err := url.Parse(normal)
	if err != nil || !strings.HasSuffix(u.Hostname(), ".test") {
		return
	}
	domain := u.Hostname()
	if _, parent, _ := strings.Cut(domain, "."); parent != "test" && m.percent(40) {
		domain = parent
	}
	m.tests("block")
	again.Replica = scenario.EveryReplica
	probe := func() scenario.Step { return scenario.Step{Kind: scenario.Fetch, Calls: []scenario.Call{again}} }
	block := scenario.Step{Kind: scenario.Block, Domains: []string{fmt.Sprintf("n%d.test", m.next()), pick(m, domain, domain, domain+".")}}
	m.c.Steps = slices.Insert(m.c.Steps, at, probe(), block, probe())
}

// chooseReplicas assigns the calls to replicas in runs, so that the idle replica's state falls behind.
func (m *maker) chooseReplicas() {
	replica := 1
	for _, step := range m.c.Steps {
		for i, call := range step.Calls {
			if (i == 0 || step.Kind != scenario.Batch) && m.percent(45) {
				replica = 3 - replica
			}
			if call.Replica != scenario.EveryReplica || m.percent(50) {
				step.Calls[i].Replica = replica
			}
		}
	}
}

// onEveryReplica sends the fetches that act makes to every replica.
func (m *maker) onEveryReplica(act func()) {
	from := len(m.c.Steps)
	act()
	for _, step := range m.c.Steps[from:] {
		if step.Kind == scenario.Fetch {
			step.Calls[0].Replica = scenario.EveryReplica
		}
	}
}

// hangUp abandons a call while its robots.txt is being read. It adds a fetch, which waits for that read to end.
func (h *history) hangUp(s *site, page string) {
	h.hangUps--
	held := s.answer
	held.Hold = true
	h.serveRobots(s.origin, held, 0)
	if h.percent(50) {
		h.call(scenario.Abandon, 0, s.origin+"/left")
	} else {
		h.call(scenario.Abandon, 0, s.origin+"/left", s.origin+"/a", s.origin+"/b")
	}
	h.fetch(page)
}

// readSlowly catches a lock between replicas that expires before the read of robots.txt ends. It waits in real
// time, since a jump of the clock would also expire a lock that its holder keeps renewing.
func (m *maker) readSlowly() {
	m.tests("cache.concurrent")
	slow := plain(text("User-agent: %s\nDisallow: /private\n", m.profile.Token))
	slow.Hold, slow.Long = true, true
	m.serve(home+"/robots.txt", slow)
	m.call(scenario.Together, 0, home+"/a", home+"/b", home+"/private/a", home+"/private/b")
	for i := range m.c.Steps[0].Calls {
		m.c.Steps[0].Calls[i].Replica = 1 + i%2
	}
}

// hangUpOften catches a service that leaks a slot or a connection for each caller that hangs up.
func (m *maker) hangUpOften() {
	m.serve(home+"/robots.txt", plain())
	for n := range repeats / 2 {
		page, held := fmt.Sprint(home, "/slow/", n), plain(text("$marker%s", filler))
		held.Hold = true
		m.serve(page, held)
		m.call(scenario.Abandon, 0, page)
	}
	m.onEveryReplica(func() { m.fetch(home + "/page") })
}
