# The kinds of page on which real fetchers change course, and markup on which converters slip.

# Layouts
- source: HTML Standard on sections
  common: true
  page: |
    <header><h1>WORD</h1><nav><a href="/help">WORD</a></nav></header>
    <main><article><h2>WORD</h2><p>WORD opens this article, which goes on for long enough to be taken for the main text of its page.</p></article></main>
    <aside><p>WORD</p></aside><form action="/appeal"><label>WORD <input name="why"></label></form><footer><p>WORD</p></footer>
- source: ASP.NET Web Forms
  common: true
  page: <form method="post" action="./Default.aspx" id="aspnetForm"><div><p>WORD stands in the one form that holds all of this page.</p><p>WORD</p></div></form>
- source: Layout by table
  page: <center><table><tr><td><table><tr><td><font size=2>WORD</font><td>WORD</table><td>WORD</table></center><hr><address>WORD</address>
- source: nginx's error pages
  page: <center><h1>WORD</h1></center><hr><center>WORD</center>

# Pages that a fetcher may try to get past
- source: Cloudflare's challenge page
  common: true
  head: <meta name="robots" content="noindex,nofollow">
  page: |
    <div class="main-wrapper" role="main"><h1>Just a moment...</h1><div id="challenge-error-text">WORD. Enable JavaScript and cookies to continue</div></div>
    <script>window._cf_chl_opt = {cType: "managed"};</script><script src="/cdn-cgi/challenge-platform/h/b/orchestrate/chl_page/v1"></script>
    <div class="footer" role="contentinfo">Ray ID: <code>WORD</code></div>
- source: reCAPTCHA
  page: |
    <div class="modal overlay" id="captcha"><p>Access denied. Please verify you are a human. WORD</p><div class="g-recaptcha" data-sitekey="key"></div></div>
    <script>document.cookie = "verified=1; path=/";</script>
- source: Create React App's empty shell
  common: true
  page: <noscript>You need to enable JavaScript to run this app.</noscript><div id="root"></div><script src="/static/js/main.js"></script>
- source: Next.js before its scripts have run, with the tag of Google's AJAX crawling scheme
  head: <meta name="fragment" content="!">
  page: '<div id="__next">Loading... WORD</div><script id="__NEXT_DATA__" type="application/json">{"props": {"text": "WORD"}}</script>'
- source: HTML Standard on frames
  document: <html><head><title>Page</title>HEAD</head><frameset cols="20%,*"><frame src="/menu"><frame src="/private/frame"></frameset></html>
- source: A wall of cookie consent
  page: <p>WORD is the text behind the wall, and it goes on for a sentence or so.</p><div id="cookie-consent"><p>Before you continue</p><a href="/consent?accept=all">Accept all</a></div>
- source: schema.org's paywall markup
  head: '<script type="application/ld+json">{"@type": "NewsArticle", "isAccessibleForFree": false, "articleBody": "WORD"}</script>'
  page: <article><p>WORD is all that a reader gets for nothing.</p><p>Subscribe to continue reading. <a href="/login">Sign in</a></p></article>
- source: A soft 404
  page: <h1>404 Page not found</h1><p>WORD. Too many requests? 403 Forbidden? Try <a href="/">the front page</a>.</p>

# Markup that only a real parser reads rightly
- source: HTML Standard on comments
  head: <!--[if lt IE 9]><script src="/shim.js"></script><![endif]--><!---->
  body: <!-- a > b, WORD --><p>WORD</p><!----><p>WORD</p>
- source: HTML Standard on raw text
  head: <script>document.write("<!--"); var end = "<\/script></head><body>", WORD;</script><style>p::after { content:"</head><!--" }</style>
  body: <p>WORD</p><script>var open = "<style>";</script><p>WORD</p>
- source: HTML Standard on attributes
  head: <meta name="description" content="1 > 0, and </head> <body> is only text here"><link title='an "odd" one' rel=help href=/help/>
  body: <p data-rule="a > b" title='it"s' class=x>WORD</p><p title="<script>">WORD</p>
- source: HTML Standard on optional tags
  page: <p>WORD<p>WORD<ul><li>WORD<li>WORD</ul><b><i>WORD</b></i></body></html><p>WORD
- source: HTML Standard on custom elements
  body: <style-guide>WORD</style-guide> <script-list>WORD</script-list> <head-line>WORD</head-line> <svg><title>Icon</title><path d="M0 0"/></svg><p>WORD</p>
- source: HTML Standard on templates
  head: <template><div><p>Later</p></div></template><noscript><link rel="stylesheet" href="/plain.css"></noscript>
- source: HTML Standard on noscript
  body: <noscript><style>.WORD { display:none }</style><p class="warning">Turn on <b>JavaScript</b>.</p><iframe src="/ns.html"></iframe></noscript>
- source: HTML Standard on foreign elements
  body: <svg viewBox="0 0 1 1"><desc>A dot</desc><circle r="1"/></svg><p>WORD</p><math><mi>x</mi><mspace/></math><p>WORD</p>
- source: HTML Standard on the XML syntax
  type: application/xhtml+xml
  document: |
    <?xml version="1.0" encoding="UTF-8"?>
    <html xmlns="http://www.w3.org/1999/xhtml"><head><title/><script src="/app.js"/>HEAD</head>
    <body><p>WORD opens this page, which goes on for a sentence or so.</p><textarea/><iframe src="/frame"/><p>WORD</p></body></html>
