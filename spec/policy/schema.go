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
		"user_agent": with(nullable("string", "The exact User-Agent header."), "maxLength", maxUserAgent),
		"contact":    nullable("string", "The e-mail address or URL for site owners."),
		"summary":    nullable("string", "What the bot is for: the first words of its public page."),
		"use":        schema{"anyOf": []schema{{"enum": uses}, {"type": "null"}}, "description": "Which signals concern the bot."},
		"robots": object(nullable("object", "The time windows of robots.txt."), schema{
			"cache":       window("It is read at most once in this time, and again after it."),
			"stale":       window("In an outage, an earlier copy rules this long."),
			"retry":       window("The least gap between reads in an outage, with no earlier copy."),
			"retry_stale": window("The same, with one."),
			"open_after":  window("An outage this long counts as no robots.txt. null: never."),
		}),
		"crawl_delay": object(nullable("object", "Crawl-delay is heeded. null: it is ignored."), schema{"max": window("A longer delay counts as this.")}),
		"back_off":    nullable("boolean", "The bot slows down after 429 and 5xx, and heeds Retry-After."),
		"paces":       nullable("boolean", "The bot may put a call off for reasons of its own."),
		"revalidate":  nullable("boolean", "The bot does not download an unchanged page again."),
		"render":      nullable("boolean", "The bot may load a page's scripts and styles."),
		"opt_outs":    with(nullable("array", "The opt-outs that the bot honours."), "items", schema{"enum": optOuts}),
		"signatures": object(with(nullable("object", "Every request is signed (Web Bot Auth)."), "required", []string{"agent", "keys"}), schema{
			"agent": schema{"type": "string", "pattern": "^https://", "description": "The origin that serves the key directory, or the URL of the JWK Set."},
			"keys":  schema{"type": []string{"string", "object"}, "description": "The file of the public JWK Set, relative to this one, or that set itself."},
		}),
		"promises": with(nullable("array", "The built-in rules and families that no other key stands for."), "items", text),
		"rules": with(nullable("array", "Rules of your own, for your own cases."), "items", object(
			schema{"type": "object", "required": []string{"id", "statement"}},
			schema{"id": schema{"type": "string", "pattern": ruleID.String()}, "level": schema{"enum": []string{"MUST", "SHOULD", "must", "should"}}, "statement": text, "source": text},
		)),
	})
	data, _ := json.MarshalIndent(root, "", "  ") // maps of strings cannot fail
	return append(data, '\n')
}
