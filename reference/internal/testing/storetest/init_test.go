package storetest_test

import (
	"os"
	"os/exec"
	"runtime"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = DescribeTable("a state is made on purpose",
	func(b backend) {
		location, web := b.newLocation(), newWeb()
		for _, args := range [][]string{
			{"fetch", "--proxy", web.URL(), pageURL}, {"audit", "--proxy", web.URL(), pageURL}, {"serve", "--listen", "127.0.0.1:0"}, {"mcp"},
			{"block", "add", "a.test"}, {"block", "list"}, {"log"}, {"state", "check"}, {"state", "accept-loss"},
		} {
			Expect(b.run(location, args...)).To(exit(2, "nodionbot state init"), "%q", args)
		}
		Expect(web.Requests()).To(BeEmpty())
		Expect(location).NotTo(BeAnExistingFile())

		Expect(b.run(location, "state", "init")).To(And(exit(0, ""), HaveField("Stdout", HavePrefix("Made a new state"))))
		Expect(b.run(location, "block", "add", "a.test")).To(exit(0, ""))
		Expect(b.run(location, "state", "init")).To(And(exit(0, ""), HaveField("Stdout", HaveSuffix("already.\n"))))
		Expect(b.mustOpen(location).ListBlocks(ctx)).To(HaveLen(1))
	},
	Entry("in a folder", inSQLite), Entry("in Redis", inRedis),
)

// A limit on the size of files stands in for a full disk, which only a mount could give.
var _ = It("names the system's reason why a folder takes no more", func() {
	if runtime.GOOS == "windows" {
		Skip("Windows has no ulimit")
	}
	cmd := exec.Command("sh", "-c", `ulimit -f 8 && exec "$0" block add a.test --state "$1"`, os.Args[0], inSQLite.newState())
	cmd.Env = append(os.Environ(), playCommand+"=1")
	said, err := cmd.CombinedOutput()
	Expect(err).To(MatchError("exit status 2"))
	Expect(string(said)).To(ContainSubstring("cannot be written: file too large"))
})
