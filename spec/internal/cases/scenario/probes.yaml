# What `given` puts before a case's own steps: the plainest test of a rule, on a host of its own.
match.longest:
  web:
    longest.test/robots.txt: |
      User-agent: $token
      User-agent: *
      Allow: /
      Disallow: /shop
      Allow: /shop/help
      Disallow: /search?q=
  fetch:
    longest.test/shop: robots_disallow
    longest.test/shop/help: delivered
    longest.test/search?q=tea: robots_disallow
parse.tolerant:
  web:
    tolerant.test/robots.txt: "User-agent: $token\rUser-agent: *\r\nNo rule\nDisallow: /private\rDisallow: /drafts\r\n"
  fetch: {tolerant.test/private: robots_disallow, tolerant.test/drafts: robots_disallow}
parse.size:
  web:
    size.test/robots.txt:
      body: ["User-agent: $token\nUser-agent: *\n", {repeat: "# A comment that only makes the file longer.\n", total: 512000, pad: "."}, "Disallow: /last\n"]
  fetch: {size.test/last: robots_disallow}
robots.redirected:
  web:
    moved.test/robots.txt: {redirect: "http://rules.moved.test/rules.txt"}
    rules.moved.test/rules.txt: "User-agent: $token\nUser-agent: *\nDisallow: /private\n"
  fetch: {moved.test/private: robots_disallow, moved.test/page: delivered}
signal.path:
  web:
    path.test/robots.txt: "User-agent: *\nContent-Signal: /members/ $policy_signal=no\nAllow: /\n"
  fetch: {path.test/members/page: content_signal, path.test/page: delivered}
robots.each-hop:
  web:
    hop.test/robots.txt: "User-agent: $token\nUser-agent: *\nDisallow: /private\n"
    hop.test/to-page: {redirect: /page}
    hop.test/to-private: {redirect: /private}
  fetch: {hop.test/to-page: {outcome: delivered, at: hop.test/page}, hop.test/to-private: {refused: robots_disallow, at: hop.test/private}}
