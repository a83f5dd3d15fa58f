// Package scope enumerates every short robots.txt pattern, pair of rules and file of groups, each with the paths
// to test. Most bugs show on a small input (the small-scope hypothesis), so trying all of them finds bugs that
// no author has thought of.
package scope

import (
	"iter"
	"math/rand/v2"
)

// A Trial is some lines of robots.txt, with the paths that test them.
type Trial struct {
	Lines, Paths []string
}

// A Depth says how many of the inputs are listed. Each depth includes those of the one before.
type Depth int

const (
	// Sparse is what a run can afford where each call starts a process.
	Sparse Depth = iota
	// Covering has each feature of the inputs at least once, and each pair of the features that matter most.
	Covering
	// Whole is all of it.
	Whole
)

// words yields every sequence of so many units, in the order of the alphabet.
func words[T any](alphabet []T, length int) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		if length == 0 {
			yield(nil)
			return
		}
		for start := range words(alphabet, length-1) {
			for _, unit := range alphabet {
				if !yield(append(start[:len(start):len(start)], unit)) {
					return
				}
			}
		}
	}
}

// cover picks items greedily until every feature occurs in a picked one, and returns the rest too. It takes them
// in a fixed random order, since neighbours in a list share most features.
func cover[T any](items []T, features func(T) []string) (picked, rest []T) {
	seen := map[string]bool{}
	for _, i := range rand.New(rand.NewPCG(0, 0)).Perm(len(items)) {
		known := len(seen)
		for _, feature := range features(items[i]) {
			seen[feature] = true
		}
		if len(seen) > known {
			picked = append(picked, items[i])
		} else {
			rest = append(rest, items[i])
		}
	}
	return picked, rest
}
