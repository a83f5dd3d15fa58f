package play

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
)

// A lane plays one case at a time on a fake web of its own, so that a request to
// any host, even one that no script names, belongs to that case.
type lane struct {
	web   *fakeweb.Web
	proxy string
	// unix is the mock clock. It only moves forward, from case to case too.
	unix atomic.Int64
	// program, if set, is the clock of --clock, which also advances by itself. The mock clock follows it, and
	// slipped counts the seconds that it has gained that way in this case.
	program target.ProgramClock
	slipped atomic.Int64
	// realTime puts the real time in the mock clock's place.
	realTime bool
	// zone is that of the case being played. greeted is set once a public TLS handshake has begun for it.
	zone    atomic.Pointer[zone]
	greeted atomic.Bool
}

// epoch is far from the real time, and on no round hour, to expose a target that
// reads the real clock or counts calendar days.
var epoch = time.Date(2030, time.January, 7, 9, 17, 23, 0, time.UTC)

func (s *Stage) newLane(a addresses, job int) (*lane, error) {
	l := &lane{realTime: s.options.Wait > 0}
	l.zone.Store(&zone{})
	options := fakeweb.Options{
		Listen:     a.listen.forJob(job),
		Now:        l.now,
		CA:         s.options.CA,
		Unscripted: func(url string) fakeweb.Response { return Unscripted(l.zone.Load().restore(url)) },
	}
	if l.realTime { // see [Stage.Widen]
		options.Route = s.directory.web
	}
	web, err := fakeweb.New(options)
	if err != nil {
		return nil, err
	}
	l.web = web
	bound, _ := url.Parse(web.URL())
	advertised := address{host: cmp.Or(a.advertise.host, bound.Hostname()), port: a.advertise.port}
	if net.ParseIP(advertised.host).IsUnspecified() {
		advertised.host = "127.0.0.1"
	}
	if advertised.port == 0 {
		l.proxy = "http://" + net.JoinHostPort(advertised.host, bound.Port())
	} else {
		l.proxy = "http://" + advertised.forJob(job)
	}
	return l, nil
}

func (l *lane) now() time.Time {
	if l.realTime {
		return time.Now().UTC()
	}
	l.catchUp()
	return time.Unix(l.unix.Load(), 0).UTC()
}

// startClock sets the clock for a new case. Every case starts at the same time
// of day, so that its verdict does not hang on the cases before it.
func (l *lane) startClock(mocked, shared bool) {
	const day = 24 * 60 * 60
	defer l.slipped.Store(0)
	switch {
	case !mocked:
		l.unix.Store(time.Now().Unix())
	case l.program != nil && !l.now().Before(epoch) && l.now().Sub(epoch)%(day*time.Second) < time.Hour:
		l.unix.Add(1) // the time of day is close enough, and a jump would fire all of a program's timers
	case (shared || l.program != nil) && !l.now().Before(epoch):
		l.unix.Store(epoch.Unix() + ((l.unix.Load()-epoch.Unix())/day+1)*day)
	default:
		l.unix.Store(epoch.Unix())
	}
}

type addresses struct{ listen, advertise address }

// An address has port 0 where any will do.
type address struct {
	host string
	port int
}

func parseAddresses(listen, advertise string) (a addresses, err error) {
	if a.listen, err = parseAddress(cmp.Or(listen, "127.0.0.1")); err != nil {
		return a, err
	}
	if a.advertise, err = parseAddress(strings.TrimSuffix(strings.TrimPrefix(advertise, "http://"), "/")); err != nil {
		return a, err
	}
	if a.advertise.port != 0 && a.listen.port == 0 {
		return a, fmt.Errorf("the advertised port %d leads nowhere unless the port to listen on is fixed too", a.advertise.port)
	}
	return a, nil
}

func parseAddress(text string) (address, error) {
	if bare := strings.Trim(text, "[]"); !strings.Contains(text, ":") || net.ParseIP(bare) != nil {
		return address{host: bare}, nil
	}
	host, port, err := net.SplitHostPort(text)
	number, badPort := strconv.ParseUint(port, 10, 16)
	if err != nil || badPort != nil {
		return address{}, fmt.Errorf("the address %q is neither HOST nor HOST:PORT", text)
	}
	return address{host, int(number)}, nil
}

// defaultJobs is 1 if the user gave a fixed port, since that may be the only one that is open.
func (a addresses) defaultJobs() int {
	if a.listen.port != 0 {
		return 1
	}
	return DefaultJobs
}

func (a address) forJob(job int) string {
	if a.port == 0 {
		job = 0
	}
	return net.JoinHostPort(a.host, strconv.Itoa(a.port+job))
}
