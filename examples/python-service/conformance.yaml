# conformance run --strict --config examples/python-service/conformance.yaml
version: 1
start: python3 server.py {port} {state}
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
