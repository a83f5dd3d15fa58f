package server_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/google/jsonschema-go/jsonschema"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/reference/internal/fetch"
	"github.com/nodionbot/conformance/reference/internal/fetch/signing"
	"github.com/nodionbot/conformance/reference/internal/service/server"
	"github.com/nodionbot/conformance/reference/internal/state/store"
	"github.com/nodionbot/conformance/spec/protocol"
)

// send makes a call as curl -d does. header holds names and values in turn.
func (s service) send(method, path, body string, header ...string) reply {
	GinkgoHelper()
	req, err := http.NewRequest(method, s.URL+path, strings.NewReader(body))
	Expect(err).NotTo(HaveOccurred())
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for pair := range slices.Chunk(header, 2) {
		req.Header.Set(pair[0], pair[1])
	}
	req.Host = req.Header.Get("Host")
	return s.Do(req)
}

func (s service) contactedAnOrigin() bool { return len(s.web.Requests()) > 0 }

const fetchPage = `{"url": "` + pageURL + `"}`

func fetchPageWith(fields string) string { return `{"url": "` + pageURL + `", ` + fields + `}` }

var _ = Describe("the API", func() {
	var s service
	BeforeEach(func() { s = start() })

	It("gives a page in parts, with every character as it was", func(ctx context.Context) {
		page := strings.Repeat("a\"ż\\€<🐢\n\u2028", 3000)
		s.web.Script(pageURL, fakeweb.Text(page))
		first := s.Post(ctx, "/v1/fetch", fields{"url": pageURL, "max_chars": 20_000})
		Expect(first).To(And(HaveField("Truncated", true), HaveField("NextOffset", 20_000), HaveField("Status", 200)))
		rest := s.Post(ctx, "/v1/fetch", fields{"url": pageURL, "offset": first.NextOffset})
		Expect(rest.Truncated).To(BeFalse())
		Expect(first.Text + rest.Text).To(Equal(page))
		Expect(strings.Count(rest.Body, `"text"`)).To(Equal(1))
	})

	It("takes a body that was saved with a BOM", func() {
		Expect(s.send("POST", "/v1/fetch", "\ufeff"+fetchPage)).To(say(pageURL))
	})

	It("cuts at a million characters, whatever is asked for", func(ctx context.Context) {
		s.web.Script(pageURL, fakeweb.Text(strings.Repeat("a", 1_000_001)))
		Expect(s.Post(ctx, "/v1/fetch", fields{"url": pageURL, "max_chars": 1 << 30}).NextOffset).To(Equal(1_000_000))
	})

	It("runs a batch at once and answers in order, refusals among the pages", func() {
		s.web.Script(robotsURL, fakeweb.Text("User-agent: *\nDisallow: /private"))
		first, last := s.hold(pageURL), s.hold("http://other.test/")
		go func() {
			<-last.Arrived()
			last.Release()
			first.Release()
		}()
		Expect(s.Batch(pageURL, "http://site.test/private", "", "http://other.test/").Results).To(HaveExactElements(
			say(pageURL), HaveField("Reason", protocol.RobotsDisallow), HaveField("Reason", protocol.InvalidURL), say("http://other.test/")))
		Expect(s.Batch().Body).To(MatchJSON(`{"results": []}`))
	})

	DescribeTable("fetches nothing for",
		func(method, path, body string, code int, words string) {
			Expect(s.send(method, path, body)).To(answer(code, words))
			Expect(s.web.Requests()).To(BeEmpty())
		},
		Entry("a body that is not JSON", "POST", "/v1/fetch", "url=x", 400, "JSON"),
		Entry("a list for a body", "POST", "/v1/batch", `[]`, 400, "the call cannot take this JSON array"),
		Entry("a number in quotes", "POST", "/v1/fetch", `{"url": "", "max_chars": "5"}`, 400, "max_chars cannot take this JSON string"),
		Entry("no URL", "POST", "/v1/fetch", `{}`, 400, `url\" is required`),
		Entry("a misspelt field", "POST", "/v1/fetch", fetchPageWith(`"blocked_domain": ["site.test"]`), 400, `blocked_domain\" is unknown`),
		Entry("a batch's field", "POST", "/v1/fetch", fetchPageWith(`"urls": []`), 400, "is unknown"),
		Entry("an offset in a batch", "POST", "/v1/batch", `{"urls": ["`+pageURL+`"], "offset": 5}`, 400, "is unknown"),
		Entry("a field given twice", "POST", "/v1/fetch", fetchPageWith(`"blocked_domains": ["site.test"], "Blocked_\u0044omains": []`), 400, "given twice"),
		Entry("a field in the query", "POST", "/v1/fetch?blocked_domains=site.test", fetchPage, 400, "no query parameters"),
		Entry("a blocked domain, in any letter case", "POST", "/v1/fetch", fetchPageWith(`"Blocked_Domains": [" Site.TEST. "]`), 200, "domain_not_allowed"),
		Entry("a domain that is not allowed", "POST", "/v1/batch", `{"urls": ["`+pageURL+`"], "allowed_domains": ["other.test"]}`, 200, "domain_not_allowed"),
		Entry("an empty list of allowed domains", "POST", "/v1/fetch", fetchPageWith(`"allowed_domains": []`), 400, "is empty"),
		Entry("a URL for a domain", "POST", "/v1/fetch", fetchPageWith(`"allowed_domains": ["site.test/docs"]`), 400, "bare domains"),
		Entry("a domain for a list", "POST", "/v1/fetch", fetchPageWith(`"blocked_domains": "site.test"`), 400, "cannot take this JSON string"),
		Entry("a request id of two lines", "POST", "/v1/fetch", fetchPageWith(`"request_id": "a\nb"`), 400, "one line"),
		Entry("a negative offset", "POST", "/v1/fetch", `{"url": "`+pageURL+`", "offset": -1}`, 400, "offset"),
		Entry("a batch of 51", "POST", "/v1/batch", `{"urls": [`+strings.Repeat(`"`+pageURL+`",`, fetch.MaxBatch)+`""]}`, 400, "at most 50"),
		Entry("a body past the limit", "POST", "/v1/batch", strings.Repeat(" ", 1<<20+1), 413, "larger"),
		Entry("a URL past the limit", "POST", "/v1/fetch", `{"url": "`+pageURL+strings.Repeat("a", 16<<10)+`"}`, 200, "invalid_url"),
		Entry("a private address", "POST", "/v1/fetch", `{"url": "http://localhost/"}`, 200, "address_blocked"),
		Entry("GET", "GET", "/v1/fetch?url="+pageURL, "", 405, "takes POST"),
		Entry("the adapter's info", "GET", "/v1/info", "", 404, "no such call"),
		Entry("the adapter's instances", "POST", "/v1/instances", "{}", 404, "no such call"),
	)

	It("serves its description, and every call in it", func() {
		served, err := openapi3.NewLoader().LoadFromData([]byte(s.Get("/openapi.json").Body))
		Expect(err).NotTo(HaveOccurred())
		Expect(served.Paths.Len()).To(Equal(7))
		Expect(served.Paths.Value("/v1/batch").Post.Responses.Map()).To(HaveKey("429"))
		bodies := map[string]string{"/v1/fetch": `{"url": ""}`, "/v1/batch": `{"urls": []}`, "/mcp": toolCall("")}
		for path, item := range served.Paths.Map() {
			status := http.StatusOK
			if path == signing.DirectoryPath {
				status = http.StatusNotFound // this server has no key
			}
			for method := range item.Operations() {
				Expect(s.send(method, path, bodies[path], mcpHeader...).Code).To(Equal(status), path)
			}
		}
	})

	It("puts a request id, from the body or else the header, into its reply and both logs", func() {
		entries := &logRecorder{Runtime: store.NewMemory(0)}
		s := start(func(c *server.Config) { c.Fetch.Store = entries })
		named := func(id string) OmegaMatcher { return HaveField("RequestID", id) }
		Expect(s.send("POST", "/v1/fetch", fetchPage, "X-Request-Id", "h-1")).To(And(named("h-1"), HaveField("Header", HaveKeyWithValue("X-Request-Id", []string{"h-1"}))))
		Expect(s.send("POST", "/v1/batch", `{"urls": ["`+pageURL+`"], "request_id": "b-2"}`, "X-Request-Id", "h-2").Results).To(ConsistOf(named("b-2")))
		s.send("POST", "/mcp", toolCall(`, "request_id": "m-3"`), mcpHeader...)
		s.send("POST", "/mcp", toolCall(`, "request_id": "m-4"`), append([]string{"X-Request-Id", "h-4"}, mcpHeader...)...)
		Expect(entries.requestIDs()).To(Equal([]string{"h-1", "h-1", "b-2", "m-3", "h-4"}), "robots.txt, and then the pages")
		Expect(s.send("POST", "/v1/fetch", "{", "X-Request-Id", "h-5").Header.Get("X-Request-Id")).To(Equal("h-5"))
		Expect(string(s.log.Contents())).To(ContainSubstring(`"request_id":"b-2"`))
		Expect(s.send("POST", "/v1/fetch", fetchPage, "X-Request-Id", strings.Repeat("a", 257))).To(answer(400, "256 bytes"))
	})

	It("counts under labels that no client or site chooses", func() {
		for i := range 3 {
			s.Fetch(fmt.Sprintf("http://chosen-%d.test/", i))
			s.Get(fmt.Sprint("/chosen-", i))
		}
		s.reaches(`fetches_total{outcome="delivered",reason=""}`, 3)
		s.reaches(`origin_requests_total{kind="robots",outcome="read"}`, 3)
		s.reaches(`http_responses_total{code="404",path="other"}`, 3)
		s.reaches("fetch_duration_seconds_count", 3)
		s.reaches("store_up", 1)
		Expect(s.Get("/metrics").Body).NotTo(ContainSubstring("chosen"))
	})

	It("logs each fetch's origin, and no page, path or credential", func() {
		s.Batch("http://site.test/secret?key=secret", "http://me:secret@site.test/")
		s.send("GET", "/secret", "", "Authorization", "Bearer secret")
		Expect(string(s.log.Contents())).To(And(
			ContainSubstring(`"origin":"http://site.test","outcome":"delivered"`), Not(ContainSubstring("secret"))))
	})

	It("is unhealthy while the store takes no log entries, and tells the cause to its log alone", func() {
		s := start(func(c *server.Config) { c.Store = monitor{errors.New("no room at db.internal")} })
		Expect(s.Get("/healthz")).To(And(answer(503, "store is unavailable"), Not(answer(503, "db.internal"))))
		Expect(string(s.log.Contents())).To(ContainSubstring("db.internal"))
	})
})

var _ = Describe("access", func() {
	DescribeTable("without a token",
		func(code int, header ...string) {
			s := start()
			Expect(s.send("POST", "/v1/fetch", fetchPage, header...).Code).To(Equal(code))
			Expect(s.send("POST", "/mcp", toolCall(""), append(header, mcpHeader...)...).Code).To(Equal(code))
			Expect(s.contactedAnOrigin()).To(Equal(code == http.StatusOK))
		},
		Entry("is open to curl", 200),
		Entry("is open as localhost", 200, "Host", "LocalHost:8080"),
		Entry("is open as ::1", 200, "Host", "[::1]:8080"),
		Entry("is closed to another site's page", 403, "Sec-Fetch-Site", "cross-site"),
		Entry("is closed to a page on another port", 403, "Sec-Fetch-Site", "same-site"),
		Entry("is closed to a page in an older browser", 403, "Origin", "http://site.test"),
		Entry("is closed to a name that was rebound", 403, "Host", "localhost.site.test:8080", "Sec-Fetch-Site", "same-origin"),
	)

	DescribeTable("with a token",
		func(code int, authorization string) {
			s := start(func(c *server.Config) { c.Token = "s3cret" })
			header := []string{"Authorization", authorization, "Host", "bot.internal"}
			Expect(s.send("POST", "/v1/fetch", fetchPage, header...).Code).To(Equal(code))
			Expect(s.send("POST", "/mcp", toolCall(""), append(header, mcpHeader...)...).Code).To(Equal(code))
			Expect(s.send("GET", "/metrics", "", header...).Code).To(Equal(code))
			Expect(s.send("GET", "/healthz", "", header...).Code).To(Equal(http.StatusOK))
			Expect(s.contactedAnOrigin()).To(Equal(code == http.StatusOK))
			Expect(string(s.log.Contents())).NotTo(ContainSubstring("s3c"))
		},
		EntryDescription("gives %d for %q"),
		Entry(nil, 200, "Bearer s3cret"), Entry(nil, 200, "bearer  s3cret"),
		Entry(nil, 401, ""), Entry(nil, 401, "Bearer"), Entry(nil, 401, "s3cret"), Entry(nil, 401, "Basic s3cret"),
		Entry(nil, 401, "Bearer s3cre"), Entry(nil, 401, "Bearer s3cret1"), Entry(nil, 401, "Bearer S3CRET"),
	)
})

var _ = It("describes the fields of the Go types, and no others", func() {
	inDescription := func(objects ...*openapi3.SchemaRef) map[string]string {
		types := map[string]string{}
		for _, object := range objects {
			for name, field := range object.Value.Properties {
				types[name] = field.Value.Type.Slice()[0]
			}
		}
		return types
	}
	inGo := func(object *jsonschema.Schema, err error) map[string]string {
		Expect(err).NotTo(HaveOccurred())
		types := map[string]string{}
		for name, field := range object.Properties {
			if types[name] = field.Type; field.Type == "" {
				types[name] = field.Types[1] // after "null"
			}
		}
		delete(types, "permits") // only the adapter gives it
		return types
	}
	bodyOf := func(path string) *openapi3.SchemaRef {
		return description.Paths.Value(path).Post.RequestBody.Value.Content.Get("application/json").Schema
	}
	schemas := description.Components.Schemas
	Expect(inDescription(bodyOf("/v1/fetch"), bodyOf("/v1/batch"))).To(Equal(inGo(jsonschema.For[server.Body](nil))))
	Expect(slices.Collect(maps.Keys(inDescription(bodyOf("/v1/fetch"))))).To(ConsistOf(server.FetchFields))
	Expect(slices.Collect(maps.Keys(inDescription(bodyOf("/v1/batch"))))).To(ConsistOf(server.BatchFields))
	Expect(inDescription(schemas["Result"])).To(Equal(inGo(jsonschema.For[fetch.Result](nil))))
	Expect(inDescription(schemas["Error"])).To(Equal(inGo(jsonschema.For[protocol.ErrorReply](nil))))
})
