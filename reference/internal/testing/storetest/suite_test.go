package storetest_test

import (
	"context"
	"crypto/rand"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/redis/go-redis/v9/logging"

	"github.com/nodionbot/conformance/reference"
	"github.com/nodionbot/conformance/reference/adapter"
	"github.com/nodionbot/conformance/reference/cli"
	"github.com/nodionbot/conformance/reference/internal/state/store"
	"github.com/nodionbot/conformance/reference/internal/testing/storetest"
	"github.com/nodionbot/conformance/reference/redisstore"
	"github.com/nodionbot/conformance/reference/sqlitestore"
	"github.com/nodionbot/conformance/spec"
)

// playCommand makes this binary nodionbot, which gives real processes without a build.
const playCommand = "STORETEST_PLAY_NODIONBOT"

func TestMain(m *testing.M) {
	if os.Getenv(playCommand) != "" {
		os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
	}
	m.Run()
}

func TestStores(t *testing.T) {
	logging.Disable()
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(time.Minute)
	suite, reporter := GinkgoConfiguration()
	if testing.Short() && suite.LabelFilter == "" {
		// The other conformance cases only store one robots.txt and read it back, and each waits for the disk.
		suite.LabelFilter = `!suite || model || written && (cache || outage || block || robots)`
	}
	RunSpecs(t, "stores", suite, reporter)
}

var ctx = context.Background()

// A backend is a kind of store.
type backend struct {
	name, flag string
	otherFlags []string
	// start returns a source of locations that hold no state yet.
	start func(testing.TB) (newLocation func() string)
	open  func(location string) (*store.Handle, error)
}

var (
	inSQLite = backend{
		name: "SQLite", flag: "--state",
		start: func(tb testing.TB) func() string {
			parent := tb.TempDir()
			return func() string { return filepath.Join(parent, rand.Text()) }
		},
		open: sqlitestore.Open,
	}
	inRedis = backend{
		name: "Redis", flag: "--redis",
		start: func(tb testing.TB) func() string { return storetest.StartRedis(tb).NewURL },
		open:  func(url string) (*store.Handle, error) { return redisstore.Open(ctx, url) },
	}

	// inVolatileRedis accepts any settings.
	inVolatileRedis = backend{
		name: "a volatile Redis", flag: "--redis", otherFlags: []string{"--allow-volatile"},
		open: func(url string) (*store.Handle, error) { return redisstore.Open(ctx, url, redisstore.AllowVolatile()) },
	}

	backends = []backend{inSQLite, inRedis}
)

func (b backend) newLocation() string { return b.start(GinkgoTB())() }

// newState returns the location of an empty state.
func (b backend) newState() string {
	GinkgoHelper()
	location := b.newLocation()
	Expect(b.run(location, "state", "init")).To(exit(0, ""))
	return location
}

func (b backend) mustOpen(location string) store.Store {
	GinkgoHelper()
	handle, err := b.open(location)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(handle.Close)
	return store.Unwrap(handle)
}

func search(log store.Log, query store.Query) []store.Entry {
	GinkgoHelper()
	var entries []store.Entry
	for entry, err := range log.SearchLog(ctx, query) {
		Expect(err).NotTo(HaveOccurred())
		entries = append(entries, entry)
	}
	return entries
}

// The tests of package spec play the same cases on the memory store.
var _ = Describe("the conformance suite", Label("suite"), func() {
	var require []string
	if testing.Short() {
		require = []string{"none"} // the model judges all rules, but only some families are played
	}
	for _, b := range backends {
		Describe("on "+b.name, func() {
			spec.Describe(spec.Config{Strict: true, Require: require, Target: func() string {
				newLocation := b.start(GinkgoTB())
				handler := adapter.New(adapter.Config{OpenStore: func() (*reference.Store, error) { return b.open(newLocation()) }})
				server := httptest.NewServer(handler)
				DeferCleanup(server.Close)
				DeferCleanup(handler.Close)
				return server.URL
			}})
		})
	}
})
