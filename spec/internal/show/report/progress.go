package report

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
)

// A Ticker tells how far some work has come: on a terminal in one live line, and
// in a log with a line now and then. It is not safe for concurrent use.
type Ticker struct {
	w     io.Writer
	live  bool
	drawn int
	shown time.Time
}

const (
	redrawEvery = 50 * time.Millisecond
	logEvery    = 5 * time.Second
)

// StartTicker returns a Ticker that has shown nothing yet.
func StartTicker(w io.Writer) *Ticker { return &Ticker{w: w, live: isTerminal(w), shown: time.Now()} }

// Show shows a line if it is time for one, or if it must.
func (t *Ticker) Show(done, total int, line string, must bool) {
	switch since := time.Since(t.shown); {
	case t.live && (since >= redrawEvery || must):
		const width = 20
		filled := width * done / total
		t.drawn, _ = fmt.Fprintf(t.w, "\r[%s%s] %s", strings.Repeat("#", filled), strings.Repeat(".", width-filled), line)
	case !t.live && (since >= logEvery || must):
		fmt.Fprintln(t.w, line)
	default:
		return
	}
	t.shown = time.Now()
}

// Close wipes the live line, and leaves a blank one above what follows.
func (t *Ticker) Close() {
	if t.live {
		fmt.Fprintf(t.w, "\r%*s\r", t.drawn, "")
	}
	fmt.Fprintln(t.w)
}

// Progress counts the cases of a run. It is safe for concurrent use.
type Progress struct {
	mu sync.Mutex
	*Ticker
	total, done, broken int
}

// StartProgress announces a run whose target is known.
func StartProgress(w io.Writer, t Target, suite scenario.Suite) *Progress {
	p := &Progress{Ticker: StartTicker(w), total: len(suite.Cases)}
	fmt.Fprintf(w, "Judging %s on %s of %s.\n",
		Plain(t.String()), Plural(p.total, "case"), suite.Profile)
	return p
}

// Note prints a line of its own. It may quote the target.
func (p *Progress) Note(text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.live {
		fmt.Fprintf(p.w, "\r%*s\r", p.drawn, "")
	}
	fmt.Fprintln(p.w, Plain(text))
}

// Add counts one more case.
func (p *Progress) Add(c outcome.Case) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done++
	if c.Outcome().State == outcome.Broken {
		p.broken++
	}
	p.Show(p.done, p.total, fmt.Sprintf("%d/%d cases, %d broken", p.done, p.total, p.broken), p.done == p.total)
}
