#!/usr/bin/env bash
# Installs a peer if need be, and starts it. An adapter listens on loopback, on
# PORT or 8080. mcp-fetch speaks MCP on standard input and output.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
case ${1-} in
colly | crawlee | scrapy | mcp-fetch) home=$("$here/install.sh" "$1") ;;
*) echo "usage: $0 colly | crawlee | scrapy [PORT], or $0 mcp-fetch" >&2 && exit 2 ;;
esac

case $1 in
colly) exec "$home/colly" "${2-8080}" ;;
crawlee) exec node "$home/adapter.mjs" "${2-8080}" ;;
scrapy) PYTHONPATH=$here/python exec "$home/bin/python" "$here/scrapy/adapter.py" "${2-8080}" ;;
# With node on its PATH, the server would run npm install, and then start node for each page.
mcp-fetch) PATH=$here/mcp-fetch exec "$home/bin/mcp-server-fetch" --user-agent 'NodionBot/1.0 (+https://nodion.com/bot)' ;;
esac
