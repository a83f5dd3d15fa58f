package trust

import (
	"context"
	"net/url"
	"slices"
	"sync"
)

// deployment is what a fetcher does as a service. As built, its replicas share all that
// they know, a restart loses nothing, and a call is finished though its caller has gone.
type deployment struct {
	// second answers for replica 2. It is the fetcher itself, unless a change calls twin.
	second *fetcher
	// another builds a fetcher as this one was built, without the changes.
	another   func() *fetcher
	onRestart func()
	onBlock   func(domains []string)
	// callers holds, for each URL that is being fetched, the context of its latest call.
	callers table[context.Context]
}

func (f *fetcher) buildDeployment() {
	f.second, f.onRestart = f, func() {}
	f.onBlock = func(domains []string) { f.eachReplica(func(r *fetcher) { r.block(domains) }) }
}

func (f *fetcher) block(domains []string) { f.blocklist = slices.Concat(f.blocklist, domains) }

func (f *fetcher) replica(n int) *fetcher {
	if n == 2 {
		return f.second
	}
	return f
}

func (f *fetcher) eachReplica(visit func(*fetcher)) {
	if visit(f); f.second != f {
		visit(f.second)
	}
}

// twin gives replica 2 a fetcher of its own, which shares nothing yet.
func (f *fetcher) twin() *fetcher {
	f.second = f.another()
	return f.second
}

// shareEntries makes a twin, and passes on to the other replica each entry that a look-up leaves,
// as pass changes it. With oneLock, the replicas take turns.
func (f *fetcher) shareEntries(oneLock bool, pass func(mine, theirs entry) entry) {
	second := f.twin()
	var turn sync.Mutex
	for from, to := range map[*fetcher]*fetcher{f: second, second: f} {
		from.robotsFor = func(page *url.URL) *robotsFile {
			if oneLock {
				turn.Lock()
				defer turn.Unlock()
			}
			file, key := from.lookUp(page), from.key(page)
			to.entries.set(key, pass(from.entries.get(key), to.entries.get(key)))
			return file
		}
	}
}

// reloads makes a restart pass each entry through a function.
func (f *fetcher) reloads(load func(entry) entry) {
	f.onRestart = func() {
		f.entries.each(func(e entry) {
			loaded := load(e)
			loaded.page = e.page
			f.entries.set(f.key(e.page), loaded)
		})
	}
}

func (f *fetcher) attend(caller context.Context, rawURL string) (done func()) {
	f.callers.set(rawURL, caller)
	return func() { f.callers.set(rawURL, f.life) }
}

func (f *fetcher) callerOf(page *url.URL) context.Context {
	if caller := f.callers.get(page.String()); caller != nil {
		return caller
	}
	return f.life
}

func (f *fetcher) abandoned(page *url.URL) bool { return f.callerOf(page).Err() != nil }

// endsWithCaller makes a read of robots.txt end when its caller hangs up, and give what instead does.
// No page is requested for a caller that has gone.
func (f *fetcher) endsWithCaller(instead func(page *url.URL) *robotsFile) {
	read, get := f.read, f.getPage
	f.read = func(page *url.URL) *robotsFile {
		done := make(chan *robotsFile, 1)
		go func() { done <- read(page) }()
		select {
		case file := <-done:
			return file
		case <-f.callerOf(page).Done():
			return instead(page)
		}
	}
	f.getPage = func(h hop) (*answer, error) {
		if err := f.callerOf(h.url).Err(); err != nil {
			return nil, err
		}
		return get(h)
	}
}

func noFile(*url.URL) *robotsFile { return nil }
