package policy

import "encoding/json"

type schema = map[string]any

// Schema returns the JSON Schema of a policy file, for editors.
func Schema() []byte {
	nullable := func(kind, description string) schema {
		return schema{"type": []string{kind, "null"}, "description": description}
	}
	with := func(s schema, key string, value any) schema {
		s[key] = value
		return s
	}
	object := func(s, properties schema) schema {
		return with(with(s, "properties", properties), "additionalProperties", false)
	}
	window := func(description string) schema {
		return with(nullable("string", description), "pattern", `^(\d+d ?)?(\d+h ?)?(\d+m ?)?(\d+s)?$`)
	}
	text := schema{"type": "string"}

	root := object(schema{
		"$schema": "http://json-schema.org/draft-07/schema#", "title": "A bot's policy", "type": "object", "required": []string{"version"},
	}, schema{
		"version":    schema{"const": formatVersion},
		"extends":    schema{"enum": Names(), "default": Standard, "description": "The built-in profile that gives whatever this file leaves out."},
		"token":      schema{"type": "string", "pattern": productToken.String(), "description": "The name that robots.txt calls the bot by."},
		"user_agent": with(nullable("string", "The exact User-Agent header. Without it, any will do that holds the token."), "maxLength", maxUserAgent),
		"contact":    nullable("string", "The e-mail address or URL for site owners."),
		"summary":    nullable("string", "What the bot is for: the first words of its public page."),
		"use":        schema{"anyOf": []schema{{"enum": uses}, {"type": "null"}}, "description": "Which signals concern the bot."},
		"robots": object(nullable("object", "The time windows of robots.txt, written as in 1d12h, up to 365d."), schema{
			"cache":       window("It is read at most once in this time, and again after it. Without it, the 24 hours of RFC 9309 are a SHOULD."),
			"stale":       window("In an outage, an earlier copy rules this long. null: none does. If not set under rfc9309, either passes."),
			"retry":       window("The least gap between reads in an outage, with no earlier copy."),
			"retry_stale": window("The same, with one."),
			"open_after":  window("An outage this long, from its first failed read, counts as no robots.txt. null: never. If not set under rfc9309, staying out is a SHOULD after a day."),
		}),
		"crawl_delay": object(nullable("object", "Crawl-delay is heeded; {} sets no cap. null: it is ignored. If not set under rfc9309, either passes."), schema{"max": window("A longer delay counts as this.")}),
		"back_off":    nullable("boolean", "The bot slows down after 429 and 5xx, and heeds Retry-After."),
		"paces":       nullable("boolean", "The bot may put a call off for reasons of its own, as every profile but nodionbot allows."),
		"revalidate":  nullable("boolean", "The bot does not download an unchanged page again. The rule demand.live then does not apply."),
		"render":      nullable("boolean", "The bot may load a page's scripts and styles."),
		"opt_outs":    with(nullable("array", "The opt-outs that the bot honours."), "items", schema{"enum": optOuts}),
		"signatures": object(with(nullable("object", "Every request is signed (Web Bot Auth)."), "required", []string{"agent", "keys"}), schema{
			"agent": schema{"type": "string", "pattern": "^https://", "description": "The origin that serves the key directory, or the URL of the JWK Set."},
			"keys":  schema{"type": []string{"string", "object"}, "description": "The file of the public JWK Set, relative to this one, or that set itself. It holds up to 32 keys, of Ed25519, P-256, P-384 or RSA."},
		}),
		"promises": with(nullable("array", "The built-in rules and families that no other key stands for, such as [rfc9309, block]."), "items", text),
		"rules": with(nullable("array", "Rules of your own, for your own cases and the public page. The level is MUST if absent."), "items", object(
			schema{"type": "object", "required": []string{"id", "statement"}},
			schema{"id": schema{"type": "string", "pattern": ruleID.String()}, "level": schema{"enum": []string{"MUST", "SHOULD", "must", "should"}}, "statement": text, "source": text},
		)),
	})
	data, _ := json.MarshalIndent(root, "", "  ") // maps of strings cannot fail
	return append(data, '\n')
}
