package main_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"

	"github.com/nodionbot/conformance/reference/adapter"
	"github.com/nodionbot/conformance/spec/protocol"
)

// gateRun gives the arguments of a run of the five cases in testdata/gate.
func gateRun(args ...string) []string {
	return slices.Concat([]string{"run", "--fixtures", "testdata/gate", "--case", "gate-open,gate-blocked,gate-soft,gate-later"}, args)
}

func gate(args ...string) *gexec.Session {
	GinkgoHelper()
	return conformance(gateRun(args...)...)
}

// A flaw changes a call on its way to the reference, or answers it and gives true.
type flaw func(http.ResponseWriter, *http.Request) (answered bool)

// flawedTarget serves the reference's adapter behind some flaws, and gives its URL.
func flawedTarget(flaws ...flaw) string {
	reference := adapter.New(adapter.Config{Version: "1.0"})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !slices.ContainsFunc(flaws, func(f flaw) bool { return f(w, r) }) {
			reference.ServeHTTP(w, r)
		}
	}))
	DeferCleanup(func() {
		reference.Close()
		server.Close()
	})
	return server.URL
}

func onInstance(change func(*protocol.InstanceConfig)) flaw {
	return func(_ http.ResponseWriter, r *http.Request) bool {
		var config protocol.InstanceConfig
		if r.URL.Path == "/v1/instances" && json.NewDecoder(r.Body).Decode(&config) == nil {
			change(&config)
			body, _ := json.Marshal(config)
			r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
		}
		return false
	}
}

// ignoresBlocklist fails gate-blocked, and is warned for gate-soft.
var ignoresBlocklist = onInstance(func(c *protocol.InstanceConfig) { c.BlockedDomains = nil })

func declares(name string, capabilities ...protocol.Capability) flaw {
	return func(w http.ResponseWriter, r *http.Request) bool {
		return r.URL.Path == "/v1/info" && json.NewEncoder(w).Encode(protocol.Info{Name: name, Version: "1.0", Capabilities: capabilities}) == nil
	}
}

// afterFetches hands every fetch call but the first n to answer.
func afterFetches(n int64, answer http.HandlerFunc) flaw {
	var calls atomic.Int64
	return func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.HasSuffix(r.URL.Path, "/fetch") || calls.Add(1) <= n {
			return false
		}
		_, _ = io.Copy(io.Discard, r.Body) // only then does the server notice that the caller left
		answer(w, r)
		return true
	}
}

func says(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }
}

func hangs(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

// A savedReport spells out the names that outside programs read.
type savedReport struct {
	Verdict, Error string
	Summary        map[string]int
	NotJudged      []string `json:"not_judged"`
	Cases          []struct {
		ID, Status string
		Rules      []string
		Known      bool
	}
}

func reportIn(path string) (r savedReport) {
	GinkgoHelper()
	Expect(json.Unmarshal([]byte(contentOf(path)), &r)).To(Succeed())
	return r
}

func (r savedReport) statuses() map[string]string {
	statuses := map[string]string{}
	for _, c := range r.Cases {
		statuses[c.ID] = c.Status
	}
	return statuses
}
