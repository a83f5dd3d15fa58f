// Command service serves the reference fetcher with its state in memory, as its
// adapter does, so that the benchmark can judge the same code in both ways.
package main

import (
	"encoding/json"
	"log"
	"net/http"
	"net/url"
	"os"

	"github.com/nodionbot/conformance/reference"
)

func main() {
	proxy, err := url.Parse(os.Getenv("http_proxy"))
	if err != nil || len(os.Args) != 2 {
		log.Fatal("usage: http_proxy=URL service HOST:PORT")
	}
	fetcher, err := reference.New(reference.Config{Proxy: proxy})
	if err != nil {
		log.Fatal(err)
	}
	log.Fatal(http.ListenAndServe(os.Args[1], http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var call struct {
			URL   string
			URLs  []string
			Limit int
		}
		var reply any
		err := json.NewDecoder(r.Body).Decode(&call)
		switch options := (reference.Options{MaxChars: call.Limit}); {
		case err != nil:
		case call.URLs != nil:
			reply, err = fetcher.Batch(r.Context(), call.URLs, options)
		default:
			reply = fetcher.Fetch(r.Context(), call.URL, options)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		_ = json.NewEncoder(w).Encode(reply) // the caller may have hung up
	})))
}
