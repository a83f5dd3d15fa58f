package fetch_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/reference/internal/fetch"
	"github.com/nodionbot/conformance/reference/internal/fetch/wire"
	"github.com/nodionbot/conformance/spec/protocol"
)

var _ = Describe("relaying", func() {
	var w *world
	BeforeEach(func() { w = newWorld(fetch.Config{}) })
	fetchOf := func(responses ...fakeweb.Response) fetch.Result {
		GinkgoHelper()
		w.Script(pageURL, responses...)
		return w.fetch(pageURL)
	}
	image := func() fakeweb.Response {
		return with(fakeweb.Response{Body: []byte("\x89PNG\r\n\x1a\n\x00\x00")}, "Content-Type", "image/png")
	}
	huge := func() fakeweb.Response { return fakeweb.Text(strings.Repeat("a", wire.MaxBodyBytes+1)) }

	It("cuts at the default limit", func() {
		Expect(fetchOf(fakeweb.Text(strings.Repeat("ż", fetch.DefaultMaxChars+1))).NextOffset).To(Equal(fetch.DefaultMaxChars))
	})

	It("says when a page is an empty script shell", func() {
		Expect(fetchOf(fakeweb.HTML(`<div id="app"></div><script src="/app.js"></script>`)).Note).To(ContainSubstring("scripts"))
		Expect(fetchOf(fakeweb.HTML(`<p>words`)).Note).To(BeEmpty())
	})

	It("finds the reservation of a page whose second Content-Type says HTML, as a browser would", func() {
		page := fakeweb.Text(`<meta name="tdm-reservation" content="1">words`)
		page.Header.Add("Content-Type", "text/html")
		Expect(fetchOf(page).Outcome).To(Equal(protocol.Withheld))
	})

	It("fails on a body that gives no text, but still passes on an error status", func() {
		Expect(fetchOf(image())).To(fail(protocol.UnsupportedContent))
		Expect(fetchOf(huge())).To(fail(protocol.TooLarge))
		for _, body := range []fakeweb.Response{image(), huge()} {
			Expect(fetchOf(status(403, body))).To(And(deliver(""), HaveField("Status", 403), HaveField("Note", ContainSubstring("left out"))))
		}
	})

	Describe("a TDM reservation", func() {
		reserved := func(r fakeweb.Response) fakeweb.Response { return with(r, "TDM-Reservation", "1") }

		It("names where it stands", func() {
			Expect(fetchOf(reserved(fakeweb.Text("words")))).To(And(withhold(), explain("tdm.header", "tdm-reservation: 1")))
			Expect(fetchOf(fakeweb.HTML(meta))).To(And(withhold(), explain("tdm.meta", meta)))
		})

		It("covers a redirect's own response alone", func() {
			Expect(fetchOf(reserved(fakeweb.Redirect(302, "/page")), fakeweb.Text("words"))).To(deliver("words"))
		})

		DescribeTable("withholds",
			func(response fakeweb.Response) { Expect(fetchOf(response)).To(withhold()) },
			Entry("binary data", reserved(image())),
			Entry("an error page too large to read", status(403, reserved(huge()))),
			Entry("1 among repeated headers", with(fakeweb.Text("words"), "tdm-reservation", "0", "1")),
			Entry("1 among joined headers", with(fakeweb.Text("words"), "tdm-reservation", "0, 1")),
			Entry("in spite of a displaced 0", reserved(fakeweb.HTML(`<head><img><meta name="tdm-reservation" content="0"></head>`))),
		)

		It("lets no reserved word into a result or the log, for seeded random pages", func() {
			const word = "xyzzy"
			random := rand.New(rand.NewPCG(1, 2))
			pick := func(from ...string) string { return from[random.IntN(len(from))] }
			withheld := 0
			for i := range 400 {
				var head strings.Builder
				for range random.IntN(4) {
					head.WriteString(pick("<title>xyzzy</title>", "<!-- xyzzy -->", "<script>'</head>xyzzy'</script>", "<div></div>",
						`<meta name="description" content="xyzzy">`, `<base href="/xyzzy/">`, "<style>"+strings.Repeat("a{}", 3000)+"</style>"))
				}
				byMeta := random.IntN(2) == 0
				if byMeta {
					head.WriteString(pick(meta, "<META CONTENT=1 NAME='TDM-Reservation'>"))
				}
				page := fakeweb.HTML(pick("", "\ufeff", "<!doctype html>") + "<html><head>" + head.String() + "</head><h1>xyzzy</h1><a href=xyzzy>xyzzy</a>")
				if byMeta {
					page = with(page, "tdm-reservation", pick("0", "1", word))
				} else {
					page = with(reserved(page), "Content-Type", pick("text/html", "text/plain", "image/xyzzy", "text/html; charset=xyzzy"))
				}
				page.Status = []int{200, 200, 401, 403, 404, 429, 503}[random.IntN(7)]
				page.Encoding = pick("", "", "", "gzip")
				page.Fault = fakeweb.Fault(pick("", "", "", "", string(fakeweb.Cut)))
				page.Chunked = random.IntN(2) == 0
				w.Script(pageURL, page)

				result := w.fetcher.Fetch(context.Background(), pageURL, fetch.Options{MaxChars: random.IntN(30), Offset: random.IntN(3)})
				Expect(json.Marshal([]any{result, w.events[len(w.events)-1].Entry})).NotTo(ContainSubstring(word), fmt.Sprint("page ", i))
				if page.Fault == "" {
					Expect(result).To(withhold(), fmt.Sprint("page ", i))
					withheld++
				}
			}
			Expect(withheld).To(BeNumerically(">", 200))
		})
	})
})
