//go:build linux && amd64

package main_test

import (
	"os"
	"os/exec"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
)

// One case of each kind that only a deployed service can be played. `make services` plays the whole runs.
const deploymentSample = "day-runs-on-through-a-restart,day-ends-on-every-replica-at-once,replicas-wait-for-one-read," +
	"new-block-counts-everywhere,new-block-counts-in-a-batch,others-outlast-a-hang-up"

var _ = DescribeTable("An example service passes a sample of the cases, as two replicas with no adapter", func(file string, programs ...string) {
	for _, program := range programs {
		if need(program); program == "npm" {
			output, err := exec.Command("../../examples/install.sh", filepath.Dir(file)).CombinedOutput()
			if err != nil && os.Getenv("CI") != "true" {
				Skip("it cannot be installed: " + string(output))
			}
			Expect(err).NotTo(HaveOccurred(), "%s", output)
		}
	}
	GinkgoT().Setenv("PATH", filepath.Dir(nodionbotBinary)+string(os.PathListSeparator)+os.Getenv("PATH"))
	session := conformance("run", "--strict", "--jobs", "1", "--config", "../../examples/"+file, "--case", deploymentSample)
	Expect(session).To(gexec.Exit(0))
	Expect(stdout(session)).To(ContainSubstring("strict: 8 passed"))
},
	EntryDescription("%[1]s"),
	Entry(nil, "node-service/conformance.yaml", "node", "npm", "redis-server"),
	Entry(nil, "python-service/conformance.yaml", "python3"),
	Entry(nil, "nodionbot/sqlite.yaml"),
	Entry(nil, "nodionbot/redis.yaml", "redis-server"),
)

var _ = It("--clock lets a replica renew its lease during a slow answer", func() {
	needFlags("--clock")
	cases := tempFile("slow.yaml", `{version: 1, cases: [{id: slow, title: Slow, rules: [cache.concurrent, demand.delivers], judge: model,
  each: {round: [1, 2]}, robots: {hold: true, takes: 6s, body: "# $round"}, steps: [{together: {/a: any, /b: any, /c: any, /d: any}}]}]}`)
	Expect(conformance("run", "--config", configFile(referenceConfig), "--clock", "--jobs", "2", "--fixtures", filepath.Dir(cases), "--case", "slow", "--require", "none")).To(gexec.Exit(0))
})

var _ = It("--config passes a service that refuses a call that comes too soon, though no field says why", func() {
	needFlags("--clock")
	policy := tempFile("paced.yaml", "version: 1\nextends: rfc9309\ntoken: AcmeBot\nuser_agent: AcmeBot/1.0\ncontact: bot@acme.example\ncrawl_delay: {max: 60s}\nback_off: true\n")
	Expect(conformance("run", "--config", configFile(referenceConfig, "nodionbot serve", "nodionbot serve --policy "+policy), "--policy", policy, "--clock", "--jobs", "4",
		"--strict", "--require", "none", "--case", "claudebot-waits-its-crawl-delay,retry-after-is-heeded,generated-chains,model")).To(gexec.Exit(0))
})
