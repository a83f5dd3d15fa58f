#!/usr/bin/env bash
# Judges the reference and the peers, and rewrites the tables at the end of
# docs/scoreboard.md. The reports stay in dist/scoreboard. Given the names of some
# peers, it judges only those anew.
set -euo pipefail
cd "$(dirname "$0")/.."
page=docs/scoreboard.md
marker="<!-- scoreboard.sh writes everything below -->"
out=dist/scoreboard
address=127.0.0.1:${PORT:-18480}
agent='NodionBot/1.0 (+https://nodion.com/bot)'
# The first group lives from call to call, and so has time windows.
lasting=(reference colly scrapy crawlee mcp-fetch lwp)
all=("${lasting[@]}" wget simplecrawler chromium)
chosen=("$@")
[ $# -gt 0 ] || chosen=("${all[@]}")

# judge TABLE PEER FLAG... leaves the reports of one run.
judge() {
  local report=$out/$1/$2 name=$2 target=()
  shift 2
  case $name in
  reference) ;;
  mcp-fetch) target=(--clock --mcp "examples/start.sh $name") ;;
  lwp) target=(--clock --intercept --start "perl examples/lwp/service.pl ${address#*:} '$agent'" --http "http://$address" --http-body '{"url": "{url}"}') ;;
  wget) target=(--crawl --token Wget --exec 'wget -r -l1 --tries 1 -P {state} {url}') ;;
  simplecrawler) target=(--crawl --intercept --known-failing examples/simplecrawler/hangs.txt --exec "examples/simplecrawler/simplecrawler.mjs {url} '$agent'") ;;
  chromium)
    local sandbox=
    [ "$(id -u)" -ne 0 ] || sandbox=--no-sandbox # it does not start as root with one
    target=(--intercept --exec "chromium --headless $sandbox --disable-gpu --disable-background-networking --disable-component-update
      --no-first-run --user-data-dir={state} --user-agent='$agent' --dump-dom {url}")
    target+=(--jobs 2 --rule demand --rule identity --rule robots.before-page) # it is slow to start, and reads no robots.txt
    ;;
  *) target=(--clock --start "examples/start.sh $name ${address#*:}" --target "http://$address") ;;
  esac
  mkdir -p "$(dirname "$report")"
  # Exit code 1 is a verdict too. A peer's retries take long, hence the timeout.
  "$out/conformance" run --class written --require none "$@" ${target[@]+"${target[@]}"} --call-timeout 90s --start-timeout 5m \
    --json "$report.json" --html "$report.html" >"$report.txt" || [ $? -eq 1 ]
}

# table NAME TITLE PEER... prints a section. A report names a service by its address, and a command by its file.
table() {
  local name=$1 title=$2 reports=()
  shift 2
  for peer; do reports+=("$out/$name/$peer.json"); done
  printf '\n## %s\n\n' "$title"
  "$out/conformance" compare --format markdown "${reports[@]}" | sed -n '/^|/{s/127\.0\.0\.1[^ ]*/LWP/;s/\.mjs//;s/nodionbot-//;p;}'
}

mkdir -p "$out"
go build -buildvcs=false -o "$out/" ./cmd/conformance
for peer in "${chosen[@]}"; do
  [ "$peer" = reference ] || examples/install.sh "$peer" >/dev/null
  judge standard "$peer" --profile rfc9309
  if [[ " ${lasting[*]} " == *" $peer "* ]]; then
    judge windows "$peer" --rule cache --rule outage
  fi
done

tables=$(
  table standard "The standard" "${all[@]}"
  table windows "NodionBot's time windows" "${lasting[@]}" | grep -Ev '^\| (demand|robots|signal)\.'
)
prose=$(sed "/^$marker\$/q" "$page")
printf '%s\n%s\n' "$prose" "$tables" >"$page"
