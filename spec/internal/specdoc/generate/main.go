// Generate writes SPEC.md. Run it with `go generate ./spec/internal/specdoc`.
package main

import (
	"log"
	"os"

	"github.com/nodionbot/conformance/spec/internal/specdoc"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: generate MUTANTS.json SPEC.md")
	}
	mutantCounts, err := os.ReadFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	document, err := specdoc.Document(mutantCounts)
	if err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(os.Args[2], []byte(document), 0o644); err != nil {
		log.Fatal(err)
	}
}
