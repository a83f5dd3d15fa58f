package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/protocol"
)

// ServiceOptions say how to start a service, and how to call it.
type ServiceOptions struct {
	// Name is what reports call it; the default is the host of Fetch.
	Name  string
	Fetch Endpoint
	Batch *Endpoint
	Block *Blocking
	// Backends are started first, then Setup runs once, and then Start for each
	// replica. Without Start, the service runs elsewhere.
	Backends     []Backend
	Setup, Start Script
	// Replicas is 1 if 0.
	Replicas int
	// Restart lets cases restart the replicas.
	Restart bool
	// Timeout limits one call, and 0 means [DefaultTimeout]. StartTimeout limits the start of each script.
	Timeout, StartTimeout time.Duration
	Launcher              *Launcher
}

// A Backend is a program that the replicas share, such as a database.
type Backend struct {
	Name   string
	Script Script
}

// Blocking says how to add domains to a service's blocklist: by a call, or else by a script.
type Blocking struct {
	Call *Endpoint
	Run  Script
	// Within is how long it may take until every replica obeys.
	Within time.Duration
}

// OwnsPorts reports whether the harness chooses every port, so that several fleets can run at once.
func (o ServiceOptions) OwnsPorts() bool {
	return strings.Contains(o.Fetch.URL, portPlaceholder) && !slices.ContainsFunc(o.Backends, func(b Backend) bool {
		return !strings.Contains(b.Script.Line, portPlaceholder) && !strings.Contains(b.Script.Line, statePlaceholder)
	})
}

// A Service is a target with an API of its own. A program's proxy is fixed at its
// start, so each fake web gets one fleet for the whole run. Every case has host
// names of its own, so a fleet's cache is as good as empty.
type Service struct {
	options   ServiceOptions
	transport *http.Transport

	mu sync.Mutex
	// fleets holds one for each proxy URL.
	fleets map[string]*fleet
}

// NewService returns the target. The caller must call Close.
func NewService(options ServiceOptions) *Service {
	options.Timeout, options.Replicas = cmp.Or(options.Timeout, DefaultTimeout), max(options.Replicas, 1)
	// A POST cannot be resent, so it never goes on a connection that the service may be closing.
	return &Service{options: options, transport: &http.Transport{DisableKeepAlives: true}, fleets: map[string]*fleet{}}
}

// maxFleets bounds the memory that a run takes. Most of a fleet's time is spent waiting, so there are more than cores.
var maxFleets = min(4*runtime.GOMAXPROCS(0), 8)

// Describe implements [Target].
func (s *Service) Describe(context.Context) (Description, error) {
	o := s.options
	d := Description{Name: o.Name, MaxInstances: 1, Replicas: o.Replicas, Offers: []scenario.Need{scenario.NeedMemory, scenario.NeedAbandon}}
	if u, ok := parseHTTPURL(anyPort.ReplaceAllString(o.Fetch.URL, "")); ok && d.Name == "" {
		d.Name = strings.TrimSuffix(u.Host, ":")
	}
	if d.Shared, d.Remote = true, o.Start.Line == ""; o.OwnsPorts() {
		d.MaxInstances = maxFleets
	}
	offer := func(offered bool, needs ...scenario.Need) {
		if offered {
			d.Offers = append(d.Offers, needs...)
		}
	}
	d.Mapping = &Mapping{Truncated: o.Fetch.Truncated != "", BatchLimit: o.Batch != nil && o.Batch.Holds(maxCharsPlaceholder)}
	offer(o.Fetch.Status != "", scenario.NeedResults)
	offer(o.Fetch.Holds(maxCharsPlaceholder), scenario.NeedMaxChars)
	offer(o.Batch != nil, scenario.NeedBatch)
	offer(o.Block != nil, scenario.NeedBlocklist, scenario.NeedLiveBlock)
	offer(o.Start.Line != "" && o.Restart, scenario.NeedRestart)
	offer(o.Start.Line != "" && o.Replicas > 1, scenario.NeedReplicas)
	if o.Block != nil {
		d.BlockWithin = o.Block.Within
	}
	return d, nil
}

// Open implements [Target]. It starts the fake web's fleet, and replaces one that has hung.
func (s *Service) Open(ctx context.Context, config protocol.InstanceConfig) (Instance, error) {
	s.mu.Lock()
	f, known := s.fleets[config.Proxy]
	besideOthers := !known && len(s.fleets) > 0
	if !known {
		f = &fleet{options: s.options}
		s.fleets[config.Proxy] = f
	}
	s.mu.Unlock()
	if err := f.ensure(ctx, config.Proxy, config.CAPEM); err != nil && besideOthers {
		return nil, fmt.Errorf("%w\nEach job starts the service anew. If two cannot run at once, as with a fixed port or folder, set --jobs 1", err)
	} else if err != nil {
		return nil, err
	}
	i := &serviceInstance{Service: s, fleet: f}
	if len(config.BlockedDomains) == 0 {
		return i, nil
	}
	if err := i.Block(ctx, config.BlockedDomains); err != nil {
		return nil, err
	}
	return i, f.surroundings.wait(ctx, s.options.Block.Within)
}

// Close stops the fleets.
func (s *Service) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	var stopping sync.WaitGroup
	for _, f := range s.fleets {
		stopping.Go(f.stop)
	}
	stopping.Wait()
}

// Explain adds to an error the last output of a replica, unless it has a log already. Call it before Close.
func (s *Service) Explain(ctx context.Context, err error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, f := range s.fleets {
		if len(f.replicas) > 0 {
			return f.replicas[0].explain(ctx, err)
		}
	}
	return err
}

type serviceInstance struct {
	fetchOnly
	*Service
	fleet *fleet
	// turns counts the calls that named no replica, and blocks those of Block.
	turns, blocks atomic.Int64
}

func (*serviceInstance) Close(context.Context) error { return nil }

func (i *serviceInstance) Restart(ctx context.Context) error { return i.fleet.restart(ctx) }

func (i *serviceInstance) Fetch(ctx context.Context, request protocol.FetchRequest) (Reply, error) {
	response, err := i.call(ctx, i.options.Fetch, request.Replica, values{urlPlaceholder: request.URL, maxCharsPlaceholder: limit(request.MaxChars)})
	if err != nil {
		return Reply{}, err
	}
	replies, err := i.options.Fetch.replies(response, 1, false)
	if err != nil {
		return Reply{}, err
	}
	return replies[0], nil
}

func (i *serviceInstance) Batch(ctx context.Context, request protocol.BatchRequest) ([]Reply, error) {
	response, err := i.call(ctx, *i.options.Batch, request.Replica, values{"{urls}": request.URLs, maxCharsPlaceholder: limit(request.MaxChars)})
	if err != nil {
		return nil, err
	}
	return i.options.Batch.replies(response, len(request.URLs), true)
}

func limit(maxChars int) any {
	if maxChars == 0 {
		return nil
	}
	return maxChars
}

// Block tells only one replica, as an operator would. Successive calls go to the replicas in turn.
func (i *serviceInstance) Block(ctx context.Context, domains []string) error {
	block, replica := i.options.Block, int(i.blocks.Add(1))
	if block.Call == nil {
		return i.fleet.runBlock(ctx, replica, domains)
	}
	response, err := i.call(ctx, *block.Call, replica, values{"{domains}": domains})
	if err == nil && response.status/100 != 2 {
		return WithLog(fmt.Errorf("the call of `block` got status %d", response.status), string(response.body))
	}
	return err
}

// call sends a request to a replica, counted from 1. With 0, the replicas take turns.
func (i *serviceInstance) call(ctx context.Context, e Endpoint, replica int, v values) (httpReply, error) {
	if replica == 0 {
		replica = int(i.turns.Add(1))
	}
	to := i.fleet.replica(replica)
	i.fleet.addPorts(v, to)
	payload, err := e.payload(v)
	if err != nil {
		return httpReply{}, err
	}
	limited, cancel := context.WithTimeoutCause(ctx, i.options.Timeout, fmt.Errorf("%w: no whole reply from the service within %s", ErrHangs, i.options.Timeout))
	defer cancel()
	response, err := exchange(limited, i.transport, cmp.Or(e.Method, http.MethodPost), v.inURL(e.URL), e.Header, payload)
	switch {
	case err == nil && len(response.body) > MaxReplyBytes:
		return response, errEndlessOutput
	case err == nil:
		return response, i.fleet.check(ctx)
	case to == nil:
		return response, err
	case errors.Is(err, ErrHangs):
		i.fleet.spoilt.Store(true)
		return response, WithLog(err, to.process.Output())
	}
	return response, to.explain(ctx, err)
}
