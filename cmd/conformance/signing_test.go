package main_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
)

var _ = Describe("a policy with signatures", func() {
	const agent = "https://acme.example"
	var policy, key, keys string
	BeforeEach(func() {
		policy = tempFile("bot.yaml", "version: 1\ntoken: AcmeBot\nuser_agent: AcmeBot/1.0\ncontact: bots@acme.example\nsignatures: {agent: '"+agent+"', keys: keys.json}")
		key, keys = tempPath("bot.pem"), filepath.Join(filepath.Dir(policy), "keys.json")
		Expect(launch(nodionbotBinary, "key", "new", key, "--keys", keys).Wait()).To(gexec.Exit(0))
	})
	judge := func(args ...string) *gexec.Session {
		return conformance(append([]string{"run", "--policy", policy, "--strict", "--rule", "signature"}, args...)...)
	}
	keepsEveryRule := And(gexec.Exit(0), WithTransform(stdout, ContainSubstring("7 rules held, 0 broken, 0 not judged")))

	It("is kept by the reference, whose report shows what was signed and no signature", func() {
		report := tempPath("report.json")
		Expect(judge("--signing-key", key, "--json", report)).To(keepsEveryRule)
		Expect(contentOf(report)).To(And(ContainSubstring("Signature-Input: sig1=("), ContainSubstring("Signature: [hidden]"), Not(ContainSubstring("sig1=:"))))
		Expect(stdout(conformance("page", "--policy", policy, "--report", report))).To(MatchRegexp(`header leads\. \*Held on`))
	})

	DescribeTable("is kept with a key that OpenSSL made", func(algorithm ...string) {
		other := tempPath("other.pem")
		Expect(launch(need("openssl"), append([]string{"genpkey", "-out", other, "-algorithm"}, algorithm...)...).Wait()).To(gexec.Exit(0))
		Expect(launch(nodionbotBinary, "key", "add", other, "--keys", keys).Wait()).To(gexec.Exit(0))
		Expect(conformance("run", "--policy", policy, "--signing-key", other, "--case", "signature-verifies")).To(passes(2))
	},
		Entry("for RSA", "RSA"),
		Entry("for P-256", "EC", "-pkeyopt", "ec_paramgen_curve:P-256"),
		Entry("for P-384", "EC", "-pkeyopt", "ec_paramgen_curve:P-384"),
	)

	It("gives no verdict without the key, or with an output in the place of a key", func() {
		Expect(judge()).To(givesNoVerdict("bot.yaml:5: the policy promises signatures", "--signing-key"))
		Expect(judge("--signing-key", key, "--exec", "true {url}")).To(givesNoVerdict("for the built-in reference"))
		for _, file := range []string{key, keys} {
			Expect(judge("--signing-key", key, "--json", file)).To(givesNoVerdict("would be overwritten"))
		}
	})

	Describe("and Cloudflare's package web-bot-auth", Ordered, ContinueOnFailure, func() {
		const example = "../../examples/web-bot-auth/"
		BeforeAll(func() {
			need("npm")
			output, err := exec.Command("../../examples/install.sh", "web-bot-auth").CombinedOutput()
			if err != nil && os.Getenv("CI") != "true" {
				Skip("it cannot be installed: " + string(output))
			}
			Expect(err).NotTo(HaveOccurred(), "%s", output)
		})
		serve := func(script string, args ...string) string {
			server := launch("node", append([]string{example + script, "0"}, args...)...)
			Eventually(server).Should(gbytes.Say(`\n`))
			return strings.TrimSpace(stdout(server))
		}

		It("passes a fetcher that signs with it", func() {
			Expect(judge("--target", serve("adapter.mjs", key, agent), "--class", "written")).To(keepsEveryRule)
		})

		It("lets a site verify the reference with it", func() {
			site := serve("site.mjs", keys)
			fetch := func(args ...string) string {
				return stdout(launch(nodionbotBinary, append([]string{"fetch", site + "/żółw/a%2fb?q=1", "--allow-private", "--state", GinkgoT().TempDir()}, args...)...).Wait())
			}
			Expect(fetch("--policy", policy, "--signing-key", key)).To(HavePrefix("verified"))
			Expect(fetch()).To(HavePrefix("Error"))
		})
	})
})
