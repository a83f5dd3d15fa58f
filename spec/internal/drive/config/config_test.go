package config_test

import (
	"bytes"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/goccy/go-yaml"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/nodionbot/conformance/spec/internal/drive/config"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
)

func TestConfig(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "config")
}

var flags = []config.Flag{
	{Name: "start", Kind: config.Shell}, {Name: "policy", Kind: config.Path}, {Name: "profile"}, {Name: "token"}, {Name: "mcp"},
	{Name: "clock", Kind: config.Bool}, {Name: "mcp-args", Kind: config.JSON}, {Name: "writable", Kind: config.Path, Repeats: true},
}

const whole = `version: 1
policy: bot.yaml
services:
  cache: redis-server --port {port} --dir {state}
setup: ./migrate {cache.port} "${API_KEY}"
start: ./serve {port} {cache.port} | awk '{print}'
replicas: 2
restart: false
clock: true
fetch:
  url: http://127.0.0.1:{port}/scrape
  headers: {Authorization: "Bearer ${API_KEY}"}
  body: {link: "{url}", limit: "{max_chars}", depth: 0, name: "1"}
  text: data.markdown
  status: data.code
batch:
  url: http://127.0.0.1:{port}/many?u={urls}
  method: GET
  each: pages
  status: code
block:
  run: ./admin {domains_file}
  within: 5s
`

var _ = Describe("a config file", func() {
	var dir string
	BeforeEach(func() {
		dir = GinkgoT().TempDir()
		GinkgoT().Setenv("API_KEY", "open-sesame")
	})
	load := func(text string) (*config.File, error) {
		path := filepath.Join(dir, "c.yaml")
		Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
		return config.Load(path, flags)
	}
	mustLoad := func(text string) *config.File {
		GinkgoHelper()
		file, err := load(text)
		Expect(err).NotTo(HaveOccurred())
		return file
	}
	setting := func(flag string, values ...string) OmegaMatcher {
		return And(HaveField("Flag", flag), HaveField("Values", values))
	}

	It("gives the service, the flags and the secrets", func() {
		file := mustLoad(whole)
		Expect(file.Service).To(Equal(&target.ServiceOptions{
			Replicas: 2,
			Backends: []target.Backend{{Name: "cache", Script: target.Script{Line: "redis-server --port {port} --dir {state}", Dir: dir}}},
			Setup:    target.Script{Line: `./migrate {cache.port} "${API_KEY}"`, Dir: dir},
			Fetch: target.Endpoint{
				URL: "http://127.0.0.1:{port}/scrape", Header: http.Header{"Authorization": {"Bearer open-sesame"}}, Text: "data.markdown", Status: "data.code",
				Body: map[string]any{"link": "{url}", "limit": "{max_chars}", "depth": json.RawMessage("0"), "name": "1"},
			},
			Batch: &target.Endpoint{Method: "GET", URL: "http://127.0.0.1:{port}/many?u={urls}", Each: "pages", Status: "code"},
			Block: &target.Blocking{Run: target.Script{Line: "./admin {domains_file}", Dir: dir}, Within: 5 * time.Second},
		}))
		Expect(file.Settings).To(HaveExactElements(setting("policy", filepath.Join(dir, "bot.yaml")), HaveField("Flag", "start"), setting("clock", "true")))
		Expect(file.Secrets).To(ConsistOf("open-sesame", "Bearer open-sesame"))
	})

	It("holds lists and JSON for flags, under either spelling", func() {
		Expect(mustLoad("version: 1\nmcp_args: {raw: true}\nwritable: [a, b]").Settings).To(HaveExactElements(
			setting("mcp-args", `{"raw":true}`), setting("writable", filepath.Join(dir, "a"), filepath.Join(dir, "b"))))
		Expect(mustLoad("version: 1\nmcp-args: '{}'").Settings).To(HaveExactElements(setting("mcp-args", "{}")))
	})

	DescribeTable("means the same when it is written",
		func(text string) { Expect(mustLoad(text).Service).To(Equal(mustLoad(whole).Service)) },
		Entry("with a byte order mark and CRLF", "\uFEFF"+strings.ReplaceAll(whole, "\n", "\r\n")),
		Entry("in other letter case", strings.NewReplacer("fetch:", "Fetch:", "GET", "get", "false", "False").Replace(whole)),
		Entry("without quotes around a placeholder", strings.Replace(whole, `"{url}"`, "{url}", 1)),
		Entry("with the body as JSON in a string", regexp.MustCompile(`body: .*`).
			ReplaceAllString(whole, `body: '{"link": "{url}", "limit": "{max_chars}", "depth": 0, "name": "1"}'`)),
	)

	DescribeTable("names the line and the cause of a mistake",
		func(right, wrong, message string) {
			Expect(whole).To(ContainSubstring(right))
			Expect(load(strings.Replace(whole, right, wrong, 1))).Error().To(MatchError(And(ContainSubstring("c.yaml:"+message), Not(ContainSubstring("sesame")))))
		},
		Entry(nil, "version: 1", "version: 2", "1: format version 2 is newer"),
		Entry(nil, "replicas:", "replica:", `7: there is no key "replica"; the nearest is "replicas"`),
		Entry(nil, "replicas: 2", "replicas: 0", "7: expected a whole number from 1 to 8"),
		Entry(nil, "clock: true", "clock: maybe", `9: "maybe" is not one of`),
		Entry(nil, "clock: true", "mcp: ./server", "9: mcp and fetch each name a target"),
		Entry(nil, "Bearer ${API_KEY}", "${NO_SUCH_VARIABLE}", "12: the variable NO_SUCH_VARIABLE is not set"),
		Entry(nil, "Bearer ${API_KEY}", `${API_KEY}\n.`, "12: the value of Authorization holds"),
		Entry(nil, "migrate {cache.port}", "migrate {redis.port}", "5: setup has no placeholder {redis.port}"),
		Entry(nil, "migrate {cache.port}", "migrate {port}", "5: setup has no placeholder {port}"),
		Entry(nil, "./serve {port}", "./serve", "6: start needs {port}"),
		Entry(nil, "{port}/scrape", "8080/scrape", "11: the url needs {port}"),
		Entry(nil, "http://127.0.0.1:{port}/scrape", "/scrape?k=${API_KEY}", "11: it is not a URL"),
		Entry(nil, `"{url}"`, `"{uri}"`, "13: fetch has no placeholder {uri}"),
		Entry(nil, `"{url}"`, "1", "11: fetch needs {url}"),
		Entry(nil, `"{max_chars}"`, `"{max_chars} at most"`, "13: {max_chars} must be a whole value"),
		Entry(nil, "text: data.markdown", "method: GET", "13: a GET has no body"),
		Entry(nil, "text: data.markdown", "txt: a", `14: fetch has no key "txt"`),
		Entry(nil, "status: code", "text: a", "17: fetch and batch must both have status"),
		Entry(nil, "{domains_file}", "a", "22: the command needs {domains_file}"),
		Entry(nil, "5s", "500ms", "23: expected a time in whole seconds"),
	)

	It("refuses a body that aliases blow up", func() {
		text := "version: 1\nfetch:\n  url: http://a.test/{url}\n  body:\n    - &a [1, 1]\n" + strings.Repeat("    - &a [*a, *a]\n", 60)
		Expect(load(text)).Error().To(MatchError(ContainSubstring("more than 10000 values")))
	})

	It("fits the schema, as does the template with all its options in use", func() {
		schemaText, err := jsonschema.UnmarshalJSON(bytes.NewReader(config.Schema(flags)))
		Expect(err).NotTo(HaveOccurred())
		compiler := jsonschema.NewCompiler()
		Expect(compiler.AddResource("schema.json", schemaText)).To(Succeed())
		validate := func(text string) error {
			var file any
			Expect(yaml.Unmarshal([]byte(text), &file)).To(Succeed())
			return compiler.MustCompile("schema.json").Validate(file)
		}
		uncommented := regexp.MustCompile(`(?m)^( *)# ( *[a-z_]+:)`).ReplaceAllString(string(config.Template), "$1$2")
		for _, text := range []string{whole, string(config.Template), uncommented} {
			Expect(validate(text)).To(Succeed())
			mustLoad(text)
		}
		Expect(mustLoad(uncommented).Service.Block).NotTo(BeNil())
		Expect(validate(whole + "replica: 1")).NotTo(Succeed())
	})
})

func FuzzLoad(f *testing.F) {
	f.Add([]byte(whole))
	f.Add([]byte("\ufeffversion: 1\r\nmcp: &a ./server\r\nmcp_args: {url: *a}\r\nwritable: [a, b]\r\n"))
	f.Setenv("API_KEY", "key")
	path := filepath.Join(f.TempDir(), "conformance.yaml")
	f.Fuzz(func(t *testing.T, text []byte) {
		if err := os.WriteFile(path, text, 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := config.Load(path, flags); err != nil && !strings.Contains(err.Error(), "conformance.yaml") {
			t.Errorf("the error names no file: %v", err)
		}
	})
}
