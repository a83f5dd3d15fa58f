// Command bench measures the reference and the harness beside their peers, and prints Markdown tables.
// Run it in this folder.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"
)

// A row is one line of a table.
type row []string

// A job measures one subject, and fails if the two sides did not do the same work.
type job struct {
	name   string
	header row
	run    func(meter) ([]row, error)
}

var (
	speedHeader  = row{"work", "beside", "ours", "theirs", "measured", "target", "met"}
	growthHeader = row{"ten times the", "from", "time", "memory"}
	serveHeader  = row{"`serve` on", "fetches a second", "straight from the origin", "ratio"}
	limitHeader  = row{"limit", "measured", "target", "met"}
)

var jobs = []job{
	// First, because Linux counts this process's peak memory into that of each child that it starts.
	{"case-count", growthHeader, caseGrowth},
	{"robots", speedHeader, robotsDecision},
	{"wildcards", speedHeader, wildcardDecision},
	{"html", speedHeader, htmlToText},
	{"real-pages", speedHeader, realPageSpeed},
	{"main-content", qualityHeader, mainContentQuality},
	{"colly", speedHeader, besideColly},
	{"http", speedHeader, besideBareHTTP},
	{"command", speedHeader, addedForACommand},
	{"launch", speedHeader, besidePlainLaunch},
	{"service", speedHeader, serviceBesideAdapter},
	{"serve", serveHeader, serveThroughput},
	{"page-size", growthHeader, pageGrowth},
	{"rule-count", growthHeader, ruleGrowth},
	{"origin-count", growthHeader, originGrowth},
	{"worst-rules", limitHeader, worstRules},
	{"signing", limitHeader, signingCost},
	{"million-origins", limitHeader, millionOrigins},
}

func main() {
	var m meter
	flag.IntVar(&m.rounds, "rounds", 9, "turns that each side gets")
	flag.DurationVar(&m.turn, "turn", 150*time.Millisecond, "the shortest turn")
	flag.Usage = func() {
		fmt.Fprintf(os.Stderr, "Usage: go run . [flags] [ROW...]\n\nRows: %s\n\nExample: go run . -rounds 21 html colly\n\n",
			strings.Join(jobNames(), " "))
		flag.PrintDefaults()
	}
	flag.Parse()
	if err := run(m, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func jobNames() []string {
	var names []string
	for _, j := range jobs {
		names = append(names, j.name)
	}
	return names
}

func run(m meter, names []string) error {
	if m.rounds < 1 {
		return fmt.Errorf("-rounds must be at least 1, not %d", m.rounds)
	}
	for _, name := range names {
		if !slices.Contains(jobNames(), name) {
			return fmt.Errorf("there is no row %q; choose from %s", name, strings.Join(jobNames(), ", "))
		}
	}
	tables := map[string][]row{}
	var failures []error
	for _, j := range jobs {
		if len(names) > 0 && !slices.Contains(names, j.name) {
			continue
		}
		fmt.Fprintln(os.Stderr, "measuring", j.name)
		if rows, err := j.run(m); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", j.name, err))
		} else {
			tables[j.header.String()] = append(tables[j.header.String()], rows...)
		}
	}
	fmt.Printf("%s, %s/%s, %d cores; medians of up to %d rounds.\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.GOMAXPROCS(0), m.rounds)
	for _, header := range []row{speedHeader, qualityHeader, serveHeader, growthHeader, limitHeader} {
		for i, r := range tables[header.String()] {
			if i == 0 {
				fmt.Printf("\n%s\n%s|\n", header, strings.Repeat("|---", len(header)))
			}
			fmt.Println(r)
		}
	}
	return errors.Join(failures...)
}

func (r row) String() string {
	return "| " + strings.Join(r, " | ") + " |"
}

// speedRow reports a comparison whose work was ops operations.
func speedRow(work, peer string, c comparison, ops int, target float64) row {
	each := func(c cost) string { return duration(c.time / time.Duration(ops)) }
	return row{work, peer, each(c.a), each(c.b), times(c.timeRatio), times(target), verdict(c.timeRatio >= target)}
}

func growthRow(what, from string, c comparison) []row {
	return []row{{what, from, times(c.timeRatio), times(c.b.bytes / c.a.bytes)}}
}

func verdict(met bool) string {
	if met {
		return "yes"
	}
	return "**no**"
}

func times(ratio float64) string {
	if ratio >= 100 {
		return fmt.Sprintf("%.0fx", ratio)
	}
	return fmt.Sprintf("%.3gx", ratio)
}

// duration keeps three digits.
func duration(d time.Duration) string {
	unit := time.Nanosecond
	for d/unit >= 1000 {
		unit *= 10
	}
	return d.Round(unit).String()
}

func mebibytes(bytes float64) string {
	return fmt.Sprintf("%.1f MiB", bytes/(1<<20))
}
