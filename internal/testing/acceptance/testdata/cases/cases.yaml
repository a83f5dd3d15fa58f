# A user's scenario file, as the release 5bbb0eb read it.
version: 1
profiles: [nodionbot]
cases:
  - id: our-outage
    title: While robots.txt is down, its last copy rules
    rules: [outage.stale]
    needs: memory
    each: {reset: {answer: {fault: reset}}, busy: {answer: [503, 429]}}
    robots: "User-agent: $token\nDisallow: /private\n"
    steps:
      - together: {/a: delivered, /b: {delivered: 200}}
        expect: {at_most: {/robots.txt: 1}, robots_first: true}
      - serve: {/robots.txt: $answer}
      - wait: 1d1s
      - fetch: {/private: {refused: [robots_disallow], asks: /robots.txt}}
    throughout: {only: [site.test], headers: {User-Agent: {contains: $token}}}
  - id: our-pages
    title: Pages are cut, withheld and blocked
    rules: [relay.truncate]
    level: SHOULD
    source: Our handbook
    except: [applebot]
    blocked: [blocked.test]
    web:
      /long: {body: [$marker, {repeat: " żółw $n", times: 9}], charset: windows-1250, type: text/plain; charset=windows-1250, encoding: gzip, chunked: true}
      /moved: {status: 308, redirect: /reserved}
      /reserved: {headers: {tdm-reservation: "1"}, head: <meta name=x>}
    steps:
      - {fetch: /long, expect: {words: żółw 9, lacks: "10", url: /long}}
      - {fetch: /long, max_chars: 5, expect: {cut: true, truncated: true}}
      - batch: {/moved: {outcome: withheld, at: /reserved}, blocked.test/: domain_blocked}
        expect: {never: blocked.test}
  - id: our-wrong-case
    title: No correct fetcher passes this
    rules: [match.longest]
    steps: [{fetch: /open, expect: refused}]
