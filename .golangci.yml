version: "2"

run:
  build-tags: [soak]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - exhaustive
    - ginkgolinter
    - gocognit
    - gocritic
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    depguard:
      rules:
        harness:
          files: ["**/spec/**", "**/fakeweb/**", "**/fixtures/**", "!$test"]
          deny:
            - pkg: github.com/nodionbot/conformance/reference
              desc: the harness shares no logic with the reference, or it would inherit its mistakes
        reference:
          files: ["**/reference/**", "!**/reference/internal/testing/**", "!$test"]
          deny:
            - pkg: github.com/nodionbot/conformance/spec$
              desc: spec/protocol and spec/policy are the only packages that both sides import
            - pkg: github.com/nodionbot/conformance/spec/cli
              desc: spec/protocol and spec/policy are the only packages that both sides import
            - pkg: github.com/nodionbot/conformance/fakeweb
              desc: the reference must not know that it is being tested
            - pkg: github.com/nodionbot/conformance/fixtures
              desc: the reference must not know that it is being tested
        cases:
          files: ["**/spec/internal/cases/**", "!$test"]
          deny:
            - {pkg: github.com/nodionbot/conformance/spec/internal/drive, desc: a case knows no target}
            - {pkg: github.com/nodionbot/conformance/spec/internal/runner, desc: a case knows no run}
            - {pkg: github.com/nodionbot/conformance/spec/internal/show, desc: a case knows no report}
        drive:
          files: ["**/spec/internal/drive/**", "!$test"]
          deny:
            - {pkg: github.com/nodionbot/conformance/spec/internal/judge/check, desc: a play judges nothing}
            - {pkg: github.com/nodionbot/conformance/spec/internal/judge/model, desc: a play judges nothing}
            - {pkg: github.com/nodionbot/conformance/spec/internal/judge/outcome, desc: a play judges nothing}
            - {pkg: github.com/nodionbot/conformance/spec/internal/runner, desc: a play knows no run}
            - {pkg: github.com/nodionbot/conformance/spec/internal/show, desc: a play knows no report}
        judge:
          files: ["**/spec/internal/judge/**", "!$test"]
          deny:
            - {pkg: github.com/nodionbot/conformance/spec/internal/drive/play, desc: a judge only reads histories}
            - {pkg: github.com/nodionbot/conformance/spec/internal/runner, desc: a judge only reads histories}
            - {pkg: github.com/nodionbot/conformance/spec/internal/show, desc: a judge knows no report}
        show:
          files: ["**/spec/internal/show/**", "**/spec/internal/suite/**", "!$test"]
          deny:
            - {pkg: github.com/nodionbot/conformance/spec/internal/drive/play, desc: a report plays nothing}
            - {pkg: github.com/nodionbot/conformance/spec/internal/runner, desc: a report plays nothing}
            - {pkg: github.com/nodionbot/conformance/spec/internal/judge/check, desc: a report decides nothing}
        fetch:
          files: ["**/reference/internal/fetch/**", "**/reference/internal/text/**", "**/reference/internal/state/**", "!$test"]
          deny:
            - {pkg: github.com/nodionbot/conformance/reference/internal/service, desc: the services are built on the fetcher}
            - {pkg: github.com/nodionbot/conformance/reference/internal/owner, desc: the owners' tools are built on the fetcher}
        text-and-state:
          files: ["**/reference/internal/text/**", "**/reference/internal/state/**", "!$test"]
          list-mode: lax
          allow: [github.com/nodionbot/conformance/reference/internal/fetch/weburl]
          deny:
            - {pkg: github.com/nodionbot/conformance/reference/internal/fetch, desc: the fetcher is built on these}
    exhaustive:
      # Each switch over the kinds of step names them all, so that a new kind is never passed over.
      ignore-enum-types: 'protocol\.|fakeweb\.|outcome\.Reason|TestKind|yamltree\.|page\.|token\.|html\.'
    gocognit:
      min-complexity: 30
    misspell:
      # Misspelt robots.txt keys are input that the parser reads on purpose.
      ignore-rules: [dissallow, disalow, dissalow]
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]
    rules:
      - path-except: spec/internal/
        linters: [exhaustive]
      # Ginkgo and Gomega are written to be dot-imported, and a Describe is one long function.
      - path: _test\.go|/testing/
        linters: [revive, staticcheck]
        text: dot.imports
      - path: _test\.go
        linters: [gocognit]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/nodionbot/conformance]
