package cli

import (
	"net"
	"net/http"
	"os"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"github.com/nodionbot/conformance/reference/internal/testing/servertest"
)

var _ = Describe("serve", func() {
	BeforeEach(func() {
		GinkgoT().Setenv(tokenVariable, "") // restores it afterwards
		Expect(os.Unsetenv(tokenVariable)).To(Succeed())
	})

	It("prints its URL on loopback, asks for the variable's token, and ends cleanly on interrupt", func() {
		GinkgoT().Setenv(tokenVariable, "s3cret\n")
		server := start("serve", "--listen", ":0", "--log-level", "error")
		Eventually(server.stdout).Should(gbytes.Say(`^http://127\.0\.0\.1:\d+\n`))
		client := servertest.NewClient(strings.TrimSpace(string(server.stdout.Contents())))

		req, err := http.NewRequest(http.MethodGet, client.URL+"/metrics", nil)
		Expect(err).NotTo(HaveOccurred())
		Expect(client.Do(req).Code).To(Equal(http.StatusUnauthorized))
		req.Header.Set("Authorization", "Bearer s3cret")
		Expect(client.Do(req).Code).To(Equal(http.StatusOK))

		server.interrupt()
		Expect(server.wait()).To(Equal(ending{Code: exitOK, Stdout: client.URL + "\n"}))
	})

	DescribeTable("needs a token at",
		func(address string, needed bool) {
			addr, err := listenAddress(address)
			Expect(err).NotTo(HaveOccurred())
			Expect(checkExposure(addr, "") != nil).To(Equal(needed))
			Expect(checkExposure(addr, "s3cret")).To(Succeed())
		},
		EntryDescription("%s: %t"),
		Entry(nil, ":80", false), Entry(nil, "127.0.0.2:80", false), Entry(nil, "[::1]:80", false),
		Entry(nil, "0.0.0.0:80", true), Entry(nil, "[::]:80", true), Entry(nil, "192.0.2.1:80", true),
	)

	DescribeTable("reads a token file, which wins over the variable, saved with",
		func(text string) {
			GinkgoT().Setenv(tokenVariable, "other")
			Expect(readToken(saveAs("token.txt", text))).To(Equal("ab"))
		},
		Entry("no line end", "ab"),
		Entry("a BOM, spaces and CRLF", "\ufeff ab \r\n\r\n"),
		Entry("UTF-16", "\xff\xfea\x00b\x00\r\x00\n\x00"),
	)

	It("does not start with a mistake in its set-up, and quotes no token", func() {
		taken, err := net.Listen("tcp", "127.0.0.1:0")
		Expect(err).NotTo(HaveOccurred())
		defer taken.Close()
		for words, flag := range map[string]string{
			"holds no token":      "--token-file=" + saveAs("token.txt", "\r\n"),
			"the token alone":     "--token-file=" + saveAs("token.txt", "s3cret\ns3cret\n"),
			"must be from 1":      "--max-per-origin=0",
			taken.Addr().String(): "--timeout=1s",
		} {
			Expect(nodionbot("serve", "--listen", taken.Addr().String(), flag)).To(And(
				HaveField("Code", exitError), HaveField("Stderr", And(ContainSubstring(words), Not(ContainSubstring("s3cret"))))))
		}
	})
})

var _ = Describe("adapter", func() {
	It("prints its URL on loopback, serves no web page's script, and ends cleanly on interrupt", func() {
		adapter := start("adapter", "--listen", ":0")
		Eventually(adapter.stdout).Should(gbytes.Say(`^http://127\.0\.0\.1:\d+\n`))
		url := strings.TrimSpace(string(adapter.stdout.Contents()))

		info, err := http.Get(url + "/v1/info")
		Expect(err).NotTo(HaveOccurred())
		defer info.Body.Close()
		Expect(info).To(HaveHTTPBody(ContainSubstring("nodionbot-reference")))

		req, err := http.NewRequest(http.MethodPost, url+"/v1/instances", nil)
		Expect(err).NotTo(HaveOccurred())
		req.Host = "rebound.test"
		req.Header.Set("Origin", "http://rebound.test")
		refusal, err := http.DefaultClient.Do(req)
		Expect(err).NotTo(HaveOccurred())
		defer refusal.Body.Close()
		Expect(refusal).To(HaveHTTPStatus(http.StatusForbidden))

		adapter.interrupt()
		Expect(adapter.wait()).To(Equal(ending{Code: exitOK, Stdout: url + "\n"}))
	})
})
