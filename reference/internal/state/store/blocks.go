package store

import (
	"context"
	"strings"
	"time"
)

// A Proof says how an owner showed control of a domain.
type Proof string

// The proofs that the policy names.
const (
	ProofDNS   Proof = "dns"
	ProofEmail Proof = "email"
)

// A Block bars a domain and its subdomains.
type Block struct {
	Domain string    `json:"domain"`
	Added  time.Time `json:"added"`
	// Proof is empty when the operator asked for none.
	Proof Proof `json:"proof,omitempty"`
	// Evidence is the sender's address, or the name of the TXT record.
	Evidence string `json:"evidence,omitempty"`
	Note     string `json:"note,omitempty"`
}

// noteSeparator stands between the notes of several requests.
const noteSeparator = "; "

// Merge returns b with what a further request for its domain adds. The block keeps the earlier
// date and its first proof. The other's note, and any other proof, join its note.
func (b Block) Merge(other Block) Block {
	if b.Added.IsZero() || !other.Added.IsZero() && other.Added.Before(b.Added) {
		b.Added = other.Added
	}
	if b.Proof == "" {
		b.Proof, b.Evidence = other.Proof, other.Evidence
	} else if other.Proof != "" && other.ProofText() != b.ProofText() {
		b.addNote(other.ProofText())
	}
	b.addNote(other.Note)
	return b
}

// addNote appends a note unless the block has it already, so that running a command twice changes nothing.
func (b *Block) addNote(note string) {
	holds := func(whole, part string) bool {
		return part == "" || strings.Contains(noteSeparator+whole+noteSeparator, noteSeparator+part+noteSeparator)
	}
	switch {
	case holds(b.Note, note):
	case holds(note, b.Note):
		b.Note = note
	default:
		b.Note += noteSeparator + note
	}
}

// ProofText describes b's proof, which it must have.
func (b Block) ProofText() string { return "proof by " + string(b.Proof) + ": " + b.Evidence }

// ByDomain indexes blocks.
func ByDomain(blocks []Block) map[string]Block {
	index := make(map[string]Block, len(blocks))
	for _, block := range blocks {
		index[block.Domain] = block
	}
	return index
}

// Domains returns the domain of each block.
func Domains(blocks []Block) []string {
	domains := make([]string, len(blocks))
	for i, block := range blocks {
		domains[i] = block.Domain
	}
	return domains
}

// A BlockFinder looks in the blocklist. Domains are given in their normal form.
type BlockFinder interface {
	// FindBlocks returns the blocks of exactly these domains, in their order.
	FindBlocks(ctx context.Context, domains []string) ([]Block, error)
}

// Blocks keeps the blocklist.
type Blocks interface {
	BlockFinder
	// PutBlocks stores all of blocks or none, replacing those of the same domains.
	PutBlocks(ctx context.Context, blocks []Block) error
	// UpdateBlocks finds the blocks of domains, and stores what change makes of them, with no
	// other change in between. It may call change again, which must not use the store.
	UpdateBlocks(ctx context.Context, domains []string, change func(listed []Block) []Block) error
	// RemoveBlock reports whether domain was listed.
	RemoveBlock(ctx context.Context, domain string) (bool, error)
	// ListBlocks returns every block, sorted by domain.
	ListBlocks(ctx context.Context) ([]Block, error)
}

// A Token is the value that a domain's owner was asked to publish in DNS.
type Token struct {
	Value   string    `json:"value"`
	Expires time.Time `json:"expires"`
}

// Tokens keeps one ownership token for each domain, until it expires.
type Tokens interface {
	PutToken(ctx context.Context, domain string, token Token) error
	// LoadToken returns the zero Token if domain has none.
	LoadToken(ctx context.Context, domain string) (Token, error)
	RemoveToken(ctx context.Context, domain string) error
}
