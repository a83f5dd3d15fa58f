# What no built-in profile promises.
version: 1
extends: nodionbot
token: AcmeBot
user_agent: AcmeBot/2.0 (+https://acme.example/bot)
contact: bots@acme.example
use: search
robots: {open_after: 30d}
crawl_delay: {max: 30s}
back_off: true
