// Package storetest starts real Redis servers for tests. Its own tests hold what
// must be true of every store.
package storetest

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/nodionbot/conformance/internal/testing/port"
	"github.com/nodionbot/conformance/reference/internal/testing/testenv"
	"github.com/nodionbot/conformance/reference/redisstore"
)

const fleetSettings = `databases 4096
save ""
appendonly yes
appendfsync always
maxmemory-policy noeviction
repl-diskless-sync-delay 0`

// A Redis is a redis-server on loopback.
type Redis struct {
	tb       testing.TB
	dir      string
	sentinel bool
	process  *exec.Cmd
	lastDB   atomic.Int64

	Port int
}

// StartRedis starts a server that is set up as a fleet needs it, and ends with the
// test; under Ginkgo, pass GinkgoTB(). settings are further lines of redis.conf, with
// $PORT for its port. Without the program the test is skipped, or fails if CI is true.
func StartRedis(tb testing.TB, settings ...string) *Redis {
	tb.Helper()
	return launch(&Redis{tb: tb}, fleetSettings+"\n"+strings.Join(settings, "\n"))
}

func launch(r *Redis, settings string) *Redis {
	r.tb.Helper()
	testenv.Program(r.tb, "redis-server")
	r.dir = r.tb.TempDir()
	r.tb.Cleanup(r.Kill)
	r.Port, _ = port.Free(r.tb)
	text := fmt.Sprintf("bind 127.0.0.1\nport $PORT\ndir %q\n%s\n", r.dir, settings)
	if err := os.WriteFile(r.configFile(), []byte(strings.ReplaceAll(text, "$PORT", strconv.Itoa(r.Port))), 0o600); err != nil {
		r.tb.Fatal(err)
	}
	if err := r.start(); err != nil {
		r.tb.Fatal(err)
	}
	return r
}

func (r *Redis) configFile() string { return filepath.Join(r.dir, "redis.conf") }

// Addr returns the server's host and port.
func (r *Redis) Addr() string { return fmt.Sprintf("127.0.0.1:%d", r.Port) }

// NewURL returns the URL of a database that no earlier call has given out.
func (r *Redis) NewURL() string { return fmt.Sprintf("redis://%s/%d", r.Addr(), r.lastDB.Add(1)) }

// NewState is NewURL for a database that holds an empty state.
func (r *Redis) NewState() string {
	r.tb.Helper()
	url := r.NewURL()
	state, err := redisstore.Open(context.Background(), url)
	if err != nil {
		r.tb.Fatal(err)
	}
	state.Close()
	return url
}

// Admin returns a client of the first database that NewURL gives out. It ends with the test.
func (r *Redis) Admin() *redis.Client {
	client := redis.NewClient(&redis.Options{Addr: r.Addr(), DB: 1})
	r.tb.Cleanup(func() { client.Close() })
	return client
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
	process, ready := exec.Command("redis-server", r.configFile()), "Ready to accept connections"
	if r.sentinel {
		process.Args, ready = append(process.Args, "--sentinel"), "+monitor"
	}
	output, err := process.StdoutPipe()
	if err != nil {
		return err
	}
	process.Stderr = process.Stdout
	if err := process.Start(); err != nil {
		return err
	}
	r.process = process
	var said strings.Builder
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if strings.Contains(lines.Text(), ready) {
			go io.Copy(io.Discard, output) //nolint:errcheck // it only keeps the pipe from filling up
			return nil
		}
		fmt.Fprintln(&said, lines.Text())
	}
	r.Kill()
	return fmt.Errorf("redis-server did not start:\n%s", &said)
}
