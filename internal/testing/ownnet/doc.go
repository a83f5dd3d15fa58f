// Package ownnet gives tests a small internet of their own, on Linux: a network namespace
// with a DNS server, a wildcard record and a CA. The machine's ports, resolver and trust stay untouched.
package ownnet
