// Package catalogue lists the things in an answer that real HTTP clients, caches and
// extractors react to. The entries are data, each with its source, in the YAML files here.
package catalogue

import (
	"embed"
	"fmt"
	"sync"

	"github.com/goccy/go-yaml"

	"github.com/nodionbot/conformance/fakeweb"
)

//go:embed *.yaml
var files embed.FS

// A Kind is a file of entries. It decides the answers on which they are served.
type Kind string

// The kinds, named as their files are.
const (
	Fields    Kind = "fields"
	Statuses  Kind = "statuses"
	Locations Kind = "locations"
	Disputed  Kind = "disputed"
	Forms     Kind = "forms"
	Leads     Kind = "leads"
	Pages     Kind = "pages"
)

// An Entry is a part of an answer. It is served on a site that forbids /private and reserves /withheld; the host
// closed.test forbids everything. In its texts, WORD is replaced by a unique word that the model traces into
// results, SERIAL by a unique number, DATE by a date after all earlier ones, and HOST by the answer's own host.
type Entry struct {
	Kind Kind `yaml:"-"`
	// Source names the document that defines it, or the software that is known for it.
	Source string

	Status int
	// Headers are whole lines, such as "Vary: Accept".
	Headers  []string
	Location string
	Type     string
	Charset  string
	Encoding string
	Delivery fakeweb.Delivery
	// Head and Body add markup to an ordinary page. Page replaces all of its body.
	Head, Body, Page string
	// Document replaces the whole page. HEAD marks the end of its head.
	Document string

	// Secure marks what counts only over https.
	Secure bool
	// Blocked marks an entry that a fetcher must ignore only because it leads to blocked.test, which
	// is on the blocklist.
	Blocked bool
	// Common marks the entries that are played even against a slow target, which starts a process for each call.
	Common bool
}

// Entries gives the whole catalogue.
var Entries = sync.OnceValue(func() (all []Entry) {
	for _, kind := range []Kind{Fields, Statuses, Locations, Disputed, Forms, Leads, Pages} {
		var entries []Entry
		text, err := files.ReadFile(string(kind) + ".yaml")
		if err == nil {
			err = yaml.UnmarshalWithOptions(text, &entries, yaml.Strict())
		}
		if err != nil {
			panic(fmt.Errorf("the catalogue of %s: %w", kind, err)) // the files are part of the program
		}
		for _, e := range entries {
			e.Kind = kind
			all = append(all, e)
		}
	}
	return all
})
