TESTFLAGS ?=
FUZZTIME ?= 5m
SOAKTIME ?= 10m
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
CHROMIUM ?= chromium
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64

MODULE := github.com/nodionbot/conformance
LDFLAGS := -X $(MODULE)/spec/cli.version=$(VERSION) -X $(MODULE)/reference/cli.version=$(VERSION)
SHA256 := $(if $(shell command -v sha256sum),sha256sum,shasum -a 256)
# The SQLite and Redis drivers are left out, since they take minutes to compile again for the race detector.
CONCURRENT := ./fakeweb ./spec $(addprefix ./spec/internal/,runner drive/target) \
	$(addprefix ./reference/internal/,fetch fetch/robotscache fetch/wire service/... state/store text/render/chromium owner/verify)
POLICY_CODE := check.go loop.go optouts.go robots.go optout/*.go robots/*.go robotscache/*.go

.PHONY: help build test race mutants trust causes hosted budget mutation pairs steady services lint spec picture bench model fuzz soak dist

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / {printf "  make %-11s %s\n", $$1, $$2}' Makefile

build: ## Build both programs into bin/
	go build -ldflags '$(LDFLAGS)' -o bin/ ./cmd/...

test: ## Run all tests but those of mutants, trust and steady; TESTFLAGS=-race adds the race detector
	go test -short -timeout 30m $(TESTFLAGS) ./...

race: ## Run the tests of the concurrent core under the race detector
	go test -short -race -vet=off $(TESTFLAGS) $(CONCURRENT)

mutants: ## Check that the cases catch every wrong fetcher
	go test -count=1 ./spec/internal/testing/trust -ginkgo.label-filter mutants

# These mostly wait, so three processes share them.
trust: ## Check that correct fetchers pass, and that explore finds wrong ones
	printf '%s\n' variants added 'soft || explore || policies' | \
		xargs -P 3 -I LABELS go test -count=1 -timeout 30m ./spec/internal/testing/trust -ginkgo.label-filter LABELS

causes: ## Measure how often the first cause of a run is a mutant's own rule
	go test -count=1 -timeout 0 -v ./spec/internal/testing/trust -ginkgo.label-filter causes -ginkgo.timeout 4h

hosted: ## Check that --domain gives the proxy's outcomes, for the reference, two peers and twenty mutants (Linux)
	examples/install.sh lwp && examples/install.sh mcp-fetch
	go test -count=1 -timeout 0 -v ./spec/internal/testing/hosted ./spec/internal/testing/trust -ginkgo.label-filter hosted

budget: ## Measure the mutants that --budget catches; TESTFLAGS=-update chooses its order anew (Linux)
	go test -count=1 -timeout 0 -v ./spec/internal/testing/trust -ginkgo.label-filter budget -ginkgo.timeout 4h $(TESTFLAGS)

mutation: ## Change the reference's policy code mechanically, and judge each result; SAMPLE=N or ONLY=FILE:LINE judges fewer
	go run ./internal/testing/mutate -sample $(or $(SAMPLE),0) -only '$(ONLY)' $(filter-out %_test.go,$(wildcard $(addprefix reference/internal/fetch/,$(POLICY_CODE))))

pairs: build ## Check that the cases tell released versions of robots.txt libraries from their fixes
	examples/pairs/run.sh

steady: ## Check that correct fetchers in five runtimes pass 20 times in a row under --clock and load (Linux)
	go test -count=1 -timeout 60m ./cmd/conformance -ginkgo.label-filter steady

services: build ## Give each example service a whole verdict from its config file (Linux, with redis-server)
	examples/install.sh node-service
	@set -e; for file in examples/*-service/conformance.yaml examples/nodionbot/*.yaml; do \
		echo "$$file"; PATH="$(CURDIR)/bin:$$PATH" bin/conformance run --strict --config "$$file"; \
	done

lint: ## Run go vet and golangci-lint
	go vet -tags soak ./...
	golangci-lint run

spec: ## Regenerate SPEC.md and NodionBot's page
	go generate ./spec/internal/show/specdoc

picture: ## Redraw docs/report.png; as root, set CHROMIUM='chromium --no-sandbox'
	go build -o bin/ ./cmd/conformance ./internal/testing/hasty
	bin/conformance run --start 'bin/hasty 127.0.0.1:18471' --target http://127.0.0.1:18471 --html bin/report.html >/dev/null; test $$? = 1
	$(CHROMIUM) --headless --hide-scrollbars --window-size=2200,1400 --force-device-scale-factor=0.8 --screenshot=docs/report.png internal/testing/hasty/picture.html

bench: ## Measure speed beside the peers; PAGES=FOLDER adds real pages, and LABELLED='FOLDER...' scores the main content
	cd examples/bench && go run . $(if $(PAGES),-pages "$(abspath $(PAGES))") $(foreach folder,$(LABELLED),-labelled "$(abspath $(folder))") $(ROWS)

model: ## Train the model of the main content on LABELLED='FOLDER...'
	go run ./reference/internal/text/extract/train/makemodel reference/internal/text/extract/model.bin $(LABELLED)

fuzz: ## Fuzz each parser for FUZZTIME
	@set -e; grep -ro --include='*_test.go' '^func Fuzz[A-Za-z]*' fakeweb reference spec | while IFS=: read -r file func; do \
		echo "$${func#func } in $$(dirname "$$file")"; \
		go test "./$$(dirname "$$file")" -run '^$$' -fuzz "^$${func#func }\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 1s; \
	done

soak: ## Run a fleet for SOAKTIME, among failing origins, kills and a Redis failover (Linux)
	go test -count=1 -timeout 0 -tags soak -v ./reference/internal/testing/e2e -ginkgo.label-filter soak -soak $(SOAKTIME)

dist: ## Build static archives and their checksums into dist/
	rm -rf dist
	@set -e; for platform in $(PLATFORMS); do \
		os=$${platform%/*} arch=$${platform#*/}; name=nodionbot-conformance_$(VERSION)_$${os}_$$arch; \
		echo "dist/$$name.tar.gz"; \
		CGO_ENABLED=0 GOOS=$$os GOARCH=$$arch go build -trimpath -ldflags '-s -w $(LDFLAGS)' -o "dist/$$name/" ./cmd/...; \
		cp -R LICENSE README.md SPEC.md docs "dist/$$name/"; \
		tar -C dist -czf "dist/$$name.tar.gz" "$$name"; \
		rm -r "dist/$$name"; \
	done
	cd dist && $(SHA256) *.tar.gz > SHA256SUMS
