package sqlitestore_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/nodionbot/conformance/reference"
	"github.com/nodionbot/conformance/reference/sqlitestore"
)

func ExampleOpen() {
	dir, err := os.MkdirTemp("", "nodionbot")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(dir)

	state, err := sqlitestore.Open(dir)
	if err != nil {
		log.Panic(err)
	}
	defer state.Close()
	fetcher, err := reference.New(reference.Config{Store: state, BlockedDomains: []string{"example.test"}})
	if err != nil {
		log.Panic(err)
	}
	defer fetcher.Close()

	// "nodionbot log --state DIR" would now show this refusal.
	result := fetcher.Fetch(context.Background(), "https://www.example.test/", reference.Options{})
	fmt.Println(result.Outcome, result.Rule)
	// Output: refused block.subdomains
}
