package sqlitestore_test

import (
	"bytes"
	"context"
	"database/sql"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gleak"

	"github.com/nodionbot/conformance/reference/internal/state/store"
	"github.com/nodionbot/conformance/reference/sqlitestore"
)

// Package storetest holds the contract, and the tests with separate processes.
func TestSQLiteStore(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(time.Minute)
	RunSpecs(t, "sqlitestore")
}

var _ = Describe("a state folder", func() {
	var (
		ctx = context.Background()
		dir string
	)
	BeforeEach(func() { dir = filepath.Join(GinkgoT().TempDir(), "state") })
	use := func(work func(store.Store)) {
		GinkgoHelper()
		handle, err := sqlitestore.Open(dir)
		Expect(err).NotTo(HaveOccurred())
		work(store.Unwrap(handle))
		Expect(handle.Close()).To(Succeed())
	}
	create := func() { use(func(s store.Store) { Expect(s.Ping(ctx)).To(Succeed()) }) }
	direct := func(file string) *sql.DB {
		db, err := sql.Open("sqlite", filepath.Join(dir, file)+"?_busy_timeout=30000")
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(db.Close)
		return db
	}
	count := func(db *sql.DB, table string) (rows int, err error) {
		err = db.QueryRow(`SELECT count(*) FROM ` + table).Scan(&rows)
		return rows, err
	}

	It("may have any name, is private, and leaves no goroutine", func() {
		dir = filepath.Join(dir, "a b#c%41&ż")
		before := gleak.Goroutines()
		create()
		Eventually(gleak.Goroutines).ShouldNot(gleak.HaveLeaked(before))
		info, err := os.Stat(filepath.Join(dir, "log.db"))
		Expect(err).NotTo(HaveOccurred())
		Expect(info.Size()).To(BeNumerically(">", 0))
		if runtime.GOOS != "windows" {
			Expect(info.Mode().Perm()).To(Equal(os.FileMode(0o600)))
		}
	})

	It("can be created by many at once", func() {
		for range 10 {
			dir += "x"
			var all sync.WaitGroup
			for range 6 {
				all.Go(func() {
					defer GinkgoRecover()
					create()
				})
			}
			all.Wait()
		}
	})

	DescribeTable("is refused, and left as it is, when a later release wrote",
		func(file string) {
			create()
			db := direct(file)
			Expect(db.Exec(`PRAGMA user_version = 2`)).Error().NotTo(HaveOccurred())
			Expect(sqlitestore.Open(dir)).Error().To(MatchError(ContainSubstring(file + ": the state has format version 2")))
			var version int
			Expect(db.QueryRow(`PRAGMA user_version`).Scan(&version)).To(Succeed())
			Expect(version).To(Equal(2))
		},
		Entry(nil, "state.db"), Entry(nil, "log.db"),
	)

	It("is refused, and left as it is, when a file is no database", func() {
		create()
		path := filepath.Join(dir, "state.db")
		Expect(os.WriteFile(path, []byte("some other file"), 0o600)).To(Succeed())
		Expect(sqlitestore.Open(dir)).Error().To(MatchError(ContainSubstring("not a database")))
		Expect(os.ReadFile(path)).To(BeEquivalentTo("some other file"))
	})

	It("is restored from a backup, with readers that no writer holds up", func() {
		use(func(s store.Store) { Expect(s.PutBlocks(ctx, []store.Block{{Domain: "a.test"}})).To(Succeed()) })
		original := direct("state.db")
		dir = GinkgoT().TempDir()
		Expect(original.Exec(`VACUUM INTO ?`, filepath.Join(dir, "state.db"))).Error().NotTo(HaveOccurred())
		create()

		writer := direct("state.db")
		Expect(writer.Exec(`BEGIN EXCLUSIVE`)).Error().NotTo(HaveOccurred())
		use(func(s store.Store) { Expect(s.ListBlocks(ctx)).To(HaveLen(1)) })
	})

	overwrite := func(offset int64, data []byte) {
		GinkgoHelper()
		file, err := os.OpenFile(filepath.Join(dir, "state.db"), os.O_WRONLY, 0)
		Expect(err).NotTo(HaveOccurred())
		defer file.Close()
		Expect(file.WriteAt(data, offset)).To(Equal(len(data)))
	}

	It("can be read, but fails a ping, when it is read-only", func() {
		use(func(s store.Store) { Expect(s.PutBlocks(ctx, []store.Block{{Domain: "a.test"}})).To(Succeed()) })
		const writeVersion = 18 // a later one makes a file read-only, for root too
		overwrite(writeVersion, []byte{3})
		use(func(s store.Store) {
			Expect(s.ListBlocks(ctx)).To(HaveLen(1))
			Expect(s.Ping(ctx)).To(MatchError(ContainSubstring("state.db: attempt to write a readonly database")))
		})
	})

	It("fails a ping for damage that no call has met, and is kept aside by a recovery", func() {
		use(func(s store.Store) {
			Expect(s.ImportRobots(ctx, map[string]store.Record{"https://a.test": {Body: make([]byte, 400_000)}})).To(Succeed())
		})
		overwrite(200<<10, bytes.Repeat([]byte{0xff}, 8192))
		use(func(s store.Store) {
			Expect(s.Describe(ctx)).Error().NotTo(HaveOccurred())
			Expect(s.Ping(ctx)).To(MatchError(ContainSubstring("state.db is damaged")))
		})
		Expect(sqlitestore.Recover(dir, nil)).To(Succeed())
		Expect(filepath.Glob(filepath.Join(dir, "state.db.lost-*"))).To(HaveLen(1))
		create()
	})

	It("fails a ping when it is overwritten while in use", func() {
		create()
		use(func(s store.Store) {
			Expect(s.Ping(ctx)).To(Succeed())
			overwrite(0, bytes.Repeat([]byte{0xff}, 32<<10))
			Expect(s.Ping(ctx)).To(MatchError(ContainSubstring("state.db is damaged")))
		})
	})

	It("is searched in pages, between which a stalled reader lets the write-ahead log be reused", func() {
		use(func(s store.Store) {
			now, entries := time.Now(), make([]store.Entry, 2500)
			for i := range entries {
				entries[i] = store.Entry{Time: now.Add(time.Duration(i/1200) * time.Second), Status: i}
			}
			Expect(s.ImportLog(entries)).To(Succeed())
			next := 0
			for entry, err := range s.SearchLog(ctx, store.Query{To: store.EndOfTime}) {
				Expect(entry.Status, err).To(Equal(next))
				if next++; next == 1 {
					var busy, frames, moved int
					Expect(direct("log.db").QueryRow(`PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, &frames, &moved)).To(Succeed())
					Expect(busy).To(BeZero())
				}
			}
			Expect(next).To(Equal(len(entries)))
		})
	})

	It("shrinks a write-ahead log that has been stretched", func() {
		use(func(s store.Store) {
			walSize := func() (int64, error) {
				s.AppendLog(store.Entry{Time: time.Now()})
				info, err := os.Stat(filepath.Join(dir, "log.db-wal"))
				Expect(err).NotTo(HaveOccurred())
				return info.Size(), err
			}
			Expect(direct("log.db").Exec(`INSERT INTO log VALUES (?, '', hex(zeroblob(6000000)))`, time.Now().UnixMicro())).Error().NotTo(HaveOccurred())
			Eventually(walSize).Should(BeNumerically("<=", 8<<20))
		})
	})

	It("stores no block of a list that fails halfway", func() {
		create()
		Expect(direct("state.db").Exec(`CREATE TRIGGER fail BEFORE INSERT ON blocks WHEN new.domain = 'b.test'
			BEGIN SELECT raise(ABORT, 'full'); END`)).Error().NotTo(HaveOccurred())
		use(func(s store.Store) {
			Expect(s.PutBlocks(ctx, []store.Block{{Domain: "a.test"}, {Domain: "b.test"}})).To(MatchError(ContainSubstring("full")))
			Expect(s.ListBlocks(ctx)).To(BeEmpty())
		})
	})

	It("loses what has expired, and only that", func() {
		use(func(s store.Store) {
			for _, name := range []string{"old", "new"} {
				Expect(s.LeaseRobots(ctx, name, "me", 0)).To(Succeed())
			}
			Expect(s.PutToken(ctx, "old", store.Token{Expires: time.Now().Add(-time.Minute)})).To(Succeed())
			s.AppendLog(store.Entry{Time: time.Now().Add(time.Hour - store.LogRetention)})
			Expect(s.PutValue(ctx, "old", []byte("value"), -time.Minute)).To(Succeed())
		})
		state, log := direct("state.db"), direct("log.db")
		Expect(state.Exec(`UPDATE robots SET expires = 1 WHERE origin = 'old'`)).Error().NotTo(HaveOccurred())
		Expect(log.Exec(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2500)
			INSERT INTO log SELECT i, '', '{}' FROM n`)).Error().NotTo(HaveOccurred())

		use(func(store.Store) { Eventually(count).WithArguments(log, "log").Should(Equal(1)) })
		Expect(count(state, "robots")).To(Equal(1))
		Expect(count(state, "tokens")).To(BeZero())
		Expect(count(direct("values.db"), "expiring")).To(BeZero())
	})
})
