# With nodionbot on PATH:
# conformance run --strict --config examples/nodionbot/sqlite.yaml
version: 1
setup: nodionbot state init --state {state}
start: nodionbot serve --listen 127.0.0.1:{port} --state {state} --proxy {proxy} --ca-file {ca_file}
replicas: 2
clock: true
fetch:
  url: http://127.0.0.1:{port}/v1/fetch
  body: {url: "{url}", max_chars: "{max_chars}"}
  text: text
  status: status
  final_url: url
  truncated: truncated
batch:
  url: http://127.0.0.1:{port}/v1/batch
  body: {urls: "{urls}", max_chars: "{max_chars}"}
  each: results
  text: text
  status: status
  final_url: url
  truncated: truncated
block:
  run: nodionbot block import {domains_file} --state {state}
  within: 1s
