// Package seccomp builds the filters by which Linux on amd64 hands chosen system
// calls to a supervisor, and lets that reach the caller's files.
package seccomp
