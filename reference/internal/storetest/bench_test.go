package storetest_test

import (
	"testing"
	"time"

	"github.com/nodionbot/conformance/reference/internal/store"
)

// BenchmarkAppendLog sets one writer beside many, who share their commits.
func BenchmarkAppendLog(b *testing.B) {
	for _, backend := range backends {
		b.Run(backend.name, func(b *testing.B) {
			handle, err := backend.open(backend.start(b)())
			if err != nil {
				b.Fatal(err)
			}
			defer handle.Close()
			log := store.Unwrap(handle)
			add := func() {
				log.AppendLog(store.Entry{Time: time.Now(), Kind: store.KindPage, URL: pageURL, Sent: true, Status: 200, Outcome: "delivered"})
			}
			b.Run("alone", func(b *testing.B) {
				for b.Loop() {
					add()
				}
			})
			b.Run("crowd", func(b *testing.B) {
				b.SetParallelism(32)
				b.RunParallel(func(pb *testing.PB) {
					for pb.Next() {
						add()
					}
				})
			})
			if err := log.LogReady(); err != nil {
				b.Fatal(err)
			}
		})
	}
}
