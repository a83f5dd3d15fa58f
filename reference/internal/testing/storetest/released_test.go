package storetest_test

import (
	"database/sql"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-yaml"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/redis/go-redis/v9"

	"github.com/nodionbot/conformance/reference/internal/state/store"
)

// The log forgets after 30 days, so the samples' one entry is dated afresh.
var loggedAt = time.Now().UTC().Truncate(time.Second)

// sample gives state as a release wrote it. Never edit one: a new version gets a folder of its own.
func sample(version, file string) string {
	GinkgoHelper()
	text, err := os.ReadFile(filepath.Join("testdata", version, file))
	Expect(err).NotTo(HaveOccurred())
	return strings.NewReplacer(
		"$TIME", loggedAt.Format(time.RFC3339),
		"$HOUR", loggedAt.Format("2006-01-02T15"),
		"$MICROS", strconv.FormatInt(loggedAt.UnixMicro(), 10),
	).Replace(string(text))
}

func restoreSQLite(version, dir string) {
	Expect(os.Mkdir(dir, 0o700)).To(Succeed())
	for _, file := range []string{"state.db", "log.db"} {
		db, err := sql.Open("sqlite", filepath.Join(dir, file))
		Expect(err).NotTo(HaveOccurred())
		Expect(db.Exec(sample(version, file+".sql"))).Error().NotTo(HaveOccurred())
		Expect(db.Close()).To(Succeed())
	}
}

func restoreRedis(version, url string) {
	opts, err := redis.ParseURL(url)
	Expect(err).NotTo(HaveOccurred())
	client := redis.NewClient(opts)
	defer client.Close()
	var commands [][]any
	Expect(yaml.Unmarshal([]byte(sample(version, "redis.yaml")), &commands)).To(Succeed())
	for _, command := range commands {
		Expect(client.Do(ctx, command...).Err()).To(Succeed())
	}
}

var _ = DescribeTable("state that a release wrote opens whole",
	func(b backend, restore func(version, location string), version string) {
		location := b.newLocation()
		restore(version, location)
		s := b.mustOpen(location)
		march := time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)

		record, lease, err := s.LoadRobots(ctx, "https://a.test")
		Expect(err).NotTo(HaveOccurred())
		Expect(record).To(Equal(store.Record{ReadAt: march, Body: []byte("User-agent: *"), FailedAt: march.Add(25 * time.Hour), Failure: "status 503"}))
		Expect(lease).To(Equal(store.Lease{Holder: "holder-1", Revision: 4}))

		record, _, err = s.LoadRobots(ctx, "http://b.test:8080")
		Expect(err).NotTo(HaveOccurred())
		Expect(record).To(And(HaveField("ReadAt", march), HaveField("Missing", true), HaveField("FailedAt", BeZero())))
		Expect(s.LeaseRobots(ctx, "http://b.test:8080", "me", 2)).To(Succeed())

		Expect(s.ListBlocks(ctx)).To(Equal([]store.Block{
			{Domain: "c.test", Added: march, Proof: store.ProofEmail, Evidence: "owner@c.test", Note: "asked twice"},
		}))
		Expect(s.LoadToken(ctx, "d.test")).To(Equal(store.Token{Value: "token-1", Expires: time.Date(2200, 1, 1, 0, 0, 0, 0, time.UTC)}))
		Expect(search(s, store.Query{From: loggedAt, To: loggedAt, Domain: "a.test"})).To(Equal([]store.Entry{{
			Time: loggedAt, Kind: store.KindPage, URL: "https://a.test/b", Via: "https://a.test/a", Sent: true, Status: 200,
			Outcome: "withheld", Reason: "tdm_reservation", Rule: "tdm.header", Detail: "reserved",
		}}))
		Expect(s.Ping(ctx)).To(Succeed())
		Expect(s.Location().New).To(BeFalse())
		record.FailingSince = march
		Expect(s.SaveRobots(ctx, "http://b.test:8080", "me", record)).To(Succeed())
	},
	Entry("SQLite, version 1", inSQLite, restoreSQLite, "version-1"),
	Entry("Redis, version 1", inRedis, restoreRedis, "version-1"),
)
