#!/usr/bin/env bash
# Judges the reference and the four peers on both profiles, and rewrites the tables
# at the end of docs/scoreboard.md. The reports stay in dist/scoreboard.
set -euo pipefail
cd "$(dirname "$0")/.."
page=docs/scoreboard.md
marker="<!-- scoreboard.sh writes everything below -->"
out=dist/scoreboard
port=${PORT:-18480}
peers=(colly scrapy crawlee mcp-fetch)

mkdir -p "$out"
go build -buildvcs=false -o "$out/" ./cmd/conformance
for peer in "${peers[@]}"; do
  examples/install.sh "$peer" >/dev/null
done

judge() {
  local profile=$1 name=$2 target=()
  case $name in
  reference) ;;
  mcp-fetch) target=(--mcp "examples/start.sh $name") ;;
  *) target=(--start "examples/start.sh $name $port" --target "http://127.0.0.1:$port") ;;
  esac
  # Exit code 1 is a verdict too. A peer's retries take long, hence the timeout.
  "$out/conformance" run --profile "$profile" ${target[@]+"${target[@]}"} --call-timeout 90s \
    --json "$out/$profile/$name.json" --html "$out/$profile/$name.html" >"$out/$profile/$name.txt" || [ $? -eq 1 ]
}

for profile in rfc9309 nodionbot; do
  mkdir -p "$out/$profile"
  reports=()
  for name in reference "${peers[@]}"; do
    judge "$profile" "$name"
    reports+=("$out/$profile/$name.json")
  done
  printf '\n## Profile %s\n\n' "$profile"
  "$out/conformance" compare --format markdown "${reports[@]}"
done >"$out/tables.md"

prose=$(sed "/^$marker\$/q" "$page")
printf '%s\n' "$prose" | cat - "$out/tables.md" >"$page"
