# How to start your service, and how to call it. Paths and commands start at this file's folder.
# Check it:  conformance doctor --config FILE
# Judge it:  conformance run --config FILE
# Any flag may stand here too, as in `strict: true`. `conformance schema config` describes every key.
version: 1

# The promises: the standard under your bot's product token, or your own file with `policy: bot.yaml`.
profile: rfc9309
token: MyBot

# What the service needs beside it. It must be started here to be on the same clock.
# services:
#   cache: redis-server --port {port} --dir {state} --appendonly yes --appendfsync always
# setup: ./my-service migrate --redis 127.0.0.1:{cache.port}

# One replica, in the foreground. Its requests must follow http_proxy, https_proxy and
# SSL_CERT_FILE, or {proxy} and {ca_file}; otherwise set `intercept: true`.
start: ./my-service --port {port} --data {state}
replicas: 1
restart: true # false for a service that keeps nothing across a restart
clock: true # moves the service's clock, so that time windows are judged (Linux)

fetch:
  url: http://127.0.0.1:{port}/fetch
  # headers: {Authorization: "Bearer ${API_KEY}"}
  body: {url: "{url}"} # add a key with "{max_chars}" if the service takes a limit
  # Dotted paths in the reply. Each one adds to what can be judged.
  text: text
  # status: status # the origin's; a reply without it delivered nothing
  # final_url: url
  # truncated: truncated

# batch:
#   url: http://127.0.0.1:{port}/batch
#   body: {urls: "{urls}"}
#   each: results # a list in the order of the URLs; the paths below start at its items
#   text: text
#   status: status

# block: # or {run: "./admin import {domains_file} --data {state}"}
#   url: http://127.0.0.1:{port}/admin/block
#   body: {domains: "{domains}"}
#   within: 0s # until every replica obeys
