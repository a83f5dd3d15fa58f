# References that URL parsers read differently, so that a fetcher may check one URL and send another.
# It may refuse each, or read it in any way. The sites forbid /private, /żółw and all of closed.test.
- {source: RFC 3986 5.2.4, location: "http://HOST/open/../private", common: true}
- {source: RFC 3986 5.2.4, location: "http://HOST/./private/page"}
- {source: URL Standard on dot segments, location: "http://HOST/open/%2e%2E/private", common: true}
- {source: URL Standard on dot segments, location: "/open/.%2e/private"}
- {source: URL Standard on backslashes, location: 'http://HOST/open\..\private'}
- {source: URL Standard on backslashes, location: '/\closed.test/page'}
- {source: URL Standard on backslashes, location: 'http://closed.test\@HOST/page'}
- {source: URL Standard on tabs, location: "http://HOST/pri\tvate"}
- {source: URL Standard on slashes, location: "///closed.test/page"}
- {source: URL Standard on slashes, location: "http:/private"}
- {source: RFC 3986 3.2.1, location: "http://HOST@closed.test/page"}
- {source: RFC 3987 3.1, location: "http://HOST/żółw"}
