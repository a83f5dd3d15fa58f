package report

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/nodionbot/conformance/spec/internal/runner"
)

// Progress tells how far a run has come: on a terminal in one live line, and in a
// log with a line now and then. It is not safe for concurrent use.
type Progress struct {
	w             io.Writer
	live          bool
	total, done   int
	broken, drawn int
	shown         time.Time
}

const (
	redrawEvery = 50 * time.Millisecond
	logEvery    = 5 * time.Second
)

// StartProgress announces a run whose target is known.
func StartProgress(w io.Writer, run Run) *Progress {
	p := &Progress{w: w, live: isTerminal(w), total: len(run.Suite.Cases), shown: time.Now()}
	fmt.Fprintf(w, "Judging %s on %s of profile %s.\n",
		Plain(Target{run.Target.Name, run.Target.Version}.String()), Plural(p.total, "case"), run.Suite.Profile.Name)
	return p
}

// Add counts one more result.
func (p *Progress) Add(result runner.Result) {
	p.done++
	if len(result.Mismatches) > 0 {
		p.broken++
	}
	line := fmt.Sprintf("%d/%d cases, %d broken", p.done, p.total, p.broken)
	switch since := time.Since(p.shown); {
	case p.live && since >= redrawEvery:
		const width = 20
		filled := width * p.done / p.total
		p.drawn, _ = fmt.Fprintf(p.w, "\r[%s%s] %s", strings.Repeat("#", filled), strings.Repeat(".", width-filled), line)
	case !p.live && (since >= logEvery || p.done == p.total):
		fmt.Fprintln(p.w, line)
	default:
		return
	}
	p.shown = time.Now()
}

// Close wipes the live line, and leaves a blank one above the report.
func (p *Progress) Close() {
	if p.live {
		fmt.Fprintf(p.w, "\r%*s\r", p.drawn, "")
	}
	fmt.Fprintln(p.w)
}
