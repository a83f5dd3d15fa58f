package store

import (
	"context"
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
