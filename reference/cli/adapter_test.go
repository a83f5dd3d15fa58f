package cli

import (
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
)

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
		req.Header.Set("Origin", "https://site.test")
		refusal, err := http.DefaultClient.Do(req)
		Expect(err).NotTo(HaveOccurred())
		defer refusal.Body.Close()
		Expect(refusal).To(HaveHTTPStatus(http.StatusForbidden))

		adapter.interrupt()
		Expect(adapter.wait()).To(Equal(ending{Code: exitOK, Stdout: url + "\n"}))
	})
})
