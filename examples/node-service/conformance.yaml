# examples/install.sh node-service
# conformance run --strict --config examples/node-service/conformance.yaml
version: 1
services:
  redis: redis-server --bind 127.0.0.1 --port {port} --dir {state} --appendonly yes
start: node server.mjs {port} redis://127.0.0.1:{redis.port}
replicas: 2
clock: true
fetch:
  url: http://127.0.0.1:{port}/fetch
  body: {url: "{url}", max_chars: "{max_chars}"}
  text: text
  status: status
  final_url: url
  truncated: truncated
batch:
  url: http://127.0.0.1:{port}/batch
  body: {urls: "{urls}", max_chars: "{max_chars}"}
  each: results
  text: text
  status: status
  final_url: url
  truncated: truncated
block:
  url: http://127.0.0.1:{port}/block
  body: {domains: "{domains}"}
