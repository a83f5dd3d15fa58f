#!/usr/bin/env bash
# For each pair of released versions in pairs.tsv, lists the cases that the older fails and the newer passes.
# Exits with 1 if a pair has none. Needs npm, micromamba and python3.
set -euo pipefail
shopt -s inherit_errexit
cd "$(dirname "$0")"
conformance=${CONFORMANCE:-../../bin/conformance}
cache=${XDG_CACHE_HOME:-$HOME/.cache}/nodionbot-conformance/pairs
port=18472
reports=$(mktemp -d)
trap 'rm -r "$reports"' EXIT

# adapter LIBRARY VERSION installs that version, and prints the command that serves it.
# robots-txt-guard needs robots-txt-parse beside it, and an old Protego needs six.
adapter() {
  local prefix=$cache/$1-$2
  if [ "$1" = protego ]; then
    [ -d "$prefix" ] || micromamba create --quiet --yes --no-deps --prefix "$prefix" --channel conda-forge "$1=$2" six >&2
    echo "env PYTHONPATH=../python:$prefix python3 protego_adapter.py $port"
  else
    [ -d "$prefix" ] || npm install --silent --ignore-scripts --no-audit --no-fund --prefix "$prefix" "$1@$2" robots-txt-parse@2.0.1 >&2
    echo "node adapter.mjs $port $1 $prefix"
  fi
}

# cases STATUS LIBRARY VERSION prints the ids of the cases with that status.
cases() {
  local report=$reports/$2-$3.json start
  if [ ! -e "$report" ]; then
    start=$(adapter "$2" "$3")
    "$conformance" run --profile rfc9309 --rule robots.before-page --rule match --rule group --rule parse --class written --class generated --require none --call-timeout 2m \
      --start "$start" --target "http://127.0.0.1:$port" --json "$report" </dev/null >/dev/null 2>&1 || [ $? = 1 ]
  fi
  python3 -c 'import json, sys; print(*sorted(c["id"] for c in json.load(open(sys.argv[2]))["cases"] if c["status"] in sys.argv[1].split()), sep="\n")' "$1" "$report"
}

status=0
while IFS=$'\t' read -r library older newer fix; do
  cases 'failed warned' "$library" "$older" >"$reports/older"
  cases passed "$library" "$newer" >"$reports/newer"
  mapfile -t told < <(grep -Fxf "$reports/older" "$reports/newer" | grep .)
  echo "$library $older to $newer ($fix): ${#told[@]} cases: ${told[*]:0:4}"
  [ ${#told[@]} -gt 0 ] || status=1
done <pairs.tsv
exit $status
