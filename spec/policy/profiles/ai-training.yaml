version: 1
extends: ai-training
token: NodionBot
summary: >
  Any crawler that gathers training data, under its own product token (`--token`): RFC 9309 and every opt-out.
  To pass it shows no compliance with any law.
use: ai-train
paces: true
opt_outs: [content-signal, tdm, tdmrep.json, content-usage, noai, training-token]
promises: [rfc9309]
