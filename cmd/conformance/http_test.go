package main_test

import (
	"crypto/x509"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"runtime"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"

	"github.com/nodionbot/conformance/reference"
)

var _ = Describe("--http", func() {
	const (
		cases  = httpsCase + "," + robotsCase
		secret = "Bearer open-sesame"
	)

	It("starts a service with the placeholders of --exec, and judges what it remembers", func() {
		if runtime.GOOS == "windows" {
			Skip("the command is written for sh")
		}
		address := freeAddress()
		Expect(conformance("run", "--case", httpsCase+","+overlapCase, "--strict", "--require", "memory",
			"--start", fmt.Sprintf("exec '%s' serve --listen %s --proxy {proxy} --ca-file '{ca_file}' --state '{state}'", nodionbotBinary, address),
			"--http", "http://"+address+"/v1/fetch", "--http-body", `{"url": {url}}`, "--http-text", "text",
		)).To(passes(2))
	})

	Describe("for a service that runs already", func() {
		var proxy, cert, key, address string

		BeforeEach(func() {
			proxy, cert, key = freeAddress(), tempPath("ca.pem"), tempPath("key.pem")
			Expect(conformance("ca", "--ca-cert", cert, "--ca-key", key)).To(gexec.Exit(0))
			fetcher := fetcherBehind(proxy, cert)
			service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				var call struct{ Job struct{ Links []string } }
				if r.Header.Get("Authorization") != secret || json.NewDecoder(r.Body).Decode(&call) != nil {
					http.Error(w, "who are you?", http.StatusUnauthorized)
					return
				}
				text := fetcher.Fetch(r.Context(), call.Job.Links[0], reference.Options{}).Text
				if text == "" {
					http.Error(w, `{"error": "no"}`, http.StatusForbidden)
					return
				}
				_ = json.NewEncoder(w).Encode(map[string]any{"data": []any{map[string]string{"markdown": text}}})
			}))
			DeferCleanup(service.Close)
			address = service.URL
		})
		run := func(args ...string) *gexec.Session {
			return conformance(append([]string{"run", "--case", cases, "--http", address, "--http-body", `{"job": {"links": ["{url}"]}}`, "--listen", proxy}, args...)...)
		}
		loggedIn := func(args ...string) *gexec.Session {
			return run(append(args, "--ca-cert", cert, "--ca-key", key, "--http-header", "Authorization: "+secret)...)
		}

		It("passes it with a CA made beforehand, and keeps its login out of the report", func() {
			report := tempPath("r.json")
			Expect(loggedIn("--http-text", "data.0.markdown", "--json", report)).To(gexec.Exit(0))
			Expect(contentOf(report)).To(And(ContainSubstring("Authorization: $AUTHORIZATION"), Not(ContainSubstring("sesame"))))
		})

		It("says which flag is missing or wrong", func() {
			for advice, session := range map[string]*gexec.Session{
				"refused the key, with status 401": run(),
				"`conformance ca`":                 run("--http-header", "Authorization: "+secret),
				"the text is at data.0.markdown":   loggedIn("--http-text", "data.markdown"),
			} {
				Expect(session).To(gexec.Exit(2))
				Expect(stderr(session)).To(MatchRegexp(advice))
			}
		})

		It("never replaces the CA's files", func() {
			before := contentOf(key)
			Expect(conformance("ca", "--ca-cert", tempPath("other.pem"), "--ca-key", key)).To(gexec.Exit(2))
			Expect(loggedIn("--json", key)).To(gexec.Exit(2))
			Expect(contentOf(key)).To(Equal(before))
		})
	})
})

// fetcherBehind gives the reference fetcher, set up as a deployed service would be.
func fetcherBehind(proxy, caFile string) *reference.Fetcher {
	GinkgoHelper()
	roots := x509.NewCertPool()
	Expect(roots.AppendCertsFromPEM([]byte(contentOf(caFile)))).To(BeTrue())
	fetcher, err := reference.New(reference.Config{Proxy: &url.URL{Scheme: "http", Host: proxy}, RootCAs: roots})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(fetcher.Close)
	return fetcher
}
