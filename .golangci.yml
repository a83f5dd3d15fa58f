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
