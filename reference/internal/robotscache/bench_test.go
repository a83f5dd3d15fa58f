package robotscache_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/benbjohnson/clock"

	"github.com/nodionbot/conformance/reference/internal/robotscache"
	"github.com/nodionbot/conformance/reference/internal/store"
)

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// BenchmarkMillionOrigins reports the live heap of the parsed files, and of their
// text in a memory store, and fails if either passes its limit. The runs with a
// tenth of the origins show how the time for each grows.
func BenchmarkMillionOrigins(b *testing.B) {
	var file strings.Builder
	file.WriteString("User-agent: *\nDisallow: /*.pdf$\n")
	for i := range 12 {
		fmt.Fprintf(&file, "Disallow: /section-%d/private/\n", i)
	}
	for _, kind := range []struct {
		name   string
		answer robotscache.Reading
	}{
		{"missing", missing},
		{"file", robotscache.Reading{Kind: robotscache.Found, Body: []byte(file.String())}},
	} {
		for _, origins := range []int{100_000, 1_000_000} {
			b.Run(fmt.Sprintf("%s/%d", kind.name, origins), func(b *testing.B) {
				for b.Loop() {
					fill(b, origins, &origin{answer: kind.answer})
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*origins), "ns/origin")
			})
		}
	}
}

func fill(b *testing.B, origins int, site *origin) {
	empty := liveHeap()
	memory := store.NewMemory(0)
	cache := robotscache.New(memory, clock.New(), robotscache.Options{})
	for i := range origins {
		rules, err := cache.Get(ctx, fmt.Sprintf("https://www.site-%d.test", i), site.read)
		if err != nil {
			b.Fatal(err)
		}
		rules.File.For("NodionBot").Check("/") // a group is compiled, and grows, on first use
	}
	both := liveHeap()
	cache.Close()
	storeAlone := liveHeap()
	runtime.KeepAlive(memory)

	for name, bytes := range map[string]int64{"cache": both - storeAlone, "store": storeAlone - empty} {
		b.ReportMetric(float64(bytes)/(1<<20), name+"-MiB")
		if bytes > store.DefaultCacheBytes {
			b.Errorf("the %s holds %d bytes, over its limit of %d", name, bytes, store.DefaultCacheBytes)
		}
	}
}

func BenchmarkWarmGet(b *testing.B) {
	cache := robotscache.New(store.NewMemory(0), clock.New(), robotscache.Options{})
	defer cache.Close()
	read := (&origin{answer: forbids}).read
	b.ReportAllocs()
	for b.Loop() {
		if _, err := cache.Get(ctx, originURL, read); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkNewAndClose(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		robotscache.New(store.NewMemory(0), clock.New(), robotscache.Options{}).Close()
	}
}
