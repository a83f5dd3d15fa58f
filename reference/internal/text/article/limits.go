package article

import (
	"bytes"
	"context"
	"errors"
	"io"
	"runtime/metrics"
	"time"

	"golang.org/x/net/html"
)

const (
	// Limits on building the tree.
	maxParseTime = 5 * time.Second
	maxAllocated = 256 << 20

	// Limits on the tree. The library reads an element's text again for each element around it,
	// so its work is the sum of each node's size times its depth.
	maxNodes      = 150_000
	maxWork       = 200 << 20
	nodeWork      = 32 // a node without text counts as this many bytes
	maxAttributes = 256
)

var errTooCostly = errors.New("the page takes too much to parse")

// A guardedReader stops the HTML parser, which has no limits of its own. The standard makes it copy
// each unclosed <b> or <i> into every later paragraph, so a page of 100 KB can grow to gigabytes.
type guardedReader struct {
	ctx            context.Context
	rest           []byte
	start, checked time.Time
	allocated      uint64 // at the start
}

func newGuardedReader(ctx context.Context, source []byte) *guardedReader {
	now := time.Now()
	return &guardedReader{ctx: ctx, rest: source, start: now, checked: now, allocated: allocatedBytes()}
}

// Read gives one tag at a time, so that the parser cannot get far between two checks.
func (r *guardedReader) Read(p []byte) (int, error) {
	if len(r.rest) == 0 {
		return 0, io.EOF
	}
	if time.Since(r.checked) > time.Millisecond {
		r.checked = time.Now()
		if r.ctx.Err() != nil || r.checked.Sub(r.start) > maxParseTime || allocatedBytes() > r.allocated+maxAllocated {
			return 0, errTooCostly
		}
	}
	n := min(len(p), len(r.rest))
	if i := bytes.IndexByte(r.rest[:n], '>'); i >= 0 {
		n = i + 1
	}
	r.rest = r.rest[copy(p, r.rest[:n]):]
	return n, nil
}

// allocatedBytes is the whole process's, since Go does not count memory by goroutine.
// The heap's size would not do: a tree can grow unseen while other trees are collected.
func allocatedBytes() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// affordable reports whether the library can work through a tree in about a second.
func affordable(doc *html.Node, sourceLen int) bool {
	nodes, size, work := 0, 0, 0
	var visit func(n *html.Node, depth int) bool
	visit = func(n *html.Node, depth int) bool {
		nodes++
		work += depth * (nodeWork + len(n.Data))
		for _, a := range n.Attr {
			size += len(a.Key) + len(a.Val)
		}
		// Attributes outgrow the source only where the parser has copied them.
		if nodes > maxNodes || work > maxWork || size > 2*sourceLen || len(n.Attr) > maxAttributes {
			return false
		}
		for child := range n.ChildNodes() {
			if !visit(child, depth+1) {
				return false
			}
		}
		return true
	}
	return visit(doc, 0)
}
