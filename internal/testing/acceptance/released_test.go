package acceptance

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"

	"github.com/nodionbot/conformance/internal/testing/port"
)

// Each folder of testdata/releases was written by one release. To add the next, check it
// out in a folder that is named after it, and run these tests with -freeze FOLDER.
var _ = Describe("a release", func() {
	releases, _ := filepath.Glob("testdata/releases/*")
	if *freeze != "" {
		releases = []string{"testdata/releases/" + filepath.Base(*freeze)}
		BeforeEach(func() { Expect(os.MkdirAll(releases[0], 0o755)).To(Succeed()) })
	}
	It("is on record", func() { Expect(releases).NotTo(BeEmpty()) })

	It("played scenarios that still pass", func() {
		output("conformance run --strict --fixtures testdata/cases --case our-outage --case our-pages")
	})

	for _, release := range releases {
		release = filepath.ToSlash(release)
		It(filepath.Base(release)+" wrote a report and a known-failing file that still gate a run", func() {
			const run = "conformance run --fixtures testdata/cases --case our-wrong-case "
			report, known := release+"/report.json", release+"/known-failing.txt"
			if *freeze != "" {
				start(run + "--json " + report + " --write-known-failing " + known).Wait()
			}
			today := "'" + filepath.Join(GinkgoT().TempDir(), "today.json") + "'"
			Expect(start(run).Wait()).To(gexec.Exit(1))
			output(run + "--known-failing " + known + " --json " + today)
			Expect(output("conformance compare " + report + " " + today)).To(HaveSuffix("Nothing regressed.\n"))
		})

		It(filepath.Base(release)+" wrote a state folder that still opens", func() {
			if *freeze != "" {
				GinkgoT().Setenv("NODIONBOT_STATE", release+"/state")
				fillState()
			}
			GinkgoT().Setenv("NODIONBOT_STATE", copyOf(release+"/state"))
			checkState(release + "/state-blocks.jsonl")
		})

		if filepath.Base(release) != "5bbb0eb" { // it had neither backups nor policies
			It(filepath.Base(release)+" wrote a backup that is still restored", func() {
				backup := release + "/backup.jsonl"
				if *freeze != "" {
					fillState()
					output("nodionbot state backup " + backup)
					GinkgoT().Setenv("NODIONBOT_STATE", GinkgoT().TempDir())
				}
				Expect(output("nodionbot state restore " + backup)).To(ContainSubstring("blocks 2, ownership tokens 1, robots.txt copies 1, log entries 3"))
				checkState(release + "/backup-blocks.jsonl")
			})

			It(filepath.Base(release)+" read a policy that still promises as much", func() {
				policy := release + "/policy.yaml"
				frozen(policy, read("testdata/policy.yaml"))
				today := ruleID.FindAllString(output("conformance list --rules --policy "+policy), -1)
				Expect(today).To(ContainElements("acme.from", "outage.opens", "pace.revalidate"))
				Expect(today).To(ContainElements(strings.Fields(frozen(release+"/policy-rules.txt", strings.Join(today, "\n")+"\n"))))
				output("conformance run --policy " + policy + " --class written --rule cache.once-a-day --rule identity")
			})
		}

		It(filepath.Base(release)+" wrote a state in Redis that still opens", func() {
			needs("redis-server")
			if *freeze != "" {
				Expect(os.Mkdir(release+"/redis", 0o755)).To(Succeed())
				server := startRedis(release + "/redis")
				fillState()
				server.Terminate().Wait() // it saves as it ends
			}
			startRedis(copyOf(release + "/redis"))
			// A server that starts with an append-only file ignores the sample, which is a snapshot.
			output("redis-cli -u " + os.Getenv("NODIONBOT_REDIS") + " config set appendonly yes")
			checkState(release + "/redis-blocks.jsonl")
		})
	}
})

var ruleID = regexp.MustCompile(`(?m)^\w+\.[\w.-]+`)

// frozen gives a release's file, which under -freeze it first writes.
func frozen(path, today string) string {
	if *freeze != "" {
		write(path, today)
	}
	return read(path)
}

func fillState() {
	start("nodionbot state init").Wait() // a release that has no such command needs none
	output("nodionbot block add żółw.example --email owner@xn--w-uga1v8h.example --note 'asked twice'")
	output("nodionbot block add b.example")
	output("nodionbot block token c.example")
	fetchThroughFakeWeb("https://shop.test", "/docs")
}

// checkState expects the blocks, and a state that can be written. All else in a sample expires
// after a month, so the stores' own tests hold that, in samples whose dates move.
func checkState(blocks string) {
	today := output("nodionbot block list --json")
	Expect(today).To(And(Equal(frozen(blocks, today)), ContainSubstring("asked twice")))
	fetchThroughFakeWeb("https://new.test", "/docs")
	Expect(output("nodionbot log new.test")).To(ContainSubstring("https://new.test/docs/"))
}

func copyOf(folder string) string {
	copied := GinkgoT().TempDir()
	Expect(os.CopyFS(copied, os.DirFS(folder))).To(Succeed())
	return copied
}

// startRedis makes the programs keep their state in a Redis that has its file in folder.
func startRedis(folder string) *gexec.Session {
	_, address := port.Free(GinkgoTB())
	server := start("redis-server --save 3600 1 --dir '" + folder + "' --bind " + strings.Replace(address, ":", " --port ", 1))
	Eventually(server.Out).Should(gbytes.Say("Ready to accept connections"))
	GinkgoT().Setenv("NODIONBOT_STATE", "")
	GinkgoT().Setenv("NODIONBOT_REDIS", "redis://"+address)
	return server
}
