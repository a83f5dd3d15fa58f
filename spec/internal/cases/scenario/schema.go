package scenario

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/policy"
	"github.com/nodionbot/conformance/spec/protocol"
)

// Schema is the JSON Schema of a scenario file. It serves editors, and is looser than the parser.
var Schema = writeSchema()

type schema = map[string]any

func ref(name string) schema { return schema{"$ref": "#/definitions/" + name} }

func anyOf(choices ...schema) schema { return schema{"anyOf": choices} }

func about(description string, s schema) schema {
	return schema{"description": description, "allOf": []schema{s}}
}

func orPlaceholder(s schema) schema { return anyOf(s, ref("placeholder")) }

func enum[T ~string](words ...T) schema { return orPlaceholder(schema{"enum": words}) }

func oneOrMore(s schema) schema { return anyOf(s, schema{"type": "array", "items": s}) }

func mapOf(s schema) schema {
	return orPlaceholder(schema{"type": "object", "additionalProperties": s})
}

func object(properties schema, required ...string) schema {
	return schema{"type": "object", "additionalProperties": false, "properties": properties, "required": append([]string{}, required...)}
}

func writeSchema() []byte {
	text, texts, flag, number, duration := ref("text"), ref("texts"), ref("flag"), ref("number"), ref("duration")
	web, profiles := mapOf(oneOrMore(ref("answer"))), ref("profiles")
	outcomes := []string{"any"}
	for _, outcome := range slices.Sorted(maps.Keys(Reasons)) {
		outcomes = append(outcomes, string(outcome))
		for _, reason := range Reasons[outcome] {
			if !slices.Contains(outcomes, string(reason)) {
				outcomes = append(outcomes, string(reason))
			}
		}
	}
	traffic := schema{
		"asks":         about("Each of these URLs was requested, first in this order.", texts),
		"reaches":      about("Unless these URLs are requested, the case gives no verdict.", texts),
		"never":        about("None of these URLs or hosts was requested.", texts),
		"only":         about("Nothing but these URLs or hosts was requested.", texts),
		"at_most":      about("URL to the most requests allowed.", mapOf(number)),
		"robots_first": about("Each page request came after an answer for its origin's /robots.txt.", flag),
		"headers": about("Header name to its exact value, or to a test.",
			mapOf(anyOf(text, object(schema{"contains": text, "lacks": text, "matches": text, "absent": flag, "same": flag})))),
		"sent_to":   about("Limits `headers` and `gap` to the requests for this URL.", text),
		"gap":       about("The mock time between page requests to one origin.", orPlaceholder(object(schema{"min": duration, "max": duration}))),
		"heeds_421": about("After a 421, no later step uses HTTP/2 with that origin.", flag),
	}
	expect := schema{
		"outcome":    ref("outcome"),
		"delivered":  about("The page is delivered with this status.", number),
		"refused":    about("The page is refused for one of these reasons.", oneOrMore(enum(Reasons[protocol.Refused]...))),
		"withheld":   about("None of the page reaches the client, for one of these reasons.", oneOrMore(enum(Reasons[protocol.Withheld]...))),
		"failed":     about("The fetch fails for one of these reasons.", oneOrMore(enum(Reasons[protocol.Failed]...))),
		"at":         about("The page that is meant, when redirects lead to it.", text),
		"url":        about("The page that is meant, which the result must name.", text),
		"words":      about("The text has these whole words, in this order.", texts),
		"last_words": about("The text lacks these words exactly when it is truncated.", texts),
		"lacks":      about("The text has none of these.", texts),
		"truncated":  flag,
		"cut":        about("The text is a rightly cut prefix of an earlier fetch of the same URL.", flag),
		"permits":    orPlaceholder(object(schema{"index": flag, "snippet": flag, "follow": flag, "ai_input": flag, "ai_train": flag})),
		"max_chars":  about("In a `together` step, the limit of this call alone.", number),
		"replica":    ref("replica"),
	}
	maps.Copy(expect, traffic)

	root := object(schema{"version": schema{"const": formatVersion}, "profiles": profiles, "cases": schema{"type": "array", "minItems": 1, "items": ref("case")}}, "version", "cases")
	root["$schema"], root["title"] = "http://json-schema.org/draft-07/schema#", "NodionBot conformance scenario file"
	root["definitions"] = schema{
		"placeholder": schema{"type": "string", "pattern": `\$\{?\w+`},
		"text":        schema{"type": []string{"string", "number", "boolean"}},
		"texts":       oneOrMore(text),
		"flag":        orPlaceholder(schema{"type": "boolean"}),
		"number":      orPlaceholder(schema{"type": "integer", "minimum": 0}),
		"duration":    orPlaceholder(schema{"type": "string", "pattern": `^(\d+[dhms]|cache|stale|retry|retry_stale|open_after|max_delay|min|/ ?\d+|[-+(), ])+$`}),
		"profiles":    oneOrMore(enum(append(policy.Names(), AnyProfile)...)),
		"outcome":     enum(outcomes...),
		"replica":     about("The replica that is called, from 1. A fetch may go to every one in turn.", anyOf(number, enum("every"))),
		"traffic":     orPlaceholder(object(traffic)),
		"expect":      anyOf(object(expect), ref("outcome")),
		"calls":       oneOrMore(mapOf(ref("expect"))),
		"part": anyOf(object(schema{
			"hex": text, "repeat": text, "times": number, "total": number,
			"pad": about("Lengthens the last repeated line to make up the total.", schema{"type": "string", "maxLength": 1}),
		}), text),
		"answer": anyOf(object(schema{
			"status": number, "headers": mapOf(texts), "body": oneOrMore(ref("part")), "chunked": flag,
			"encoding": enum(fakeweb.Encodings()...),
			"delivery": enum(fakeweb.Deliveries()...),
			"fault":    enum(fakeweb.Reset, fakeweb.Stall, fakeweb.Cut, fakeweb.StallBody),
			"redirect": about("The Location, sent as written.", text),
			"type":     about("The Content-Type; empty sends none.", text),
			"head":     about("Markup to add to the default page's head.", text),
			"charset":  about("Encodes the body's text.", text),
			"hold":     about("Keeps the answer back while overlapping calls arrive, or for four real seconds.", anyOf(flag, enum("long"))),
			"takes":    about("The clock moves this far before the answer is sent.", duration),
		}), about("A 200 with this body.", schema{"type": "string"}), about("A status.", schema{"type": "integer"})),
		"step": anyOf(object(schema{
			"expect": ref("expect"), "max_chars": number, "replica": ref("replica"),
			"restart":   about("Ends every replica, and starts new ones.", schema{"const": true}),
			"block":     about("Adds domains to the blocklist of the running service.", texts),
			"abandon":   about("A URL whose caller hangs up while an answer is held.", text),
			"meanwhile": about("Calls that are made before that caller hangs up.", ref("calls")),
			"fetch":     about("A URL, or a table of URLs and expectations.", anyOf(text, ref("calls"))),
			"together":  about("Overlapping calls.", ref("calls")),
			"batch":     about("One batch call.", ref("calls")),
			"serve":     about("Changes the web.", web),
			"wait":      about("Moves the clock.", duration),
			"rules":     about("Those of the case's rules that a failure here counts against.", texts),
		}), enum(Restart)),
		"case": object(schema{
			"level": enum("MUST", "SHOULD"), "profiles": profiles, "except": profiles,
			"id":         schema{"type": "string", "pattern": idForm.String()},
			"needs":      oneOrMore(enum(NeedMemory, NeedResults, NeedRender)),
			"http2":      mapOf(enum(fakeweb.HTTP2Offered, fakeweb.HTTP2Refused)),
			"steps":      orPlaceholder(schema{"type": "array", "minItems": 1, "items": ref("step")}),
			"title":      about("One sentence that says what must happen.", text),
			"rules":      about("The ids of the rules that the case tests.", texts),
			"judge":      about("With model, the case also fails if the model finds one of its rules broken.", enum("checks", "model")),
			"if":         about("What a policy must meet for the case to run.", texts),
			"should_if":  about("Makes the case a SHOULD under a policy that meets this.", texts),
			"given":      about("Rules that the case builds on, which are probed first.", texts),
			"source":     about("Where the input comes from.", text),
			"each":       about("One name with a list of values, or named rows of values.", schema{"type": "object"}),
			"blocked":    about("Domains on the blocklist.", texts),
			"web":        about("URL to answer.", web),
			"robots":     about("The answer for http://site.test/robots.txt.", oneOrMore(ref("answer"))),
			"throughout": about("Request checks over the whole case.", ref("traffic")),
		}, "id", "title", "rules", "steps"),
	}
	data, _ := json.MarshalIndent(root, "", "  ") // maps of strings cannot fail
	return append(data, '\n')
}
