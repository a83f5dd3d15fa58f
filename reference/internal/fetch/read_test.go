package fetch_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/reference/internal/fetch"
	"github.com/nodionbot/conformance/reference/internal/fetch/wire"
	"github.com/nodionbot/conformance/reference/internal/text/page"
	"github.com/nodionbot/conformance/spec/protocol"
)

var _ = Describe("reading a body", func() {
	var (
		w   *world
		pdf page.PDF // what the stand-in for the PDF reader finds
	)
	parts := fetch.Parts{
		PDF: func(context.Context, []byte, time.Duration) (page.PDF, error) { return pdf, nil },
	}
	BeforeEach(func() {
		w, pdf = newWorld(fetch.Config{Parts: parts, Timeout: time.Minute}), page.PDF{Text: []byte("słowa"), Pages: 1, PagesRead: 1}
	})
	fetchWith := func(opts fetch.Options, response fakeweb.Response) fetch.Result {
		GinkgoHelper()
		w.Script(pageURL, response)
		return w.fetcher.Fetch(context.Background(), pageURL, opts)
	}
	fetchOf := func(response fakeweb.Response) fetch.Result { return fetchWith(fetch.Options{}, response) }
	filler := func() string { return strings.Repeat(" ", wire.MaxBodyBytes) }

	It("tells the media type and the whole length with any part", func() {
		Expect(fetchWith(fetch.Options{Offset: 1, MaxChars: 2}, fakeweb.HTML("<p>żółty"))).To(And(
			deliver("ół"), HaveField("MediaType", "text/html"), HaveField("TotalChars", 5), HaveField("Content", fetch.ContentAll)))
	})

	It("gives the hash of the whole text with any part, and the time of the request", func() {
		for _, response := range []fakeweb.Response{fakeweb.HTML("<p>słowa"), fakeweb.Text("%PDF-1.7")} {
			Expect(fetchWith(fetch.Options{Offset: 1, MaxChars: 2}, response)).To(And(deliver("ło"),
				HaveField("SHA256", fmt.Sprintf("%x", sha256.Sum256([]byte("słowa")))), HaveField("FetchedAt", w.clock.Now().UTC())))
		}
	})

	It("tells what a page declares of itself, and nothing of a reserved one", func() {
		const head = `<html lang=en-GB><title>Tea</title><meta name=author content=Ann><link rel=canonical href=/tea>` +
			`<meta property=article:published_time content=2030-06-25>`
		Expect(fetchOf(with(fakeweb.HTML(head), "Content-Language", "pl"))).To(And(HaveField("Title", "Tea"), HaveField("Author", "Ann"),
			HaveField("Published", "2030-06-25"), HaveField("Language", "en-GB"), HaveField("CanonicalURL", site+"/tea")))
		Expect(fetchOf(with(fakeweb.Text("słowa"), "Content-Language", "pl")).Language).To(Equal("pl"))

		reserved := fetchOf(with(fakeweb.HTML(head+meta), "Retry-After", "5"))
		Expect(reserved).To(And(withhold(), Equal(fetch.Result{Result: reserved.Result, Rule: reserved.Rule})))
	})

	It("passes on a Retry-After in seconds", func() {
		in := func(d time.Duration) string { return w.clock.Now().Add(d).UTC().Format(http.TimeFormat) }
		for value, seconds := range map[string]int{"120": 120, "604800": 604800, in(time.Minute): 60, in(-time.Minute): 0, "soon": 0, "-1": 0} {
			Expect(fetchOf(with(status(429, fakeweb.Text("")), "Retry-After", value)).RetryAfter).To(Equal(seconds), value)
		}
	})

	Describe("for its main content", func() {
		main := fetch.Options{Content: fetch.ContentMain, NoLinks: true}

		story := strings.TrimSpace(strings.Repeat("Warm the pot, then pour the water. ", 10))
		article := "<title>Tea</title><nav><a href=/>Home</a></nav><article><p>" + story + "</article>"

		It("gives that, and says so", func() {
			Expect(fetchWith(main, fakeweb.HTML(article))).To(And(deliver(story), HaveField("Content", fetch.ContentMain), HaveField("Note", "")))
		})

		It("says when much was left out", func() {
			notice := "<footer>" + strings.Repeat("<p>All rights reserved. See our terms of use.", 25)
			Expect(fetchWith(main, fakeweb.HTML(article+notice))).To(And(deliver(story), HaveField("Note", ContainSubstring("leaves out 75%"))))
		})

		It("gives all of an error page", func() {
			Expect(fetchWith(main, status(404, fakeweb.HTML(article)))).To(And(deliver("Tea\n\nHome\n\n"+story), HaveField("Content", fetch.ContentAll)))
		})

		It("gives nothing of a reserved page, not even its title", func() {
			Expect(fetchWith(main, fakeweb.HTML(meta))).To(And(withhold(), HaveField("Title", ""), HaveField("TotalChars", 0)))
		})
	})

	Describe("that passes the limit", func() {
		It("gives the start of HTML, marked as cut", func() {
			for _, coding := range []string{"", "gzip"} {
				long := fakeweb.HTML("<head></head><body>first" + filler() + "last")
				long.Encoding = coding
				Expect(fetchOf(long)).To(And(deliver("first"), HaveField("Cut", true), HaveField("Truncated", false), HaveField("Note", ContainSubstring("4 MiB"))))
			}
		})

		It("gives nothing while a reservation could still follow", func() {
			Expect(fetchOf(fakeweb.HTML("<head><title>first</title>" + filler() + meta))).To(fail(protocol.TooLarge))
		})

		It("keeps to a reservation in the start", func() {
			Expect(fetchOf(fakeweb.HTML(meta + "<body>first" + filler()))).To(withhold())
		})
	})

	Describe("whose gzip lacks its end", func() {
		unfinished := func(text string) fakeweb.Response {
			var packed bytes.Buffer
			z := gzip.NewWriter(&packed)
			_, _ = z.Write([]byte(text))
			Expect(z.Flush()).To(Succeed())
			return with(fakeweb.HTML(packed.String()), "Content-Encoding", "gzip")
		}

		It("gives the page, with a note", func() {
			Expect(fetchOf(unfinished("<p>words"))).To(And(deliver("words"), HaveField("Note", ContainSubstring("lacks its end"))))
		})

		It("gives nothing of a page that stops within its head", func() {
			Expect(fetchOf(unfinished("<head><title>words</title>"))).To(fail(protocol.Network))
		})

		It("takes such a robots.txt for unreachable", func() {
			w.Script(robotsTxt, unfinished("User-agent: *\nAllow: /\n"))
			Expect(w.fetch(pageURL)).To(refuse(protocol.RobotsUnreachable))
		})
	})

	Describe("that is a PDF", func() {
		file := fakeweb.Text("%PDF-1.7")

		It("pages its text, under any label", func() {
			Expect(fetchWith(fetch.Options{Offset: 1, MaxChars: 2}, file)).To(And(
				deliver("ło"), HaveField("NextOffset", 3), HaveField("TotalChars", 5), HaveField("MediaType", "application/pdf")))
		})

		It("names the type where there is no reader", func() {
			w = newWorld(fetch.Config{})
			Expect(fetchOf(file)).To(And(fail(protocol.UnsupportedContent), HaveField("Detail", ContainSubstring("application/pdf"))))
		})

		It("says what it has not read", func() {
			pdf.Pages, pdf.PagesRead, pdf.PagesBlank = 9, 3, 2
			Expect(fetchOf(file)).To(And(HaveField("Cut", true), HaveField("Note", MatchRegexp("first 3 of the PDF's 9 pages.*2 of its pages"))))
		})

		It("may pass the usual limit, time after time", func() {
			long := fakeweb.Text("%PDF-1.7" + filler())
			long.Chunked = true
			for range 3 { // the budget has room for two of unknown size
				Expect(fetchOf(long)).To(deliver("słowa"))
			}
		})

		It("counts its XMP for a policy with tdmrep.json alone", func() {
			pdf.Reservation = page.Reserved
			Expect(fetchOf(file)).To(deliver("słowa"))
			w = newWorld(fetch.Config{Parts: parts, Profile: bot("opt_outs: [tdmrep.json]")})
			Expect(fetchOf(file)).To(And(withhold(), HaveField("Detail", ContainSubstring("XMP"))))

			w = newWorld(fetch.Config{Parts: parts, Profile: bot("opt_outs: [tdmrep.json]")})
			w.Script(site+"/.well-known/tdmrep.json", fakeweb.Text(`[{"location": "/", "tdm-reservation": 1}]`))
			pdf.Reservation = page.Released
			Expect(fetchOf(file)).To(deliver("słowa"))
			pdf.Reservation = page.Unset
			Expect(fetchOf(file)).To(withhold())
		})
	})
})
