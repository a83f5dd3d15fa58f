package cli

import (
	"net/http"
	"os"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"github.com/nodionbot/conformance/reference/internal/fetch/signing"
	"github.com/nodionbot/conformance/reference/internal/testing/servertest"
)

var _ = Describe("key", func() {
	var first string
	newKey := func(name string) string {
		GinkgoHelper()
		made := nodionbot("key", "new", name)
		Expect(made).To(And(HaveField("Code", exitOK), HaveField("Stdout", MatchRegexp(`^[\w-]{43}\n$`))))
		return strings.TrimSpace(made.Stdout)
	}
	BeforeEach(func() {
		GinkgoTB().Chdir(GinkgoT().TempDir())
		first = newKey("first.pem")
		Expect(os.WriteFile("bot.yaml", []byte("version: 1\ntoken: AcmeBot\nuser_agent: AcmeBot/1\ncontact: bots@acme.example\n"+
			"signatures: {agent: 'https://acme.example', keys: keys.json}"), 0o600)).To(Succeed())
	})

	It("rotates a key, and keeps what else the set says", func() {
		set, err := os.ReadFile("keys.json")
		Expect(err).NotTo(HaveOccurred())
		Expect(os.WriteFile("keys.json", append([]byte(`{"purpose": "rag",`), set[1:]...), 0o600)).To(Succeed())
		second := newKey("second.pem")
		Expect(nodionbot("key", "add", "second.pem").Stdout).To(Equal(second + "\n"))
		Expect(nodionbot("key", "list").Stdout).To(Equal(first + "\n" + second + "\n"))
		Expect(nodionbot("key", "remove", "--id", first).Code).To(Equal(exitOK))
		Expect(nodionbot("key", "remove", "--id", second)).To(endWith(exitError, "keys.json is unchanged"))
		Expect(os.ReadFile("keys.json")).To(And(ContainSubstring(`"purpose"`), ContainSubstring(second), Not(ContainSubstring(first))))
		Expect(nodionbot("mcp", "--policy", "bot.yaml", "--signing-key", "first.pem")).To(endWith(exitError, "is not among"))
	})

	It("writes over no key, and leaves none that it could not publish", func() {
		Expect(nodionbot("key", "new", "first.pem")).To(endWith(exitError, "exists"))
		Expect(nodionbot("key", "new", "second.pem", "--keys", "first.pem")).To(endWith(exitError, "holds a private key"))
		Expect("second.pem").NotTo(BeAnExistingFile())
		Expect(nodionbot("key", "add", "first.pem").Stdout).To(Equal(first + "\n"))
	})

	It("is needed by a policy that promises signatures, and of no use without one", func() {
		Expect(nodionbot("serve", "--policy", "bot.yaml")).To(endWith(exitError, "bot.yaml:5: the policy promises signatures"))
		Expect(nodionbot("serve", "--signing-key", "first.pem")).To(endWith(exitError, "needs a policy with `signatures`"))
	})

	It("is offered by serve to callers without the token, and nothing else is", func() {
		GinkgoT().Setenv(tokenVariable, "s3cret")
		server := start("serve", "--listen", ":0", "--policy", "bot.yaml", "--signing-key", "first.pem")
		Eventually(server.stdout).Should(gbytes.Say(`\n`))
		client := servertest.NewClient(strings.TrimSpace(string(server.stdout.Contents())))
		directory := client.Get(signing.DirectoryPath)
		Expect(directory.Header.Get("Content-Type")).To(Equal("application/http-message-signatures-directory+json"))
		Expect(directory.Header.Get("Signature-Input")).To(ContainSubstring(first))
		Expect(directory.Body).To(And(ContainSubstring(`"kid":"`+first), Not(ContainSubstring(`"d"`))))
		Expect(client.Get("/metrics").Code).To(Equal(http.StatusUnauthorized))
	})
})
