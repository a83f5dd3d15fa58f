package reference_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/nodionbot/conformance/reference"
)

// BenchmarkWarmFetch reports the speed of a fetch with every check as a share of
// a bare net/http GET's. The two take turns, and the median leaves out a busy machine's pauses.
func BenchmarkWarmFetch(b *testing.B) {
	const text = "Steep the leaves for three minutes, then pour."
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		if r.URL.Path == "/robots.txt" {
			_, _ = io.WriteString(w, "User-agent: *\nDisallow: /account/\nAllow: /\n")
		} else {
			_, _ = io.WriteString(w, text)
		}
	}))
	defer site.Close()
	page := site.URL + "/pages/tea"
	fetcher, err := reference.New(reference.Config{AllowPrivate: true})
	if err != nil {
		b.Fatal(err)
	}
	defer fetcher.Close()

	get := func(client *http.Client) string {
		resp, err := client.Get(page)
		if err != nil {
			return err.Error()
		}
		defer resp.Body.Close()
		body, _ := io.ReadAll(resp.Body)
		return string(body)
	}
	checked := func() string { return fetcher.Fetch(context.Background(), page, reference.Options{}).Text }
	turn := func(b *testing.B, fetch func() string) float64 {
		start := time.Now()
		for range 10 {
			if got := fetch(); got != text {
				b.Fatalf("got %q", got)
			}
		}
		return time.Since(start).Seconds()
	}

	for _, timeout := range []time.Duration{0, 15 * time.Second} {
		client := &http.Client{Transport: site.Client().Transport, Timeout: timeout}
		b.Run("client-timeout="+timeout.String(), func(b *testing.B) {
			var ratios []float64
			for b.Loop() {
				ratios = append(ratios, turn(b, func() string { return get(client) })/turn(b, checked))
			}
			slices.Sort(ratios)
			b.ReportMetric(ratios[len(ratios)/2], "x-net/http")
		})
	}
}
