// Package protocol holds the messages of adapter protocol v1, by which the
// harness drives a fetcher. Both sides import it, and package policy.
//
// Each side ignores the fields that it does not know.
package protocol

import (
	"time"

	"github.com/nodionbot/conformance/spec/policy"
)

// A Capability is an optional part of the protocol. A case that needs one that
// the target lacks is skipped.
type Capability string

// The capabilities that a target can declare.
const (
	CapClock     Capability = "clock"
	CapBlocklist Capability = "blocklist"
	CapTimeout   Capability = "timeout"
	CapMaxChars  Capability = "max_chars"
	CapBatch     Capability = "batch"
	CapFTP       Capability = "ftp"
	CapRender    Capability = "render"
	// These are what only a deployed service does.
	CapRestart   Capability = "restart"
	CapReplicas  Capability = "replicas"
	CapLiveBlock Capability = "live_block"
	CapAbandon   Capability = "abandon"
)

// Info is the reply to GET /v1/info.
type Info struct {
	Name         string       `json:"name"`
	Version      string       `json:"version"`
	Capabilities []Capability `json:"capabilities"`
	// MaxInstances is how many instances may be open at once; 0 means any number.
	MaxInstances int `json:"max_instances"`
	// Replicas is how many each instance has, under the capability "replicas"; 0 means 2.
	Replicas int `json:"replicas,omitempty"`
	// BlockWithinMS is how long, on an instance's clock, a block call may take to count on every replica.
	BlockWithinMS int `json:"block_within_ms,omitempty"`
}

// InstanceConfig is the body of POST /v1/instances. An instance is one fetcher
// with an empty cache and a clock of its own.
type InstanceConfig struct {
	// Profile names the promises under test; empty means "nodionbot".
	Profile string `json:"profile,omitempty"`
	// Token is the product token that the cases of profile "rfc9309" write into
	// robots.txt. A target with a fixed token ignores it.
	Token string `json:"token,omitempty"`
	// Policy is the resolved policy under test, which a target may ignore. Profile
	// names the built-in profile that it extends.
	Policy *policy.Policy `json:"policy,omitempty"`
	// Proxy is the URL of the forward proxy that every request must go through.
	Proxy string `json:"proxy"`
	// CAPEM is the certificate that signs every https origin behind Proxy.
	CAPEM string `json:"ca_pem"`
	// Now is where the clock stands until the next clock call.
	Now            time.Time `json:"now"`
	BlockedDomains []string  `json:"blocked_domains,omitempty"`
	// TimeoutMS limits each outgoing request, in real time; 0 means the target's default.
	TimeoutMS int `json:"timeout_ms,omitempty"`
}

// Created is the reply to POST /v1/instances.
type Created struct {
	ID string `json:"id"`
}

// ClockRequest is the body of POST /v1/instances/{id}/clock.
type ClockRequest struct {
	Now time.Time `json:"now"`
}

// FetchRequest is the body of POST /v1/instances/{id}/fetch.
type FetchRequest struct {
	URL string `json:"url"`
	// MaxChars limits the text, in Unicode code points; 0 means the target's default.
	MaxChars int `json:"max_chars,omitempty"`
	// Replica chooses the replica that answers, counted from 1; 0 means any.
	Replica int `json:"replica,omitempty"`
}

// BatchRequest is the body of POST /v1/instances/{id}/batch.
type BatchRequest struct {
	URLs     []string `json:"urls"`
	MaxChars int      `json:"max_chars,omitempty"`
	Replica  int      `json:"replica,omitempty"`
}

// BlockRequest is the body of POST /v1/instances/{id}/block.
type BlockRequest struct {
	Domains []string `json:"domains"`
}

// BatchReply holds one result for each URL of a BatchRequest, in the same order.
type BatchReply struct {
	Results []Result `json:"results"`
}

// ErrorReply is the body of a 4xx answer to a bad call. A refusal is a
// Result, never an ErrorReply.
type ErrorReply struct {
	Error string `json:"error"`
}
