package e2e_test

import (
	"context"
	"encoding/json"
	"net/http"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/reference/internal/fetch"
	"github.com/nodionbot/conformance/reference/internal/testing/pdftest"
	"github.com/nodionbot/conformance/reference/internal/testing/testenv"
	"github.com/nodionbot/conformance/reference/internal/testing/webtest"
	"github.com/nodionbot/conformance/spec/protocol"
)

// shareCompiledPDFium lets the suite's processes compile it once, outside the developer's own cache where that can be chosen.
func shareCompiledPDFium() {
	GinkgoT().Setenv("XDG_CACHE_HOME", filepath.Join(filepath.Dir(binary), "cache"))
}

// endlessPDF draws a word a thousand million times.
func endlessPDF(firstPages ...string) pdftest.File {
	return pdftest.File{Pages: append(firstPages, "/F9 Do"), Form: pdftest.Text(72, 700, "tea")}
}

func resultOf(body string) (result fetch.Result) {
	GinkgoHelper()
	Expect(json.Unmarshal([]byte(body), &result)).To(Succeed(), body)
	return result
}

var _ = Describe("PDF files", Ordered, ContinueOnFailure, func() {
	var (
		web    webtest.Web
		server replica
	)
	BeforeAll(func() {
		shareCompiledPDFium()
		web = webtest.Start(fakeweb.Options{})
		policy := testenv.Save(GinkgoTB(), "bot.yaml", "version: 1\ntoken: AcmeBot\nuser_agent: AcmeBot/2.0\ncontact: bots@acme.example\nopt_outs: [tdmrep.json]\n")
		server = serve("--proxy", web.URL(), "--state", GinkgoT().TempDir(), "--policy", policy, "--timeout", "5m")
	})
	offer := func(file []byte) {
		web.Script(pageURL, fakeweb.Response{Body: file, Header: http.Header{"Content-Type": {"application/octet-stream"}}})
	}
	words := []string{pdftest.Text(72, 700, "words")}
	fails := func(detail string) OmegaMatcher {
		return And(HaveField("Reason", protocol.UnsupportedContent), HaveField("Detail", ContainSubstring(detail)))
	}
	withheld := And(HaveField("Outcome", protocol.Withheld), HaveField("Text", ""))

	DescribeTable("are read",
		func(file func() []byte, want OmegaMatcher) {
			offer(file())
			Expect(resultOf(server.Post(context.Background(), "/v1/fetch", map[string]any{"url": pageURL}).Body)).To(want)
		},
		Entry("column by column and page by page, with split words joined",
			pdftest.File{Compressed: true, Pages: []string{
				pdftest.Text(72, 700, "Warm the tea-", "pot first.") + pdftest.Text(320, 700, "Then pour", "the water."), pdftest.Text(72, 700, `Caf\351`),
			}}.Bytes,
			And(HaveField("Text", "Warm the teapot first.\nThen pour\nthe water.\n\nCafé"), HaveField("MediaType", "application/pdf"), HaveField("Note", ""))),
		Entry("past the limit on other bodies", pdftest.File{Pages: words, Padding: 12 << 20}.Bytes, deliverWords()),
		Entry("with a note if they hold no text", pdftest.File{Pages: []string{"72 72 100 100 re f"}}.Bytes,
			And(HaveField("Outcome", protocol.Delivered), HaveField("Note", ContainSubstring("scan")))),
		Entry("unless they are damaged", func() []byte { return []byte("%PDF-1.7\nno more") }, fails("damaged")),
		Entry("unless they are locked", pdftest.File{Pages: words, Encrypted: true, Password: "secret"}.Bytes, fails("password")),
		Entry("if they are encrypted and open to all", pdftest.File{Pages: words, Encrypted: true}.Bytes, deliverWords()),
		Entry("unless their XMP reserves them", pdftest.File{Pages: words, XMP: pdftest.XMP("1")}.Bytes, withheld),
		Entry("unless their encrypted XMP does", pdftest.File{Pages: words, XMP: pdftest.XMP("1"), Encrypted: true, Compressed: true}.Bytes, withheld),
	)

	textOf := func(file pdftest.File) fetch.Result {
		offer(file.Bytes())
		return resultOf(server.Post(context.Background(), "/v1/fetch", map[string]any{"url": pageURL}).Body)
	}

	DescribeTable("keep what their layout means",
		func(operators, want string) {
			Expect(textOf(pdftest.File{Pages: []string{"BT /H 12 Tf 14 TL 72 700 Td " + operators + " ET"}}).Text).To(Equal(want))
		},
		Entry("a power, by its rise", "(About 10) Tj /H 8 Tf 5 Ts (6) Tj /H 12 Tf 0 Ts (km) Tj", "About 10^6 km"),
		Entry("a power, by its place", "(10) Tj /H 7 Tf 13.4 6 Td (-) Tj 2.4 0 Td (3) Tj /H 12 Tf 8 -6 Td (m) Tj", "10^-3 m"),
		Entry("a power on a turned page", "/H 1 Tf 0 12 -12 0 300 300 Tm (10) Tj 0 8 -8 0 295 313.4 Tm (6) Tj", "10^6"),
		Entry("lowered text", "(101) Tj /H 8 Tf -3 Ts (2) Tj /H 12 Tf 0 Ts ( in H) Tj /H 8 Tf -3 Ts (2) Tj /H 12 Tf 0 Ts (O) Tj", "101_2 in H2O"),
		Entry("a footnote's number", "/H 8 Tf 5 Ts (1) Tj /H 12 Tf 0 Ts (10 boats) Tj", "^1 10 boats"),
		Entry("small print that is not raised", "(10) Tj /H 8 Tf (6) Tj 100 3 Td (7) Tj", "106\n7"),
		Entry("accents that are drawn apart", `[(Caf\264) 444 (e na\250) 444 (o fac) 416 (\270) -83 (ade, it\264s)] TJ`, "Café naö façade, it´s"),
		Entry("a sign that is drawn in two pieces", "[(x 6) 556 (= 1, 6=6)] TJ", "x ≠ 1, 6=6"),
		Entry("Hebrew within English", "(He said ) Tj /A 12 Tf (dc) Tj /H 12 Tf ( ) Tj /A 12 Tf (ba) Tj /H 12 Tf ( to all of us) Tj", "He said \u05d0\u05d1 \u05d2\u05d3 to all of us"),
		Entry("hyphens that belong to their words",
			"(COVID-) Tj (19, non-) ' (English, e-) ' (mail, well-) ' (known, pages 10-) ' (20, re-) ' (sign, to re-sign) '",
			"COVID-19, non-English, e-mail, well-known, pages 10-\n20, re-sign, to re-sign"),
	)

	It("give the values of their forms, each in its place", func() {
		const widget = "/Subtype /Widget "
		Expect(textOf(pdftest.File{
			Pages:   []string{pdftest.Text(72, 700, "Name:") + pdftest.Text(300, 700, "City:") + pdftest.Text(92, 660, "Tea") + pdftest.Text(72, 620, "Boat:")},
			Drawing: pdftest.Text(2, 5, "Heron"),
			Annotations: []string{
				widget + "/FT /Tx /T (city) /V (Oslo) /Rect [340 695 440 715]",
				widget + "/FT /Tx /T (name) /V (Ann) /Rect [120 695 220 715]",
				widget + "/FT /Btn /T (tea) /V /Yes /AS /Yes /Rect [72 658 86 672]",
				widget + "/Parent << /FT /Tx /T (boat) /V (Heron) >> /AP /Rect [120 615 220 635]",
				widget + "/FT /Tx /T (f1) /TU (Crew) /V (4) /Rect [72 500 172 520]",
				widget + "/FT /Tx /T (pin) /Ff 8192 /V (1234) /Rect [72 400 172 420]",
				widget + "/FT /Tx /T (key) /F 2 /V (5678) /Rect [72 300 172 320]",
				widget + "/FT /Tx /T 7 /Rect (broken) /AP",
				"/Subtype /FreeText /Contents (Typed on) /Rect [72 200 172 220]",
			},
		}).Text).To(Equal("Name: Ann City: Oslo\n[x] Tea\nBoat: Heron\nCrew: 4\nTyped on"))
	})

	It("give their title, author and date", func() {
		Expect(textOf(pdftest.File{Pages: words, Info: "/Title (Tea) /Author (Ann) /CreationDate (D:20300625150000+02'00')"})).To(And(
			HaveField("Title", "Tea"), HaveField("Author", "Ann"), HaveField("Published", "2030-06-25T15:00:00+02:00")))
	})

	It("end at the time limit, with the pages that were read", func() {
		offer(endlessPDF(words...).Bytes())
		web.Script(pageURL+"2", fakeweb.Response{Body: endlessPDF().Bytes()})
		process := launch(command("fetch", "--json", "--proxy", web.URL(), "--state", GinkgoT().TempDir(), "--timeout", "3s", pageURL, pageURL+"2"))
		Eventually(process).Should(gexec.Exit(1))
		lines := strings.Split(string(process.Out.Contents()), "\n")
		Expect(resultOf(lines[0])).To(And(deliverWords(), HaveField("Cut", true)))
		// On a fast machine it runs out of memory first.
		Expect(resultOf(lines[1])).To(Or(HaveField("Reason", protocol.Timeout), fails("memory")))
	})
})

var _ = Describe("an article without links", func() {
	var web webtest.Web
	sentences := strings.TrimSpace(strings.Repeat("Warm the pot, then pour the water. ", 20))
	BeforeEach(func() {
		web = webtest.Start(fakeweb.Options{})
		web.Script(pageURL, fakeweb.HTML("<nav><a href=/>Home</a></nav><article><p>"+sentences+" <a href=/more>More</a></article>"))
	})

	It("is printed by fetch", func() {
		Expect(run("fetch", "--proxy", web.URL(), "--state", GinkgoT().TempDir(), "--content", "main", "--links=false", pageURL)).To(Equal(sentences + " More\n"))
		Eventually(launch(command("fetch", "--content", "best", pageURL))).Should(gexec.Exit(2))
	})

	It("is given by serve, alone or in a batch", func(ctx context.Context) {
		server := serve("--proxy", web.URL(), "--state", GinkgoT().TempDir())
		for path, call := range map[string]map[string]any{"/v1/fetch": {"url": pageURL}, "/v1/batch": {"urls": []string{pageURL}}} {
			call["content"], call["links"] = "main", false
			Expect(server.Post(ctx, path, call).Body).To(And(ContainSubstring(`"text":"`+sentences+` More"`), ContainSubstring(`"content":"main"`)))
			call["content"] = "best"
			Expect(server.Post(ctx, path, call).Code).To(Equal(http.StatusBadRequest))
		}
	})
})
