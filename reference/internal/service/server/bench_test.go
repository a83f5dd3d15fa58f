package server_test

import (
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/nodionbot/conformance/reference/internal/fetch"
	"github.com/nodionbot/conformance/reference/internal/service/server"
	"github.com/nodionbot/conformance/reference/internal/state/store"
	"github.com/nodionbot/conformance/reference/internal/testing/storetest"
)

// BenchmarkSmallPage shows what the service adds to a bare request, and how much of that is the store's. Profile with it.
func BenchmarkSmallPage(b *testing.B) {
	text := strings.Repeat("Steep the tea. ", 70)
	origin := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, text) }))
	defer origin.Close()
	b.Run("bare origin", func(b *testing.B) { load(b, origin.URL, "") })
	b.Run("memory", func(b *testing.B) { load(b, serveOn(b, store.NewMemory(0)), `{"url": "`+origin.URL+`/page"}`) })
	b.Run("SQLite", func(b *testing.B) { load(b, serveOn(b, storetest.NewSQLite(b)), `{"url": "`+origin.URL+`/page"}`) })
}

func serveOn(b *testing.B, state store.Runtime) (url string) {
	s, err := server.New(server.Config{
		Fetch: fetch.Config{AllowPrivate: true, Store: state}, Store: monitor{}, Limits: server.DefaultLimits, Logger: slog.New(slog.DiscardHandler),
	})
	if err != nil {
		b.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		b.Fatal(err)
	}
	ctx, stop := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- s.Serve(ctx, listener) }()
	b.Cleanup(func() { stop(); <-ended })
	return "http://" + listener.Addr().String() + "/v1/fetch"
}

func load(b *testing.B, url, body string) {
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}}
	defer client.CloseIdleConnections()
	b.SetParallelism(4)
	b.ReportAllocs()
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			resp, err := client.Post(url, "application/json", strings.NewReader(body))
			if err != nil {
				b.Error(err)
				return
			}
			reply, _ := io.ReadAll(resp.Body)
			if resp.Body.Close(); !strings.Contains(string(reply), "Steep the tea.") {
				b.Errorf("the reply is %s", reply)
				return
			}
		}
	})
}
