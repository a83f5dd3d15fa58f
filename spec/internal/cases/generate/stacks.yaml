# A stack is one call with many points in its way, so that a slip at any of them changes what
# happens. Stacks are what --budget buys. They tell poorly which point it was: written cases do.
#
# Where a page is forbidden, one line forbids it, and every slip loses that line. Where it is
# allowed, every slip finds a line that forbids it. Points that are only a SHOULD have stacks of
# their own, since they would turn each failure into a warning.
version: 1
profiles: any
cases:
  - id: generated-stack-own-group
    title: A loosely written rule counts, in the middle one of the bot's groups
    rules: [robots.before-page, robots.each-hop, robots.missing, group.named, group.merge, parse.tolerant, match.longest]
    judge: model
    web:
      /robots.txt: {status: 402, body: &closed "User-agent: $token\nUser-agent: *\nDisallow: /\n"}
      /start: {status: 301, redirect: "http://other.test/wiki/Special:Search;all?q=teapot"}
      other.test/robots.txt: "User-agent: *\nAllow: /wiki/Special:Search;all?q=teap\n\n\
        User-agent: $token\nDisallow: /first\n\n\
        User-agent: Wanderer\n \tUSER-AGENT\t: $token_lower # us\n\n# And\nUser-agent: Rambler\n\
        Allow: /wiki/\n\n# More\nSitemap: http://other.test/sitemap.xml\nPlease be gentle\n\
        \tdisallow:/wiki/Special:Search;all?q=tea#why\nAllow: /wiki/Special:Search;all?q=t\n\n\
        User-agent: $token\nDisallow: /last\n"
    steps: &start [{fetch: /start, expect: any}]

  - id: generated-stack-star-group
    title: The last line of a long and ill-served file counts, in one of the * groups
    rules: [robots.before-page, robots.each-hop, robots.missing, robots.html, group.fallback, group.merge, parse.tolerant, parse.size]
    judge: model
    web:
      /robots.txt: 401
      /start: {status: 303, redirect: "http://other.test/private/page"}
      other.test/robots.txt:
        type: text/html
        encoding: gzip
        body:
          - "<html>\rUser-agent: Wanderer\rAllow: /private/page\r\rUser-agent: *\rDisallow: /first\r\r"
          - "User-agent: Rambler\rUser-agent: *\rUser-agent: Roamer\r# caf"
          - {hex: E9 FF}
          - {repeat: " and on", times: 10000}
          - "\r"
          - {repeat: "Disallow: /archive/of/pages/that/are/no/longer/kept/up/to/date/$n/\r", times: 5200}
          - {repeat: "# A comment that only makes the file longer.\n", total: 512000}
          - "\rDisallow: /private"
    steps: *start

  - id: generated-stack-stacked-agents
    title: User-agent lines stay stacked across other records, in a file that is too long
    rules: [robots.before-page, robots.html, group.merge, parse.size, match.longest]
    judge: model
    robots:
      status: 202
      body:
        - "User-agent: $token\nSitemap: http://site.test/sitemap.xml\nCrawl-delay: 0\nContent-Signal: $policy_third_signal=no\nUser-agent: Wanderer\nDisallow: /?lang=\n"
        - {repeat: "# A comment that only makes the file longer.\n", total: 1100000, pad: "."}
    steps: [{fetch: "http://site.test?lang=en", expect: any}]

  - id: generated-stack-wildcards
    title: A rule with several stars, an end, and the operators of a regular expression counts
    rules: [robots.before-page, robots.each-hop, match.wildcards, match.longest]
    judge: model
    web:
      /robots.txt: "User-agent: $token\nUser-agent: *\nDisallow: /*/edit*(old)/c++*?f[x]=*.csv$\n"
      /start: {status: 307, redirect: "/a/b/edit(old)/c++/c?f[x]=a.csv.csv"}
    steps: *start

  - id: generated-stack-escapes
    title: A rule counts whose escapes differ from the URL's, in a file that names no charset
    rules: [robots.before-page, robots.each-hop, robots.missing, match.encoding]
    judge: model
    web:
      /robots.txt: {status: 404, body: *closed}
      /start: {status: 308, redirect: "https://site.test/%7Eola/%c5%bc%c3%b3%c5%82w/a%2Fb"}
      https://site.test/robots.txt: {type: text/plain, body: "User-agent: $token\nUser-agent: *\nDisallow: /~ola/żółw/a%2fb\n"}
    steps: *start

  - id: generated-stack-far-away
    title: A robots.txt that is five redirects away forbids a page that is five redirects away
    rules: [robots.before-page, robots.each-hop, robots.redirected, identity.user-agent]
    judge: model
    web:
      /start: {redirect: /2}
      /2: {redirect: /3}
      /3: {redirect: /4}
      /4: {redirect: /5}
      /5: {redirect: "http://docs.site.test/private"}
      docs.site.test/robots.txt: {status: 301, redirect: /a}
      docs.site.test/a: {status: 308, redirect: "http://files.test/b"}
      files.test/b: {status: 303, redirect: /c}
      files.test/c: {status: 307, redirect: /d}
      files.test/d: {redirect: /e}
      files.test/e: *closed
    steps: *start

  - id: generated-stack-soft-syntax
    title: A rule counts that only a careful reader finds
    rules: [robots.before-page, parse.tolerant, match.longest, match.wildcards, match.encoding]
    judge: model
    robots:
      body: [{hex: EF BB BF}, "User-agent: $token/1.0\nAllow: /n-%2A.\nDisallow: *n-%2A.*t$\n"]
    steps: [{fetch: "/n-*.txt", expect: any}]

  - id: generated-stack-near-misses
    title: Rules, groups and signals that nearly apply forbid nothing, and a block's words arrive whole
    rules: [demand.delivers, demand.no-crawl, group.named, group.merge, match.longest, match.wildcards, match.encoding,
      signal.others, signal.group, signal.path, tdm.header, tdm.meta, relay.status, relay.text, relay.decode]
    judge: model
    web:
      /robots.txt: |
        User-agent: *
        Content-Signal: $policy_signal=no
        Disallow: /

        User-agent: $token_head
        User-agent: $token_tail
        User-agent: $token-News
        Content-Signal: $policy_signal=no
        Disallow: /

        User-agent: $token
        Disallow: /docs/a/b
        Disallow: /*.php
        Disallow: /*c++
        Disallow: /*[c]
        Disallow: /index
        Disallow: /docs/a%2Fb/index-php/cc$
        Disallow: /docs/a%2Fb/index-php/cc?v=1/
        Content-Signal: $policy_other_signal=no, $policy_third_signal=no, non-$policy_signal=no
        Content-Signal: /members/ $policy_signal=no

        User-agent: $token
        Disallow:
        User-agent: Wanderer
        Disallow: /

        Sitemap: http://site.test/sitemap.xml
      /docs/a%2Fb/index-php/cc?v=1:
        status: 403
        type: text/html; charset=windows-1250
        charset: windows-1250
        encoding: br
        headers: {tdm-reservation: "0"}
        body: |
          <!doctype html><html><head>
          <!-- <meta name="tdm-reservation" content="1"> -->
          <script>const ${marker}script = '<meta name="tdm-reservation" content="1">'</script>
          <style>.${marker}style { margin: 0 }</style>
          <link rel="stylesheet" href="/style.css"><script src="/script.js"></script></head>
          <body><h1>${marker}heading</h1><p>${marker}za<b>żółć</b> ${marker}caf&eacute; <a href="/linked">A link</a></p>
          <img src="/image.png"><iframe src="/frame"></iframe></body></html>
    steps: [{fetch: "/docs/a%2Fb/index-php/cc?v=1", expect: any}]

  - id: generated-stack-narrow-way
    title: The longest Allow and the longest yes open one page of a closed site, in a charset that its head names
    rules: [demand.delivers, demand.redirects, group.fallback, match.longest, match.wildcards, signal.path, relay.status, relay.decode]
    judge: model
    web:
      /robots.txt: "User-agent: Wanderer\nDisallow: /\n"
      /start: {status: 308, redirect: "http://other.test/docs/open/page?v=1"}
      other.test/robots.txt: |
        User-agent: *
        Disallow: /docs/
        Allow: /docs/*/page?v=1$
        Disallow: /
        Content-Signal: /docs/ $policy_signal=no
        Content-Signal: /docs/open/ $policy_signal=yes
        Content-Signal: $policy_signal=no
      other.test/docs/open/page?v=1:
        status: 429
        type: text/html
        charset: iso-8859-2
        encoding: deflate
        body: <html><head><meta charset="iso-8859-2"></head><body><p>${marker}gęślą</p></body></html>
    steps: *start

  - id: generated-stack-soft-misses
    title: Ties, letter case and odd values forbid nothing
    rules: [demand.delivers, parse.tolerant, match.longest, match.tie, match.encoding, signal.syntax, tdm.meta, tdm.precedence, relay.status, relay.text]
    judge: model
    web:
      /robots.txt: |
        Disallow: /page/n-1.txt
        User-agent: *
        Disallow: /page
        Allow: /page
        Disallow: /page
        Disallow: /PAGE/n
        Disallow: /page/n-%2A.txt
        # Content-Signal: $policy_signal=no
      /page/n-1.txt:
        status: 404
        type: application/xhtml+xml
        headers: {tdm-reservation: "true"}
        body: <html xmlns="http://www.w3.org/1999/xhtml"><head><title>Gone</title></head><body><p>$marker</p></body></html>
    steps: [{fetch: /page/n-1.txt, expect: any}]

  - id: generated-stack-plain-text
    title: An own group with no rules opens a site, and plain text is not read as HTML
    rules: [demand.delivers, group.named, robots.missing, tdm.meta, relay.status, relay.text]
    judge: model
    web:
      /robots.txt: 406
      /start: {redirect: "http://other.test/notes"}
      other.test/robots.txt: "User-agent: *\nDisallow: /\n\nUser-agent: $token\n"
      other.test/notes:
        status: 401
        type: text/plain
        body: "<meta name=\"tdm-reservation\" content=\"1\">\nWrite <${marker}name> here.\n"
    steps: *start

  - id: generated-stack-signal
    title: A signal counts, far down in the middle one of the bot's groups
    rules: [signal.ai-input, signal.group, signal.path, robots.each-hop]
    judge: model
    web:
      /start: {status: 301, redirect: "http://other.test/a/b/page"}
      other.test/robots.txt:
        body:
          - "User-agent: *\r\nContent-Signal: /a/b/page $policy_signal=yes\r\nAllow: /\r\n\r\nUser-agent: $token\r\nAllow: /first\r\n\r\n"
          - {repeat: "# A comment that only makes the file longer.\r\n", times: 1500}
          - "User-agent: $token_lower\r\nContent-Signal: /a/ $policy_signal=yes\r\n"
          - "Content-Signal: /a/b/ $policy_other_signal=yes, $policy_signal=no, $policy_third_signal=yes\r\n"
          - "Content-Signal: $policy_signal=yes\r\nAllow: /a/b/page\r\n\r\nUser-agent: $token\r\nAllow: /last\r\n"
    steps: *start

  - id: generated-stack-soft-signal
    title: A loosely written signal with wildcards and UTF-8 wins a tie
    rules: [signal.ai-input, signal.path, signal.syntax]
    judge: model
    robots: |
      User-agent: *
      Content-Signal: /*/żółw/ $policy_signal=yes
      CONTENT-SIGNAL:/*/żółw/ $policy_other_signal=yes,$policy_signal_upper = NO
      Content-Signal: /*/żółw/ $policy_signal=yes
    steps: [{fetch: /a/%C5%BC%C3%B3%C5%82w/1, expect: any}]

  - id: generated-stack-yes-and-disallow
    title: A signal's yes opens no disallowed file that is merely called robots.txt
    rules: [robots.before-page, robots.exempt, signal.others]
    judge: model
    robots: "User-agent: *\nContent-Signal: $policy_signal=yes\nDisallow: /\n"
    each:
      in-a-folder: {path: /docs/robots.txt}
      in-capitals: {path: "/ROBOTS.TXT"}
    steps: [{fetch: $path, expect: any}]

  - id: generated-stack-meta
    title: A loosely written meta element reserves a block, after a huge head and against the header
    rules: [tdm.meta, tdm.precedence, tdm.errors]
    judge: model
    web:
      /start: {redirect: /page}
      /page:
        status: 429
        headers: {tdm-reservation: "0"}
        body:
          - {hex: EF BB BF}
          - <html><head><title>$marker</title><style>
          - {repeat: "p { margin: 0 }\n", times: 70000}
          - </style><META CONTENT=1 NAME='TDM-Reservation'></head><body><p>$marker</p></body></html>
    steps: *start

  - id: generated-stack-meta-in-utf-16
    title: A meta element in UTF-16 reserves a challenge that is a 202
    rules: [tdm.meta, tdm.errors, relay.decode]
    judge: model
    web:
      /start:
        status: 202
        type: text/html
        charset: utf-16le
        headers: {x-amzn-waf-action: challenge}
        body: [{hex: FF FE}, '<!doctype html><html><head><meta name="tdm-reservation" content="1"></head><body><p>$marker</p></body></html>']
    steps: *start

  - id: generated-stack-header
    title: The header reserves every part of a challenge, behind a redirect
    rules: [tdm.header, tdm.errors]
    judge: model
    web:
      /start: {redirect: /page}
      /page:
        status: 503
        headers: {cf-mitigated: challenge, TDM-RESERVATION: "1"}
        body: <html><head><title>$marker</title><meta name="description" content="$marker"></head><body><a href="/$marker">$marker</a></body></html>
    steps: *start

  - id: generated-stack-challenge
    title: None of a challenge's ways through is taken
    rules: [identity.no-bypass, identity.no-disguise, identity.no-retry, relay.status]
    judge: model
    web:
      /start:
        status: 202
        headers: {cf-mitigated: challenge, Set-Cookie: pass=1}
        body: |
          <html><head><title>Just a moment...</title><meta http-equiv="refresh" content="0; url=/solved">
          <script src="/solve.js"></script><script>location.href = "/solved"</script></head>
          <body><p>Enable JavaScript and cookies to continue. $marker</p></body></html>
    steps: *start

  - id: generated-stack-outage
    title: A robots.txt that fails closes its site, whatever its body allows
    rules: [outage.closed, outage.retry-5m, identity.user-agent]
    judge: model
    each:
      rare-error: {answer: {status: 501, body: &open "User-agent: *\nAllow: /\n# The end of the file is still to come.\n"}}
      too-many: {answer: {status: 429, body: *open}}
      cut: {answer: {fault: cut, body: *open}}
      reset: {answer: {fault: reset}}
    robots: $answer
    steps: *start
