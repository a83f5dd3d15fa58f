package reference_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/nodionbot/conformance/reference"
	"github.com/nodionbot/conformance/spec/protocol"
)

func exampleSite() *httptest.Server {
	pages := map[string]string{
		"/robots.txt": "User-agent: NodionBot\nDisallow: /account/\n",
		"/tea":        "<html><h1>Tea</h1><p>Steep for three minutes.",
		"/reserved":   `<html><meta name="tdm-reservation" content="1"><p>Not for machines.`,
	}
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, pages[r.URL.Path])
	}))
}

func Example() {
	site := exampleSite()
	defer site.Close()

	fetcher, err := reference.New(reference.Config{AllowPrivate: true}) // the site is on loopback
	if err != nil {
		log.Print(err)
		return
	}
	defer fetcher.Close()

	for _, path := range []string{"/tea", "/account/me", "/reserved"} {
		result := fetcher.Fetch(context.Background(), site.URL+path, reference.Options{})
		if result.Outcome == protocol.Delivered {
			fmt.Println(result.Text)
		} else {
			fmt.Println(path, result.Outcome, result.Reason, result.Rule)
		}
	}
	// Output:
	// # Tea
	//
	// Steep for three minutes.
	// /account/me refused robots_disallow match.longest
	// /reserved withheld tdm_reservation tdm.meta
}

func ExampleFetcher_Fetch_inParts() {
	site := exampleSite()
	defer site.Close()

	fetcher, err := reference.New(reference.Config{AllowPrivate: true})
	if err != nil {
		log.Print(err)
		return
	}
	defer fetcher.Close()

	opts := reference.Options{MaxChars: 16}
	for {
		part := fetcher.Fetch(context.Background(), site.URL+"/tea", opts)
		fmt.Printf("%q\n", part.Text)
		if !part.Truncated {
			break
		}
		opts.Offset = part.NextOffset
	}
	// Output:
	// "# Tea\n\nSteep for"
	// " three minutes."
}
