// Package port finds ports for the programs that tests start.
package port

import (
	"math/rand/v2"
	"net"
	"strconv"
	"testing"
)

// The range lies below the system's ephemeral ports, any of which another listener could take before
// the program binds it.
const first, count = 20_000, 10_000

// Free gives a loopback port that was just opened and closed, and its address.
func Free(tb testing.TB) (port int, address string) {
	tb.Helper()
	for range 100 {
		port = first + rand.IntN(count)
		address = "127.0.0.1:" + strconv.Itoa(port)
		if listener, err := net.Listen("tcp", address); err == nil && listener.Close() == nil {
			return port, address
		}
	}
	tb.Fatal("no loopback port is free")
	return 0, ""
}
