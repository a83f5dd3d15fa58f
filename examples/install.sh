#!/usr/bin/env bash
# Installs a peer, or the linters, unless that is done, and prints where it is.
# Python programs come from conda-forge and go to a cache folder; npm's go beside their package.json.
set -euo pipefail
cd "$(dirname "$0")"
cache=${XDG_CACHE_HOME:-$HOME/.cache}/nodionbot-conformance

conda() {
  local prefix=$cache/$1
  if ! cmp -s "$1/conda.txt" "$prefix/conda.txt"; then
    command -v micromamba >/dev/null || { echo "$1 is installed with micromamba, which is not on PATH" >&2; exit 2; }
    rm -rf "$prefix"
    micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge --file "$1/conda.txt" >&2
    cp "$1/conda.txt" "$prefix/"
  fi
  echo "$prefix"
}

node_modules() {
  if ! cmp -s "$1/package-lock.json" "$1/node_modules/.installed"; then
    npm ci --prefix "$1" --ignore-scripts --no-audit --no-fund >&2
    cp "$1/package-lock.json" "$1/node_modules/.installed"
  fi
}

# start.sh may run under --clock, where go would take its whole build cache for old, and delete it.
go_program() {
  local program=$cache/$1/$1
  if [ ! -x "$program" ] || [ -n "$(find "$1" -type f -newer "$program")" ]; then
    go build -C "$1" -o "$program" .
    touch "$program"
  fi
}

# debian PACKAGE... only checks, since installing them takes root.
debian() {
  dpkg-query --status "$@" >/dev/null || { echo "run: apt-get install $*" >&2; exit 2; }
}

case ${1-} in
colly) go_program "$1" && echo "$cache/$1" ;;
crawlee | simplecrawler | web-bot-auth | node-service) node_modules "$1" && echo "$PWD/$1" ;;
scrapy | mcp-fetch) conda "$1" ;;
lwp) debian libwww-perl liblwp-protocol-https-perl libhttp-daemon-perl ;;
wget | chromium) debian "$1" ;;
linters) node_modules linters && conda linters ;;
*) echo "usage: $0 colly | crawlee | scrapy | mcp-fetch | lwp | wget | simplecrawler | web-bot-auth | node-service | chromium | linters" >&2 && exit 2 ;;
esac
