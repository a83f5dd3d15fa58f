# A policy with every key. Each release keeps a copy of it as it then was.
version: 1
extends: nodionbot
token: AcmeBot
user_agent: AcmeBot/2.0 (+https://acme.example/bot)
contact: bots@acme.example
summary: AcmeBot fetches pages for Acme's assistant.
use: ai-train
robots:
  cache: 12h
  stale: 7d
  retry: 2m
  retry_stale: 20m
  open_after: 30d
crawl_delay: {max: 30s}
back_off: true
revalidate: true
render: false
paces: true
opt_outs: [content-signal, content-usage, tdm, tdmrep.json, noai]
rules:
  - id: acme.from
    level: SHOULD
    statement: Every request has a From header.
    source: Acme's crawler handbook
