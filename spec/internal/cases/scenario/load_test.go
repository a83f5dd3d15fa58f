package scenario_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"strings"
	"testing/fstest"

	"github.com/goccy/go-yaml"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/rule"
)

func folder(files map[string]string) scenario.Folder {
	tree := fstest.MapFS{}
	for name, text := range files {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return scenario.Folder{FS: tree, Name: "team"}
}

var _ = Describe("Load", func() {
	clean := file("robots: |", "  User-agent: *", "  Disallow: /ż", "", oneFetch)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)

	DescribeTable("reads a file as editors save it", func(text string) {
		want, err := scenario.LoadFor(rule.Default(), folder(map[string]string{"a.yaml": clean}))
		Expect(err).NotTo(HaveOccurred())
		got, err := scenario.LoadFor(rule.Default(), folder(map[string]string{"sub/A.YML": text, "._a.yaml": "\x00", ".git/b.yaml": "x", "notes.txt": "x"}))
		Expect(err).NotTo(HaveOccurred())
		Expect(got).To(HaveExactElements(And(HaveField("Web", want[0].Web), HaveField("Position.File", "team/sub/A.YML"))))
	},
		Entry("with a BOM", "\uFEFF"+clean),
		Entry("with CRLF", strings.ReplaceAll(clean, "\n", "\r\n")),
		Entry("as UTF-16", utf16),
		Entry("with document marks and comments", "# ours\n---\n"+clean+"...\n"),
		Entry("with keys in another case", strings.NewReplacer("steps", "Steps", "delivered", "DELIVERED").Replace(clean)),
	)

	It("names a folder that is not there", func() {
		absent, err := fs.Sub(fstest.MapFS{}, "absent")
		Expect(err).NotTo(HaveOccurred())
		Expect(scenario.LoadFor(rule.Default(), scenario.Folder{FS: absent, Name: "team"})).Error().To(MatchError("reading the cases in team: file does not exist"))
	})

	DescribeTable("refuses", func(files map[string]string, cause string) {
		Expect(scenario.LoadFor(rule.Default(), folder(files))).Error().To(MatchError(ContainSubstring(cause)))
	},
		Entry("a folder without cases", map[string]string{"a.json": "{}"}, "no .yaml or .yml"),
		Entry("another encoding", map[string]string{"a.yaml": strings.ReplaceAll(clean, "ż", "\xbf")}, "team/a.yaml:8: the file is not UTF-8"),
		Entry("a huge file", map[string]string{"a.yaml": strings.Repeat("#", 1<<20+1)}, "larger than 1 MiB"),
		Entry("an id used twice", map[string]string{"a.yaml": clean, "b.yaml": clean}, "team/b.yaml:3: the id a is already used at team/a.yaml:3"),
		Entry("each file with a mistake", map[string]string{"a.yaml": "x", "b.yaml": "y"}, "\nteam/b.yaml:1"),
	)
})

var _ = Describe("a Query", func() {
	ours := []scenario.Folder{folder(map[string]string{"a.yaml": strings.Replace(
		file("profiles: [nodionbot, rfc9309]", "except: [applebot]", "robots: $token", oneFetch), "match.longest", "cache.expires", 1)})}

	It("chooses by family and by id", func() {
		suite, err := scenario.Query{Rules: []string{"Cache"}, Cases: []string{"a"}, Folders: ours}.Select()
		Expect(err).NotTo(HaveOccurred())
		Expect(suite.Cases).To(HaveExactElements(HaveField("ID", "a")))
		Expect(suite.Cases[0].Level(suite.Profile)).To(Equal(rule.Must))
		Expect(len(suite.All)).To(BeNumerically(">", 1))
	})

	DescribeTable("gives a case its profile's token and level", func(profile, token, want string) {
		suite, err := scenario.Query{Profile: profile, Token: token, Cases: []string{"a"}, Folders: ours}.Select()
		Expect(err).NotTo(HaveOccurred())
		Expect(suite.Cases[0].Web[0].Answers[0].Body[0].Text).To(Equal(want))
		Expect(suite.Cases[0].Level(suite.Profile)).To(Equal(rule.Should))
	}, Entry(nil, "rfc9309", "Our_Bot", "Our_Bot"), Entry(nil, "claudebot", "", "ClaudeBot"))

	DescribeTable("refuses", func(query scenario.Query, cause string) {
		query.Folders = ours
		Expect(query.Select()).Error().To(MatchError(ContainSubstring(cause)))
	},
		Entry("an unknown profile", scenario.Query{Profile: "bingbot"}, "the profiles are nodionbot, "),
		Entry("a token where it is fixed", scenario.Query{Token: "Other"}, "needs profile rfc9309"),
		Entry("a token that robots.txt cannot name", scenario.Query{Profile: "rfc9309", Token: "Bot/1.0"}, "not a product token"),
		Entry("a typo beside a real rule", scenario.Query{Rules: []string{"cache", "cach"}}, `"cach"`),
		Entry("a case that the profile leaves out", scenario.Query{Profile: "applebot", Cases: []string{"a"}}, `is called "a"`),
	)
})

var _ = Describe("the JSON Schema", func() {
	var compiled *jsonschema.Schema
	BeforeEach(func() {
		document, err := jsonschema.UnmarshalJSON(bytes.NewReader(scenario.Schema))
		Expect(err).NotTo(HaveOccurred())
		compiler := jsonschema.NewCompiler()
		Expect(compiler.AddResource("schema.json", document)).To(Succeed())
		compiled = compiler.MustCompile("schema.json")
	})
	validate := func(text []byte) error {
		var value any
		Expect(yaml.Unmarshal(text, &value)).To(Succeed())
		return compiled.Validate(value)
	}

	It("accepts every built-in file", func() {
		names, err := fs.Glob(scenario.BuiltIn.FS, "*.yaml")
		Expect(err).NotTo(HaveOccurred())
		Expect(names).NotTo(BeEmpty())
		for _, name := range names {
			text, err := fs.ReadFile(scenario.BuiltIn.FS, name)
			Expect(err).NotTo(HaveOccurred())
			Expect(validate(text)).To(Succeed(), name)
		}
	})

	DescribeTable("has the keys that the parser knows, and refuses others", func(path, line string, also ...string) {
		text := file(fmt.Sprintf(line, "nevr: 1"))
		Expect(validate([]byte(text))).To(MatchError(ContainSubstring("nevr")))
		_, err := scenario.ParseFor(rule.Default(), "a.yaml", text)
		_, known, _ := strings.Cut(err.Error(), "its keys are ")
		described := gjson.GetBytes(scenario.Schema, "definitions."+path+".properties.@keys").Value()
		Expect(described).To(ConsistOf(append(strings.Split(known, ", "), also...)))
	},
		Entry(nil, "case", "%s"),
		Entry(nil, "step.anyOf.0", "steps: [{%s}]"),
		Entry(nil, "expect.anyOf.0", "steps: [{fetch: /, expect: {%s}}]", "max_chars"),
		Entry(nil, "traffic.anyOf.0", "throughout: {%s}"),
		Entry(nil, "answer.anyOf.0", "robots: {%s}"),
		Entry(nil, "part.anyOf.0", "robots: {body: {%s}}"),
	)
})
