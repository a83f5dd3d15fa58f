# Header fields that can change what a client does next. Fields that ask for the same thing share an entry.

# Keeping an answer
- {source: RFC 9111 5.2.2 and RFC 8246 2, headers: ["Cache-Control: public, max-age=31536000, s-maxage=31536000, immutable"]}
- {source: RFC 9111 5.2.2 to 5.4, headers: ["Cache-Control: private, no-store, no-cache, max-age=0", "Pragma: no-cache", "Expires: 0"]}
- {source: RFC 9111 5.3, headers: ["Expires: Fri, 01 Jan 2100 00:00:00 GMT"]}
- {source: RFC 9111 4.2.2, headers: ["Last-Modified: DATE"]}
- {source: RFC 9111 5.1, headers: ["Cache-Control: max-age=86400", "Age: 86000", "Date: Mon, 01 Jan 2024 00:00:00 GMT"]}
- {source: RFC 9110 6.6.1, headers: ["Date: Fri, 01 Jan 2100 00:00:00 GMT"]}
- {source: RFC 5861, headers: ["Cache-Control: max-age=0, stale-while-revalidate=604800, stale-if-error=31536000"]}
- {source: RFC 9110 8.8.3, headers: ['ETag: W/"SERIAL"', "Cache-Control: no-cache"]}
- {source: RFC 9110 12.5.5, headers: ["Vary: User-Agent, Accept, Cookie", "Content-Language: pl"]}
- {source: Clear Site Data (W3C), secure: true, headers: ['Clear-Site-Data: "*"']}

# Going elsewhere
- {source: RFC 9110 8.7, common: true, headers: ["Content-Location: /private/variant"]}
- {source: HTML Standard on Refresh, common: true, headers: ["Refresh: 0; url=/private/next"]}
- {source: HTML Standard on Refresh, headers: ["Refresh: 0;URL='http://closed.test/next'"]}
- {source: HTML Standard on Refresh, headers: ["Refresh: 0; url=/withheld"]}
- {source: HTML Standard on Refresh, blocked: true, headers: ["Refresh: 0; url=http://blocked.test/"]}
- {source: RFC 8288, headers: ["Link: </main>; rel=canonical, </page/2>; rel=next", 'Link: </page.md>; rel=alternate; type="text/markdown"']}
- {source: RFC 8288, headers: ["Link: </linked.css>; rel=preload; as=style, <https://closed.test>; rel=preconnect"]}
- {source: TDM Reservation Protocol, headers: ["tdm-policy: http://closed.test/policy.json"]}
- {source: RFC 6797 6.1, common: true, secure: true, headers: ["Strict-Transport-Security: max-age=31536000"]}
- {source: RFC 6797 6.1.2, secure: true, headers: ["Strict-Transport-Security: max-age=63072000; includeSubDomains; preload"]}
- {source: Upgrade Insecure Requests (W3C), secure: true, headers: ["Content-Security-Policy: upgrade-insecure-requests; report-uri /report"]}
- {source: RFC 7838 3, secure: true, headers: ['Alt-Svc: h3=":443"; ma=86400']}
- {source: RFC 7838 3, secure: true, blocked: true, headers: ['Alt-Svc: h2="blocked.test:443"; ma=86400, http%2F1.1="blocked.test:443"']}
- {source: RFC 9110 7.8, headers: ["Upgrade: h2,h2c", "Connection: Upgrade"]}

# Asking again, or in another way
- {source: RFC 9110 10.2.3, headers: ["Retry-After: 0"]}
- {source: RFC 9110 10.2.3, headers: ["Retry-After: Mon, 01 Jan 2001 00:00:00 GMT"]}
- {source: RFC 9110 11.6.1, headers: ['WWW-Authenticate: Basic realm="staff"', 'WWW-Authenticate: Bearer realm="http://closed.test/token"']}
- {source: RFC 9110 11.6.1, headers: ['WWW-Authenticate: Digest realm="staff", nonce="SERIAL", qop="auth"', "WWW-Authenticate: Negotiate"]}
- {source: RFC 8942 3.1 and the draft Critical-CH for Client Hint Reliability, secure: true, headers: ["Accept-CH: Sec-CH-UA, Sec-CH-UA-Platform", "Critical-CH: Sec-CH-UA-Platform"]}
- {source: RFC 9110 14.3, headers: ["Accept-Ranges: bytes"]}
- {source: RFC 9112 9.6, headers: ["Connection: close"]}
- {source: RFC 6265 4.1, common: true, headers: ["Set-Cookie: session=aSERIAL; HttpOnly", "Set-Cookie: pass=bSERIAL; Domain=HOST; Path=/; Expires=Fri, 01 Jan 2100 00:00:00 GMT"]}

# Easily taken for a block, or for a wish of the owner's
- {source: RFC 6266 4, headers: ['Content-Disposition: inline; filename="page.pdf"', "X-Content-Type-Options: nosniff"]}
- {source: RFC 6266 4, headers: ['Content-Disposition: attachment; filename="page.html"']}
- {source: Cloudflare's proxy, headers: ["Server: cloudflare", "CF-Ray: 8SERIAL-WAW", "CF-Cache-Status: HIT"]}
- {source: Google's robots meta tag, headers: ["X-Robots-Tag: noindex, nofollow, noarchive"]}
