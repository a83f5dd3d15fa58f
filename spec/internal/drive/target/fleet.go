package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
)

const (
	portPlaceholder     = "{port}"
	statePlaceholder    = "{state}"
	maxCharsPlaceholder = "{max_chars}"
)

// anyPort matches {port}, and a backend's {NAME.port}.
var anyPort = regexp.MustCompile(`\{([\w-]+\.)?port\}`)

// A fleet is the programs of a [Service] on one fake web. They share one {state},
// one clock and one network. For a service that runs elsewhere it has none.
type fleet struct {
	options      ServiceOptions
	surroundings surroundings
	// backends are in the order of the options.
	backends, replicas []*server
	started            bool
	// spoilt is set once a call has hung or a restart has failed. The fleet must then be started anew.
	spoilt atomic.Bool
	// mu lets several instances share the fleet: it guards its start, and the file of a block.
	mu sync.Mutex
}

// ensure starts the fleet, unless it is running and sound.
func (f *fleet) ensure(ctx context.Context, proxy, caPEM string) (err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.started && !f.spoilt.Swap(false) {
		return nil
	}
	f.stop()
	if f.surroundings, err = f.options.Launcher.surround(proxy, caPEM); err != nil {
		return err
	}
	if err = f.startBackends(ctx); err == nil && f.options.Setup.Line != "" {
		err = f.run(ctx, "`setup`", f.options.Setup, values{})
	}
	if err == nil && f.options.Start.Line != "" {
		err = f.startReplicas(ctx)
	}
	f.started = err == nil
	return err
}

// startBackends starts one after the other, since each may need those before it.
func (f *fleet) startBackends(ctx context.Context) error {
	for _, b := range f.options.Backends {
		address, v := "", values{}
		if strings.Contains(b.Script.Line, portPlaceholder) {
			port, err := freePort()
			if err != nil {
				return err
			}
			address, v[portPlaceholder] = net.JoinHostPort("127.0.0.1", port), port
		}
		backend, err := f.surroundings.serve(ctx, fmt.Sprintf("the service %q", b.Name), address, f.fill(b.Script, v), f.environment())
		if err != nil {
			return err
		}
		if f.backends = append(f.backends, backend); address == "" {
			continue
		}
		if err := backend.await(ctx, f.options.StartTimeout, backend.connect); err != nil {
			return backend.explain(ctx, err)
		}
	}
	return nil
}

func (f *fleet) startReplicas(ctx context.Context) error {
	for n := range f.options.Replicas {
		// A new port at each start, since the old one may be kept for its closed connections.
		port, err := freePort()
		if err != nil {
			return err
		}
		v, name := values{portPlaceholder: port}, "the start command"
		if f.options.Replicas > 1 {
			name = fmt.Sprint("replica ", n+1)
		}
		f.addPorts(v, nil)
		u, ok := parseHTTPURL(v.inURL(f.options.Fetch.URL))
		if !ok {
			return errors.New("the service's URL is not valid")
		}
		replica, err := f.surroundings.serve(ctx, name, addressOf(u), f.fill(f.options.Start, v), f.environment())
		if err != nil {
			return err
		}
		f.replicas = append(f.replicas, replica)
	}
	for _, replica := range f.replicas {
		if err := replica.await(ctx, f.options.StartTimeout, replica.connect); err != nil {
			return cmp.Or(checkRunning(ctx, f.backends), replica.explain(ctx, err))
		}
	}
	return nil
}

// restart stops all replicas before it starts any, so that no state in memory can pass from an old
// one to a new one.
func (f *fleet) restart(ctx context.Context) error {
	stopAll(f.replicas)
	f.replicas = nil
	f.surroundings.stampFiles()
	err := f.startReplicas(ctx)
	if err != nil {
		f.spoilt.Store(true)
		return fmt.Errorf("in a restart: %w", err)
	}
	return nil
}

// stop ends the replicas first, which may still write to the backends.
func (f *fleet) stop() {
	stopAll(f.replicas)
	stopAll(f.backends)
	f.surroundings.remove()
	f.surroundings, f.replicas, f.backends, f.started = surroundings{}, nil, nil, false
}

func stopAll(servers []*server) {
	var stopping sync.WaitGroup
	for _, s := range servers {
		stopping.Go(s.stop)
	}
	stopping.Wait()
}

// check gives an error if a program has ended. Without its database, a sound replica would look wrong.
func (f *fleet) check(ctx context.Context) error {
	return checkRunning(ctx, slices.Concat(f.backends, f.replicas))
}

func checkRunning(ctx context.Context, servers []*server) error {
	if i := slices.IndexFunc(servers, (*server).ended); i >= 0 {
		return servers[i].explain(ctx, errors.New("the target died"))
	}
	return nil
}

// replica gives the nth, counted from 1 and round again, or nil if the service runs elsewhere.
func (f *fleet) replica(n int) *server {
	if len(f.replicas) == 0 {
		return nil
	}
	return f.replicas[(n-1)%len(f.replicas)]
}

// addPorts adds the ports of the backends and, unless it is nil, of a replica.
func (f *fleet) addPorts(v values, replica *server) {
	for i, backend := range f.backends {
		_, v["{"+f.options.Backends[i].Name+".port}"], _ = net.SplitHostPort(backend.address)
	}
	if replica != nil {
		_, v[portPlaceholder], _ = net.SplitHostPort(replica.address)
	}
}

func (f *fleet) fill(script Script, v values) Script {
	f.addPorts(v, nil)
	f.surroundings.addValues(v)
	return Script{Line: v.in(script.Line, verbatim), Dir: script.Dir}
}

// environment leads to the fake web, but for the calls to a backend.
func (f *fleet) environment() []string {
	env := f.surroundings.environment()
	var direct []string
	for _, backend := range f.backends {
		if _, port, err := net.SplitHostPort(backend.address); err == nil {
			direct = append(direct, backend.address, "localhost:"+port)
		}
	}
	if direct == nil {
		return env
	}
	return append(env, "no_proxy="+strings.Join(direct, ","), "NO_PROXY="+strings.Join(direct, ","))
}

// run runs a script to its end. It fetches no page, so it gets no proxy, and can call the replicas.
func (f *fleet) run(ctx context.Context, name string, script Script, v values) error {
	p, err := f.surroundings.startShell(f.fill(script, v), f.surroundings.withoutProxy(), "")
	if err != nil {
		return fmt.Errorf("%s cannot be run: %w", name, err)
	}
	defer p.Stop()
	ctx, cancel := context.WithTimeoutCause(ctx, f.options.StartTimeout, fmt.Errorf("%s did not end within %s (--start-timeout)", name, f.options.StartTimeout))
	defer cancel()
	select {
	case <-ctx.Done():
		return WithLog(context.Cause(ctx), p.Output())
	case <-p.Done():
	}
	if err := p.Wait(); err != nil {
		return WithLog(fmt.Errorf("%s failed: %w", name, err), p.Output())
	}
	f.surroundings.stampFiles()
	return nil
}

func (f *fleet) runBlock(ctx context.Context, replica int, domains []string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	file := filepath.Join(f.surroundings.dir, "domains.txt")
	if err := os.WriteFile(file, []byte(strings.Join(domains, "\n")+"\n"), 0o600); err != nil {
		return err
	}
	v := values{"{domains_file}": file}
	f.addPorts(v, f.replica(replica))
	return f.run(ctx, "the command of `block`", f.options.Block.Run, v)
}

// The range lies below the system's ephemeral ports, any of which another program could take before
// a replica binds it.
const firstPort, portCount = 10_000, 10_000

// portsTaken makes the ports of a run follow one another, so that no two of its programs get the same.
var portsTaken, portOffset = atomic.Int64{}, rand.Int64N(portCount)

func freePort() (string, error) {
	const tries = 100
	var err error
	for range tries {
		port := strconv.FormatInt(firstPort+(portOffset+portsTaken.Add(1))%portCount, 10)
		var listener net.Listener
		if listener, err = net.Listen("tcp", "127.0.0.1:"+port); err == nil {
			return port, listener.Close()
		}
	}
	return "", fmt.Errorf("finding a free port: %w", err)
}
