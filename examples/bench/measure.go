package main

import (
	"cmp"
	"runtime"
	"slices"
	"time"
)

// A meter lets two pieces of work take turns, so that a busy machine slows both alike.
type meter struct {
	rounds int
	turn   time.Duration
}

// A cost is that of doing some work once.
type cost struct {
	time  time.Duration
	bytes float64 // allocated
}

// A comparison holds medians over the rounds.
type comparison struct {
	a, b      cost
	timeRatio float64 // b's time over a's, within a round
}

type work func() error

func (m meter) compare(a, b work) (comparison, error) {
	var costs [2][]cost
	var ratios []float64
	for round := range m.rounds {
		for i := range 2 {
			side := (round + i) % 2 // each goes first in turn
			c, err := m.measure([]work{a, b}[side])
			if err != nil {
				return comparison{}, err
			}
			costs[side] = append(costs[side], c)
		}
		ratios = append(ratios, float64(costs[1][round].time)/float64(costs[0][round].time))
	}
	return comparison{medianCost(costs[0]), medianCost(costs[1]), median(ratios)}, nil
}

// measure takes one turn. It starts on a clean heap, so that no side collects the other's garbage.
func (m meter) measure(w work) (cost, error) {
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	runs, start := 0, time.Now()
	for ; runs == 0 || time.Since(start) < m.turn; runs++ {
		if err := w(); err != nil {
			return cost{}, err
		}
	}
	elapsed := time.Since(start)
	runtime.ReadMemStats(&after)
	return cost{elapsed / time.Duration(runs), float64(after.TotalAlloc-before.TotalAlloc) / float64(runs)}, nil
}

func medianCost(costs []cost) cost {
	var durations []time.Duration
	var bytes []float64
	for _, c := range costs {
		durations, bytes = append(durations, c.time), append(bytes, c.bytes)
	}
	return cost{median(durations), median(bytes)}
}

func median[T cmp.Ordered](values []T) T {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

// liveHeap is the memory that is still in use.
func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
