#!/usr/bin/env bash
# Checks all source that the root module's tools do not see: Python, JavaScript, shell, Perl,
# Java, C, and other Go. Needs micromamba, npm, perlcritic, javac and gcc.
set -euo pipefail
cd "$(dirname "$0")"
tools=$(./install.sh linters)/bin
./install.sh crawlee >/dev/null # for their types
./install.sh simplecrawler >/dev/null
./install.sh web-bot-auth >/dev/null
./install.sh node-service >/dev/null
runtimes=../cmd/conformance/testdata/runtimes
waits=../spec/internal/drive/process/testdata

"$tools/ruff" check --quiet --config ruff.toml . $runtimes $waits
"$tools/ruff" format --quiet --diff --config ruff.toml . $runtimes $waits
for script in */adapter.py pairs/*.py python-service/server.py "$runtimes"/*.py "$waits"/*.py; do # one at a time, as some share a module name
  MYPYPATH=python "$tools/mypy" --strict --no-error-summary "$script"
done

(cd .. && git ls-files -z '*.js' '*.mjs' | xargs -0 examples/linters/node_modules/.bin/eslint --config examples/linters/eslint.config.mjs)
linters/node_modules/.bin/tsc --project linters
git ls-files -z ':/*.sh' ':/.ci/run' | xargs -0 "$tools/shellcheck"

perlcritic --quiet --stern lwp
built=$(mktemp -d)
trap 'rm -r "$built"' EXIT
javac -Xlint:all -Werror -d "$built" "$runtimes"/*.java
for source in "$runtimes"/*.c "$waits"/*.c; do
  gcc -Wall -Wextra -Werror -c -o "$built/c.o" "$source"
done
(cd $runtimes/go && "$tools/golangci-lint" run --allow-serial-runners .)

for module in */go.mod; do
  (cd "$(dirname "$module")" && go vet ./... && go test ./... && "$tools/golangci-lint" run --allow-serial-runners ./...)
done
