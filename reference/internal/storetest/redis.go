// Package storetest starts a real Redis for tests. Its own tests hold what must
// be true of every store.
package storetest

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os/exec"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/nodionbot/conformance/reference/internal/testenv"
)

const redisDatabases = 4096

// A Redis is a redis-server on loopback, set up as a fleet needs it.
type Redis struct {
	tb      testing.TB
	dir     string
	port    int
	process *exec.Cmd
	lastDB  atomic.Int64
}

// StartRedis starts a server that ends with the test; under Ginkgo, pass
// GinkgoTB(). Without the program the test is skipped, or fails if CI is true.
func StartRedis(tb testing.TB) *Redis {
	tb.Helper()
	testenv.Program(tb, "redis-server")
	r := &Redis{tb: tb, dir: tb.TempDir()}
	tb.Cleanup(r.Kill)
	var err error
	// Another process may take the free port before Redis does.
	for range 5 {
		if r.port, err = freePort(); err == nil {
			if err = r.start(); err == nil {
				return r
			}
		}
	}
	tb.Fatal(err)
	return nil
}

// NewURL returns the URL of a database that no earlier call has given out.
func (r *Redis) NewURL() string {
	return fmt.Sprintf("redis://127.0.0.1:%d/%d", r.port, r.lastDB.Add(1))
}

// Kill ends the server as kill -9 does.
func (r *Redis) Kill() {
	if r.process != nil {
		_ = r.process.Process.Kill() // it may have ended by itself
		_ = r.process.Wait()
		r.process = nil
	}
}

// Restart kills the server if it runs, and starts it on the same port and data.
func (r *Redis) Restart() {
	r.tb.Helper()
	r.Kill()
	if err := r.start(); err != nil {
		r.tb.Fatal(err)
	}
}

func (r *Redis) start() error {
	process := exec.Command("redis-server", "--bind", "127.0.0.1", "--port", strconv.Itoa(r.port),
		"--dir", r.dir, "--databases", strconv.Itoa(redisDatabases), "--save", "",
		"--appendonly", "yes", "--appendfsync", "always", "--maxmemory-policy", "noeviction")
	output, err := process.StdoutPipe()
	if err != nil {
		return err
	}
	if err := process.Start(); err != nil {
		return err
	}
	r.process = process
	var said strings.Builder
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if strings.Contains(lines.Text(), "Ready to accept connections") {
			go io.Copy(io.Discard, output) //nolint:errcheck // it only keeps the pipe from filling up
			return nil
		}
		fmt.Fprintln(&said, lines.Text())
	}
	r.Kill()
	return fmt.Errorf("redis-server did not start:\n%s", &said)
}

func freePort() (int, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port, nil
}
