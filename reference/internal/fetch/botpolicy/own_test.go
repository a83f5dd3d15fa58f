package botpolicy_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/reference/internal/fetch/botpolicy"
	"github.com/nodionbot/conformance/spec/policy"
)

func TestBotPolicy(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "botpolicy")
}

var _ = Describe("a policy for the real web", func() {
	const token, agent, contact = "token: AcmeBot\n", "user_agent: AcmeBot/2.0\n", "contact: bots@acme.example\n"
	own := func(lines string) error {
		p, err := policy.Parse("bot.yaml", []byte("version: 1\n"+lines))
		Expect(err).NotTo(HaveOccurred())
		_, err = botpolicy.Own(p)
		return err
	}

	DescribeTable("is refused, with its line",
		func(lines, message string) { Expect(own(lines)).To(MatchError(MatchRegexp(message))) },
		Entry("with NodionBot's token", "extends: nodionbot\n"+agent+contact, `bot.yaml:2.*token "NodionBot" is Nodion's`),
		Entry("with its user agent", "extends: nodionbot\n"+token+contact, `bot.yaml:2.*needs its own user_agent`),
		Entry("with its contact", "extends: nodionbot\n"+token+agent, `bot.yaml:2.*needs its own contact`),
		Entry("with a link to its page", token+"user_agent: AcmeBot (+https://NODION.com/bot)\n"+contact, `bot.yaml:3.*is Nodion's`),
		Entry("with no user agent", token+contact, `needs its own user_agent`),
		Entry("with no contact", token+agent, `needs its own contact`),
		Entry("with another's token", "token: gptbot\n"+agent+contact, `bot.yaml:2.*names GPTBot`),
		Entry("with a token of another's family", "token: Googlebot_Image\n"+agent+contact, `names Googlebot`),
		Entry("with another's name in its user agent", token+"user_agent: AcmeBot/2.0 (like bingbot/2.0)\n"+contact, `bot.yaml:3.*names bingbot`),
		Entry("with promises that only the adapter keeps", "extends: applebot\n"+token+agent+contact, `bot.yaml:2.*only the adapter plays`),
	)

	DescribeTable("is taken",
		func(lines string) { Expect(own(lines)).To(Succeed()) },
		Entry("with a name that only holds another's letters", "token: BitmsBot\nuser_agent: Mozilla/5.0 (compatible; BitmsBot/1.0)\n"+contact),
		Entry("with another crawler's promises under its own name", "extends: claudebot\n"+token+agent+contact),
	)

	It("is none of the built-in profiles", func() {
		for _, name := range policy.Names() {
			p, err := policy.BuiltIn(name)
			Expect(err).NotTo(HaveOccurred())
			p.UserAgent, p.Contact = "AcmeBot/2.0", "bots@acme.example"
			Expect(botpolicy.Own(p)).Error().To(MatchError(ContainSubstring("needs its own token")), name)
		}
	})
})
