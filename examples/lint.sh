#!/usr/bin/env bash
# Checks all source that the root module's tools do not see: Python, JavaScript,
# shell, and the Go modules below this folder. Needs micromamba, npm and golangci-lint.
set -euo pipefail
cd "$(dirname "$0")"
tools=$(./install.sh linters)/bin
./install.sh crawlee >/dev/null # for its types

"$tools/ruff" check --quiet .
"$tools/ruff" format --quiet --diff .
for adapter in */adapter.py; do # one at a time, as they share a module name
  MYPYPATH=python "$tools/mypy" --strict --no-error-summary "$adapter"
done

(cd .. && git ls-files -z '*.js' '*.mjs' | xargs -0 examples/linters/node_modules/.bin/eslint --config examples/linters/eslint.config.mjs)
linters/node_modules/.bin/tsc --project linters
git ls-files -z ':/*.sh' ':/.ci/run' | xargs -0 "$tools/shellcheck"

for module in */go.mod; do
  (cd "$(dirname "$module")" && go vet ./... && go test ./... && golangci-lint run --allow-serial-runners ./...)
done
