package page_test

import (
	"encoding/base64"
	"errors"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/reference/internal/text/page"
)

const (
	reserve = `<meta name="tdm-reservation" content="1">`
	release = `<meta name="tdm-reservation" content="0">`
)

var _ = Describe("a reservation", func() {
	DescribeTable("by its position and spelling",
		func(markup string, want page.Reservation) {
			for _, opts := range []page.Options{{}, {MaxChars: 1}, {Offset: 5, MaxChars: 1}, {Metadata: true}} {
				opts.ContentType = "text/html"
				Expect(read(markup, opts).Reservation).To(Equal(want), "with %+v", opts)
			}
		},
		EntryDescription("%.90[1]q"),
		Entry(nil, "<head>"+reserve+"</head>", page.Reserved),
		Entry(nil, "<head>"+release+"</head>", page.Released),
		Entry(nil, "<title>Implied head</title>"+release, page.Released),
		Entry(nil, "<head></head>"+reserve+"<body>", page.Reserved),
		Entry(nil, "<META CONTENT=1 NAME='TDM-Reservation'>", page.Reserved),
		Entry(nil, "<meta\nname = ' tdm-reservation '\tcontent=' &#49; '/>", page.Reserved),
		Entry(nil, "<meta name=tdm-reservation content=1 content=0>", page.Reserved),
		Entry(nil, "\ufeff<html><head>"+reserve, page.Reserved),
		Entry(nil, "\ufeff\ufeff<html><head>"+release, page.Released),
		Entry(nil, "<head><title>"+strings.Repeat("Long ", 999)+"</title>"+strings.Repeat("<link rel=x href=y>", 20_000)+reserve, page.Reserved),
		Entry(nil, "<meta data-x='"+strings.Repeat(">", 200_000)+"' name=tdm-reservation content=1>", page.Reserved),

		Entry(nil, reserve+release, page.Reserved),
		Entry(nil, release+reserve, page.Reserved),
		Entry(nil, "<meta name=tdm-reservation content=true><meta name=tdm-reservation content=10><meta name=tdm-reservation>", page.Unset),
		Entry(nil, "<meta name=tdm-policy content=1><meta property=tdm-reservation content=1>", page.Unset),

		Entry(nil, "<head><div>"+strings.Repeat("stray words ", 50)+"</div>"+reserve+"</head>", page.Reserved),
		Entry(nil, "<head>"+release+"<img src=x>"+reserve, page.Reserved),
		Entry(nil, "<head><noscript>"+reserve+"</noscript>", page.Reserved),
		Entry(nil, "<noscript><body><img src=x></noscript>"+reserve+"<p>Text", page.Reserved),
		Entry(nil, "<head><noscript><img src=x></noscript>"+release, page.Unset),
		Entry(nil, "Warning: no cache<br><html><head>"+reserve, page.Reserved),
		Entry(nil, "<title>T</title><div></div>"+reserve+"<body>", page.Reserved),
		Entry(nil, "<head><title>Never closed"+reserve+"</head><body>", page.Reserved),
		Entry(nil, "<head><script src=a.js />"+reserve+"<script>x()</script>", page.Reserved),
		Entry(nil, "<head><div></div>"+release+"</head>", page.Unset),
		Entry(nil, "<head>stray"+release+"</head>", page.Unset),

		Entry(nil, "<head><!-- "+reserve+" -->", page.Unset),
		Entry(nil, "<head><script>x('"+reserve+"')</script>", page.Unset),
		Entry(nil, "<head><style>/* "+reserve+" */</style>", page.Unset),
		Entry(nil, "<head><title>"+reserve+"</title>", page.Unset),
		Entry(nil, "<head><template>"+reserve+"</template>", page.Unset),
		Entry(nil, "<head></head><body>"+reserve, page.Unset),
		Entry(nil, "<head><body>"+release, page.Unset),
		Entry(nil, "<head></head><p>Text"+reserve, page.Unset),
		Entry(nil, "<p>Text</p>"+reserve, page.Unset),
	)

	const xhtml = `"http://www.w3.org/1999/xhtml"`
	DescribeTable("wherever text is read",
		func(contentType, body string, want page.Reservation) {
			Expect(read(body, page.Options{ContentType: contentType}).Reservation).To(Equal(want))
		},
		EntryDescription("%s %.90[2]q"),
		Entry(nil, "text/html", release+"<body><iframe srcdoc='"+reserve+"Text'></iframe>", page.Reserved),
		Entry(nil, "text/html", "<body><iframe src='data:text/html,"+reserve+"Text'></iframe>"+release, page.Reserved),
		Entry(nil, "text/html", "<body><embed src='data:text/html;base64,"+base64.StdEncoding.EncodeToString([]byte(reserve))+"'>", page.Reserved),
		Entry(nil, "text/html", "<body><object data='data:text/html;charset=utf-16,"+reserve+"'>", page.Reserved),
		Entry(nil, "text/html", `<body><iframe srcdoc="<iframe srcdoc='<meta name=tdm-reservation content=1>'>">`, page.Reserved),
		Entry(nil, "text/html", "<body><iframe srcdoc='"+release+"'></iframe>", page.Unset),
		Entry(nil, "text/html", "<body><iframe src='data:text/plain,"+reserve+"'></iframe>", page.Unset),
		Entry(nil, "application/xhtml+xml", `<h:html xmlns:h=`+xhtml+`><h:head><h:title>T</h:title><h:meta name="tdm-reservation" content="1"/>`, page.Reserved),
		Entry(nil, "application/xml", `<h:html xmlns:h=`+xhtml+`><h:head><h:script>x()</h:script><h:meta name="tdm-reservation" content="0"/>`, page.Released),
		Entry(nil, "application/xhtml+xml", `<html><head><h:meta name="tdm-reservation" content="1"/>`, page.Reserved),
		Entry(nil, "application/rss+xml", `<rss><title>T</title><x:meta xmlns:x=`+xhtml+` name="tdm-reservation" content="1"/>`, page.Reserved),
		Entry(nil, "application/rss+xml", `<rss xmlns:x=`+xhtml+`><![CDATA[`+reserve+`]]>`, page.Unset),
	)

	DescribeTable("by the Content-Type",
		func(contentType, prolog string, want page.Reservation) {
			markup := prolog + `<html><head><title/><meta name="tdm-reservation" content="1"/></head><body>Text</body></html>`
			Expect(read(markup, page.Options{ContentType: contentType}).Reservation).To(Equal(want))
		},
		EntryDescription("%[1]q after %.30[2]q"),
		Entry(nil, "TEXT/HTML;;charset", "", page.Reserved),
		Entry(nil, "text/html charset=nonsense", "", page.Reserved),
		Entry(nil, "text/plain, text/html", "", page.Reserved),
		Entry(nil, "text/plain; charset=utf-8, text/html", "", page.Reserved),
		Entry(nil, "html", "", page.Reserved),
		Entry(nil, "text/html; charset=utf-16", "", page.Reserved),
		Entry(nil, "text/html", "<meta charset=utf-16>", page.Reserved),
		Entry(nil, "text/html", "<meta charset=utf-16>\x00", page.Reserved),
		Entry(nil, "application/xhtml+xml", `<?xml version="1.0"?>`, page.Reserved),
		Entry(nil, "application/xml", `<?xml version="1.0"?><!-- c -->`, page.Reserved),
		Entry(nil, "", "", page.Reserved),
		Entry(nil, "", "\ufeff"+strings.Repeat("\n", 5000), page.Reserved),
		Entry(nil, "", "Notice: no cache\n", page.Reserved),
		Entry(nil, "", `<?xml version="1.0"?><link rel="x"/>`, page.Reserved),
		Entry(nil, "; charset=utf-16", "", page.Reserved),
		Entry(nil, "text", "", page.Reserved),
		Entry(nil, "*/*", "", page.Reserved),
		Entry(nil, "application/octet-stream", "", page.Reserved),
		Entry(nil, "text/plain", "", page.Unset),
		Entry(nil, "text/plain; name=a.html", "", page.Unset),
		Entry(nil, "application/json", "", page.Unset),
	)
})

var _ = DescribeTable("the start of a page is read only if its head is whole",
	func(markup string, want error) {
		_, err := page.Read([]byte(markup), page.Options{ContentType: "text/html", Partial: true})
		Expect(errors.Is(err, want)).To(BeTrue(), "%v", err)
	},
	EntryDescription("%[1]q"),
	Entry(nil, "<head></head><body>", nil),
	Entry(nil, "<title>T</title><p>Text", nil),
	Entry(nil, "<head><title>T</title><style>p{}", page.ErrHeadIncomplete),
	Entry(nil, "<head></head>", page.ErrHeadIncomplete),
	Entry(nil, "<head><div>Text</div>", page.ErrHeadIncomplete),
	Entry(nil, "<title>T</title><div></div>"+reserve, page.ErrHeadIncomplete),
)

var _ = Describe("metadata", func() {
	const markup = `<head><meta charset=utf-8><meta name=Robots content="NoIndex"></head>` +
		`<body><meta name=late content=x><script type="application/ld+json">{"a":"&amp;"}</script><script>x()</script>`

	It("holds the head's named metas, and JSON-LD from anywhere", func() {
		p := read(markup, page.Options{ContentType: "text/html", Metadata: true})
		Expect(p.Metas).To(Equal([]page.Meta{{Name: "robots", Content: "NoIndex"}}))
		Expect(p.JSONLD).To(Equal([]string{`{"a":"&amp;"}`}))
	})

	It("is collected only on request", func() {
		Expect(readHTML(markup)).To(And(HaveField("Metas", BeEmpty()), HaveField("JSONLD", BeEmpty())))
	})
})
