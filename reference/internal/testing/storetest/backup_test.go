package storetest_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/reference/cli"
	"github.com/nodionbot/conformance/reference/internal/state/store"
)

// An ending is what a command left behind.
type ending struct {
	Code           int
	Stdout, Stderr string
}

func (b backend) run(location string, args ...string) ending { return b.pipe("", location, args...) }

func (b backend) pipe(input, location string, args ...string) ending {
	var stdout, stderr bytes.Buffer
	code := cli.Main(slices.Concat(args, b.otherFlags, []string{b.flag, location}), strings.NewReader(input), &stdout, &stderr)
	return ending{code, stdout.String(), stderr.String()}
}

func exit(code int, complaint string) OmegaMatcher {
	return And(HaveField("Code", code), HaveField("Stderr", ContainSubstring(complaint)))
}

// contents is all that a backup keeps.
type contents struct {
	Blocks []store.Block
	Tokens map[string]store.Token
	Robots map[string]store.Record
	Log    []store.Entry
}

// fill stores something of every kind, with every field.
func fill(s store.Store) contents {
	GinkgoHelper()
	now := time.Now().UTC().Truncate(time.Microsecond)
	entry := store.Entry{Time: now.Add(-48 * time.Hour), Kind: store.KindPage, URL: "https://e.test/a?b&c", Via: "https://e.test/", Sent: true, Status: 200, Outcome: "delivered", RequestID: "call-7"}
	c := contents{
		Blocks: []store.Block{{Domain: "c.test", Added: noon, Proof: store.ProofEmail, Evidence: "owner@c.test", Note: "żółw,\n\"twice\" # sic"}},
		Tokens: map[string]store.Token{"d.test": {Value: "token", Expires: now.Add(time.Hour)}},
		Robots: map[string]store.Record{"https://e.test": {ReadAt: noon, Body: []byte("\x00\xff"), FailedAt: noon, Failure: "status 503", FailingSince: noon}},
		Log:    []store.Entry{entry, entry, {Time: now.AddDate(1, 0, 0), URL: "https://e.test/from-a-wrong-clock"}},
	}
	for i := range 120 {
		c.Robots[fmt.Sprintf("https://%d.test", i)] = store.Record{ReadAt: noon, Body: []byte("#"), Missing: true, AliasOf: "https://e.test"}
	}
	Expect(s.PutBlocks(ctx, c.Blocks)).To(Succeed())
	Expect(s.PutToken(ctx, "d.test", c.Tokens["d.test"])).To(Succeed())
	Expect(s.ImportRobots(ctx, c.Robots)).To(Succeed())
	Expect(s.ImportLog(c.Log)).To(Succeed())
	return c
}

func contentsOf(s store.Store) (c contents, err error) {
	c.Robots, c.Log = map[string]store.Record{}, search(s, store.Query{To: store.EndOfTime})
	if c.Blocks, err = s.ListBlocks(ctx); err != nil {
		return c, err
	}
	if c.Tokens, err = s.ListTokens(ctx); err != nil {
		return c, err
	}
	return c, s.EachRobots(ctx, func(origin string, record store.Record) error {
		c.Robots[origin] = record
		return nil
	})
}

var _ = Describe("a backup", func() {
	var file string
	BeforeEach(func() { file = filepath.Join(GinkgoT().TempDir(), "backup.jsonl") })

	for _, from := range backends {
		for _, to := range backends {
			It("moves everything from "+from.name+" to "+to.name+", however often it is restored", func() {
				source, target := from.newLocation(), to.newLocation()
				want := fill(from.mustOpen(source))
				Expect(from.run(source, "state", "backup", file)).To(exit(0, "blocks 1, ownership tokens 1, robots.txt copies 121, log entries 3"))
				Expect(to.run(target, "state", "restore", file)).To(exit(0, ""))
				Expect(contentsOf(to.mustOpen(target))).To(Equal(want))

				Expect(to.pipe(from.run(source, "state", "backup", "-").Stdout, target, "state", "restore", "-")).To(exit(0, ""))
				Expect(contentsOf(to.mustOpen(target))).To(Equal(want))
			})
		}

		It("adds to what "+from.name+" holds, and removes nothing", func() {
			source, target := from.newLocation(), from.newLocation()
			old, s := fill(from.mustOpen(source)).Blocks[0], from.mustOpen(target)
			later, fresh := store.Block{Domain: "later.test", Added: noon}, store.Record{ReadAt: noon.Add(time.Hour), Body: []byte("new")}
			Expect(s.PutBlocks(ctx, []store.Block{{Domain: old.Domain, Added: noon.Add(time.Hour)}, later})).To(Succeed())
			Expect(s.ImportRobots(ctx, map[string]store.Record{"https://e.test": fresh})).To(Succeed())

			Expect(from.run(source, "state", "backup", file, "--log=false")).To(exit(0, "log entries 0"))
			Expect(from.run(target, "state", "restore", file)).To(exit(0, ""))
			Expect(contentsOf(s)).To(And(HaveField("Blocks", []store.Block{old, later}), HaveField("Robots", HaveKeyWithValue("https://e.test", fresh))))
		})

		It("is never made of a state on "+from.name+" that does not exist", func() {
			Expect(from.run(from.newLocation(), "state", "backup", file)).To(exit(2, "there is none"))
			Expect(os.ReadDir(filepath.Dir(file))).To(BeEmpty())
		})
	}

	It("replaces no file, and is never one of the state's", func() {
		dir := inSQLite.newLocation()
		want := fill(inSQLite.mustOpen(dir))
		Expect(os.WriteFile(file, []byte("precious"), 0o600)).To(Succeed())
		Expect(inSQLite.run(dir, "state", "backup", file)).To(exit(2, "replaces no file"))
		Expect(inSQLite.run(dir, "state", "restore", file)).To(exit(2, "nothing was restored"))
		Expect(os.ReadFile(file)).To(BeEquivalentTo("precious"))
		for _, command := range []string{"backup", "restore"} {
			for _, name := range []string{"state.db", "log.db-journal", "lost.json", "../" + filepath.Base(dir) + "/seal.json"} {
				Expect(inSQLite.run(dir, "state", command, dir+"/"+name)).To(exit(2, "a file of the state itself"))
			}
		}
		Expect(contentsOf(inSQLite.mustOpen(dir))).To(Equal(want))
	})

	It("changes nothing when it is cut short", func() {
		source, target := inSQLite.newLocation(), inSQLite.newLocation()
		fill(inSQLite.mustOpen(source))
		whole := inSQLite.run(source, "state", "backup", "-").Stdout
		start, _, _ := strings.Cut(whole, `{"end"`)
		Expect(inSQLite.pipe(start, target, "state", "restore", "-")).To(exit(2, "cut short"))
		Expect(target).NotTo(BeADirectory())
	})

	It("of version 1 is restored whole", func() {
		target := inSQLite.newLocation()
		Expect(inSQLite.pipe(sample("version-1", "backup.jsonl"), target, "state", "restore", "-")).To(exit(0, ""))
		march := time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
		Expect(contentsOf(inSQLite.mustOpen(target))).To(Equal(contents{
			Blocks: []store.Block{{Domain: "c.test", Added: march, Proof: store.ProofEmail, Evidence: "owner@c.test", Note: "asked twice"}},
			Tokens: map[string]store.Token{"d.test": {Value: "token-1", Expires: time.Date(2200, 1, 1, 0, 0, 0, 0, time.UTC)}},
			Robots: map[string]store.Record{"https://a.test": {ReadAt: march, Body: []byte("User-agent: *"), FailedAt: march, Failure: "status 503", FailingSince: march}},
			Log:    []store.Entry{{Time: loggedAt, Kind: store.KindPage, URL: "https://a.test/b", Sent: true, Status: 200, Outcome: "delivered"}},
		}))
	})
})

var _ = It("imports the blocks of list --json with their dates, proofs and notes", func() {
	source, target := inSQLite.newLocation(), inSQLite.newState()
	want := fill(inSQLite.mustOpen(source))
	Expect(inSQLite.pipe(inSQLite.run(source, "block", "list", "--json").Stdout, target, "block", "import", "-")).To(exit(0, ""))
	Expect(inSQLite.mustOpen(target).ListBlocks(ctx)).To(Equal(want.Blocks))
})
