//go:build unix

package main_test

import (
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
)

// referenceConfig describes `nodionbot serve`, which must lie beside the file.
const referenceConfig = `version: 1
setup: ./nodionbot block list --state {state}
start: ./nodionbot serve --listen 127.0.0.1:{port} --state {state} --proxy {proxy} --ca-file {ca_file}
replicas: 2
jobs: 1
fetch:
  url: http://127.0.0.1:{port}/v1/fetch
  body: {url: "{url}", max_chars: "{max_chars}"}
  text: text
  status: status
  final_url: url
  truncated: truncated
batch:
  url: http://127.0.0.1:{port}/v1/batch
  body: {urls: "{urls}", max_chars: "{max_chars}"}
  each: results
  text: text
  status: status
  final_url: url
  truncated: truncated
block:
  run: ./nodionbot block import {domains_file} --state {state}
  within: 1s
`

// configFile writes a config file, with the reference beside it, after replacing pairs of old and new.
func configFile(text string, changes ...string) string {
	GinkgoHelper()
	path := tempFile("service.yaml", strings.NewReplacer(changes...).Replace(text))
	Expect(os.Symlink(nodionbotBinary, filepath.Join(filepath.Dir(path), "nodionbot"))).To(Succeed())
	return path
}

var _ = Describe("--config", func() {
	It("judges statuses, limits, batches and blocks through a service's own calls", func() {
		Expect(conformance("run", "--config", configFile(referenceConfig), "--jobs", "8", "--strict", "--class", "written", "--require", "results,max_chars,batch,blocklist",
			"--rule", "block.domain,relay.truncate,demand.search-results")).To(gexec.Exit(0))
	})

	It("fails a service whose block does nothing", func() {
		Expect(conformance("run", "--config", configFile(referenceConfig, "./nodionbot block import", "true"), "--case", "new-block-counts-everywhere-http")).To(gexec.Exit(1))
	})

	It("leaves unjudged what the file does not map, and fails nothing for it", func() {
		args := []string{"run", "--strict", "--rule", "relay.truncate,demand.search-results,demand.redirects", "--class", "written", "--config"}
		batchUnmapped := configFile(referenceConfig, "  final_url: url\n  truncated: truncated\nblock:", "block:")
		Expect(conformance(append(args, batchUnmapped)...)).To(gexec.Exit(0))
		Expect(conformance(append(args, configFile(referenceConfig, "  final_url: url\n  truncated: truncated\n", ""))...)).To(givesNoVerdict("relay.truncate"))
	})

	It("gives no verdict where the path of the status is wrong", func() {
		Expect(conformance("run", "--case", robotsCase, "--config", configFile(referenceConfig, "status: status", "status: code"))).To(givesNoVerdict("gave no status"))
	})

	It("has each mapping checked by the doctor", func() {
		session := conformance("doctor", "--config", configFile(referenceConfig))
		Expect(session).To(gexec.Exit(0))
		for _, step := range []string{"fetch", "CA", "status", "final_url", "limit", "batch", "replicas", "block", "restart"} {
			Expect(stdout(session)).To(MatchRegexp(`(?m)^ok +%s `, step))
		}
	})

	DescribeTable("is told by the doctor what to fix",
		func(right, wrong, advice string) {
			session := conformance("doctor", "--config", configFile(strings.Replace(referenceConfig, right, wrong, 1)))
			Expect(session).To(gexec.Exit(1))
			Expect(stdout(session)).To(MatchRegexp("(?s)FAIL +" + advice))
		},
		Entry(nil, "serve --listen", "serve --lisen", `start .*\| .*unknown flag`),
		Entry(nil, "/v1/fetch", "/v2/fetch", "fetch .*itself answered 404"),
		Entry(nil, "text: text", "text: body", "fetch .*`text: text`"),
		Entry(nil, "status: status", "status: code", "status .*`status: status`"),
		Entry(nil, "final_url: url", "final_url: outcome", "final_url .*`final_url: url`"),
		Entry(nil, "truncated: truncated", "truncated: more", "limit .*`truncated: truncated`"),
		Entry(nil, "each: results", "each: pages", "batch .*no list"),
		Entry(nil, "results\n  text: text", "results\n  text: body", "batch .*`text: text`"),
		Entry(nil, "./nodionbot block import", "true", "block .*replica 1"),
	)

	It("holds flags, with paths from its own folder, and lets a flag win", func() {
		file := configFile("version: 1\nexec: ./nodionbot fetch --proxy {proxy} {url}\npolicy: absent.yaml\njson: report.json\ncase: [no-such-case]\n")
		Expect(conformance("run", "--config", file)).To(givesNoVerdict(filepath.Join(filepath.Dir(file), "absent.yaml")))
		Expect(conformance("run", "--config", file, "--profile", "nodionbot", "--case", httpCase)).To(gexec.Exit(0))
		Expect(contentOf(filepath.Join(filepath.Dir(file), "report.json"))).To(ContainSubstring(httpCase))
		Expect(conformance("run", "--config", configFile(referenceConfig), "--case", httpCase, "--exec", "true {url}")).To(givesNoVerdict("never reached"))
	})

	It("serves explore too", func() {
		Expect(conformance("explore", "--config", configFile(referenceConfig+"junit: only-for-run.xml\n"), "--timelines", "1")).To(gexec.Exit(0))
	})

	It("names the file and line of a mistake, and never judges the reference instead", func() {
		Expect(conformance("run", "--config", configFile(referenceConfig, "jobs: 1", "jobs: many"))).To(givesNoVerdict("service.yaml:5: expected a value of the type int"))
		Expect(conformance("run", "--config", configFile("version: 1\n"))).To(givesNoVerdict("names no target"))
	})

	It("is written by init, which replaces no file", func() {
		file := tempPath("new.yaml")
		Expect(conformance("init", file)).To(gexec.Exit(0))
		Expect(conformance("run", "--config", file, "--clock=false", "--case", robotsCase)).To(givesNoVerdict("the start command ended", "my-service"))
		Expect(conformance("init", file)).To(givesNoVerdict("exists"))
	})
})
