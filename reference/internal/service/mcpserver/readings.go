package mcpserver

import (
	"crypto/sha256"

	"github.com/maypok86/otter/v2"

	"github.com/nodionbot/conformance/reference/internal/fetch"
)

const maxReadings = 4096

// readings notices that a page has changed between two of its parts. A call may bring the hash that
// the part before it had. Models often leave it out, so the hash is also remembered for each offset handed out.
type readings struct{ hashes *otter.Cache[place, string] }

// A place is an offset in one form of a page's text.
type place struct {
	url     [sha256.Size]byte // a URL may be 16 KiB long
	main    bool
	noLinks bool
	offset  int
}

func newReadings() readings {
	return readings{otter.Must(&otter.Options[place, string]{MaximumSize: maxReadings})}
}

func placeOf(args arguments, offset int) place {
	return place{sha256.Sum256([]byte(args.url)), args.Content == fetch.ContentMain, args.NoLinks, offset}
}

// changed reports whether result is of another text than the one that the caller was reading.
func (r readings) changed(args arguments, result fetch.Result) bool {
	before := args.sha256
	if before == "" {
		before, _ = r.hashes.GetIfPresent(placeOf(args, args.Offset))
	}
	return before != "" && result.SHA256 != "" && result.SHA256 != before
}

func (r readings) remember(args arguments, result fetch.Result) {
	if result.Truncated {
		r.hashes.Set(placeOf(args, result.NextOffset), result.SHA256)
	}
}
