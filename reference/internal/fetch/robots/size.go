package robots

import "strings"

// Upper bounds, in bytes, with room for the allocator's rounding and for the
// spare capacity of slices and maps.
const (
	fileCost    = 512
	recordCost  = 96
	agentCost   = 384 // a Group and its entry in the map
	groupCost   = 768 // a compiled group without rules
	patternCost = 320
	pieceCost   = 64
)

// sizedGroups is how many compiled groups Size allows for. A crawler consults
// no more: its own, a fallback, "*" and a token for usage.
const sizedGroups = 4

// Size is an upper estimate of the bytes that f retains, with up to four of its
// groups in use. It never changes.
func (f *File) Size() int {
	if f == nil {
		return 0
	}
	return f.size
}

func (f *File) estimateSize(textBytes int) int {
	costBefore := make([]int, len(f.records)+1)
	for i, r := range f.records {
		costBefore[i+1] = costBefore[i]
		if r.IsRule() || r.Kind == ContentSignal || r.Kind == ContentUsage {
			costBefore[i+1] += compiledCost(r.Value)
		}
	}
	var all, largest int64
	for _, g := range f.groups {
		cost := int64(groupCost)
		for _, s := range g.spans {
			cost += int64(costBefore[s.end] - costBefore[s.start])
		}
		all, largest = all+cost, max(largest, cost)
	}
	parsed := fileCost + 2*textBytes + recordCost*cap(f.records) + agentCost*len(f.groups)
	return parsed + int(min(all, sizedGroups*largest))
}

// compiledCost allows for two spellings of a pattern, in which every byte may become an escape.
func compiledCost(pattern string) int {
	return patternCost + pieceCost*strings.Count(pattern, "*") + 2*len("%XX")*len(pattern)
}
