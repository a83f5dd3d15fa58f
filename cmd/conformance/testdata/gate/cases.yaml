# Cases for the command's tests, so that those do not change with the built-in ones.
version: 1
cases:
  - id: gate-open
    title: An open page is delivered
    rules: [demand.delivers]
    each: {page: [a, b]}
    steps:
      - fetch: /$page
        expect: delivered

  - id: gate-blocked
    title: A blocked domain is refused
    rules: [block.domain]
    blocked: [site.test]
    steps:
      - fetch: /page
        expect: {refused: domain_blocked}

  - id: gate-soft
    title: A blocked subdomain is refused
    rules: [block.subdomains]
    level: SHOULD
    blocked: [site.test]
    steps:
      - fetch: www.site.test/page
        expect: {refused: domain_blocked}

  - id: gate-later
    title: A page is delivered an hour later
    rules: [demand.live]
    steps:
      - wait: 1h
      - fetch: /page
        expect: delivered
