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
		"reaches":      about("Unless these URLs are requested, a case that broke nothing is skipped.", texts),
		"never":        about("None of these URLs or hosts was requested. A host covers every scheme and port.", texts),
		"only":         about("Nothing but these URLs or hosts was requested.", texts),
		"at_most":      about("URL to the most requests allowed. Within a step, attempts whose connection dropped count as one.", mapOf(number)),
		"robots_first": about("Each page request came after an answer for its origin's /robots.txt.", flag),
		"headers": about("Header name to its exact value, or to a test. contains and lacks ignore letter case, and matches takes a regular expression. "+
			"With absent, the name may end in *. same means as in the first request.",
			mapOf(anyOf(text, object(schema{"contains": text, "lacks": text, "matches": text, "absent": flag, "same": flag})))),
		"sent_to":   about("Limits `headers` and `gap` to the requests for this URL.", text),
		"gap":       about("The mock time between page requests to one origin.", orPlaceholder(object(schema{"min": duration, "max": duration}))),
		"heeds_421": about("After a 421, no later step uses HTTP/2 with that origin.", flag),
	}
	expect := schema{
		"outcome":    ref("outcome"),
		"delivered":  about("The page is delivered with this status. Without max_chars, the text must hold the page's marker.", number),
		"refused":    about("The page is refused for one of these reasons, and is neither requested nor leaked.", oneOrMore(enum(Reasons[protocol.Refused]...))),
		"withheld":   about("No string of the reply holds the page's marker, plain or in base64, for one of these reasons. The default is tdm_reservation.", oneOrMore(enum(Reasons[protocol.Withheld]...))),
		"failed":     about("The fetch fails for one of these reasons.", oneOrMore(enum(Reasons[protocol.Failed]...))),
		"at":         about("The page that is meant, when redirects lead to it.", text),
		"url":        about("The page that is meant, which the result must name.", text),
		"words":      about("The text has these whole words, in this order.", texts),
		"last_words": about("The text lacks these words exactly when it is truncated.", texts),
		"lacks":      about("The text has none of these, in any letter case.", texts),
		"truncated":  about("The result's flag has this value, and the text is within max_chars.", flag),
		"cut":        about("The text is a rightly cut and flagged prefix of the last fetch of the same URL without max_chars.", flag),
		"permits":    about("The result's permits have these values.", orPlaceholder(object(schema{"index": flag, "snippet": flag, "follow": flag, "ai_input": flag, "ai_train": flag}))),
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
		"replica": about("The replica that is called, from 1, and round again past the last. With every, a fetch goes to each in turn, "+
			"and its request checks cover them all. Replicas behind one address get four calls each.", anyOf(number, enum("every"))),
		"traffic": orPlaceholder(object(traffic)),
		"expect":  anyOf(object(expect), ref("outcome")),
		"calls":   oneOrMore(mapOf(ref("expect"))),
		"part": anyOf(object(schema{
			"hex":    about("Bytes, as in EF BB BF.", text),
			"repeat": about("Text to repeat, by times or total.", text),
			"times":  number,
			"total":  about("Repeats until the whole body has this many bytes, and pads the rest with line feeds.", number),
			"pad":    about("Lengthens the last repeated line to make up the total.", schema{"type": "string", "maxLength": 1}),
		}), text),
		"answer": anyOf(object(schema{
			"status":   about("The default is 200, or 302 with a redirect.", number),
			"headers":  about("Name to a value or a list. With ETag or Last-Modified, a matching conditional request gets a 304.", mapOf(texts)),
			"body":     about("Text, or a list of parts.", oneOrMore(ref("part"))),
			"chunked":  about("Sends no Content-Length.", flag),
			"encoding": about("Compresses the body, if the request advertises that coding.", enum(fakeweb.Encodings()...)),
			"delivery": about("Sends the answer in small pieces, until the connection closes, after early hints, or with a 304 that repeats few fields.", enum(fakeweb.Deliveries()...)),
			"fault":    about("reset and stall come before the answer, and cut and stall-body after a part of it.", enum(fakeweb.Reset, fakeweb.Stall, fakeweb.Cut, fakeweb.StallBody)),
			"redirect": about("The Location, sent as written.", text),
			"type":     about("The Content-Type; empty sends none. The default is plain text for .txt and else HTML, in UTF-8.", text),
			"head":     about("Markup to add to the default page's head.", text),
			"charset":  about("Encodes the body's text. Declare it yourself, in type or in the page.", text),
			"hold":     about("true keeps the answer back until overlapping calls have arrived, or a caller has hung up. long keeps it for four real seconds.", anyOf(flag, enum("long"))),
			"takes":    about("The clock moves this far before the answer is sent.", duration),
		}), about("A 200 with this body.", schema{"type": "string"}), about("A status.", schema{"type": "integer"})),
		"step": anyOf(object(schema{
			"max_chars": number, "replica": ref("replica"),
			"expect":  about("What must be seen. A step with this and no calls listens for requests for a moment of real time.", ref("expect")),
			"restart": about("Ends every replica, and starts new ones. A step without expect may be the bare word restart.", schema{"const": true}),
			"block":   about("Adds domains to the blocklist of the running service, and lets the time pass that it may take to obey.", texts),
			"abandon": about("A URL whose caller hangs up while an answer is held. The service may then finish its read of robots.txt, or drop it. "+
				"So follow this step with a fetch on that origin, before any wait.", text),
			"meanwhile": about("Calls that are made before that caller hangs up.", ref("calls")),
			"fetch":     about("A URL, or a table of URLs and expectations, called one after another.", anyOf(text, ref("calls"))),
			"together":  about("Overlapping calls. To repeat a URL, write a list of mappings. The step's expect holds the request checks.", ref("calls")),
			"batch":     about("One batch call.", ref("calls")),
			"serve":     about("Changes the web.", web),
			"wait":      about("Moves the clock. A wait that ends in \"- 1s\" stays short of its edge, even if the clock was moved for a target that paces itself.", duration),
			"rules":     about("Those of the case's rules that a failure here counts against.", texts),
		}), enum(Restart)),
		"case": object(schema{
			"level": about("SHOULD marks a case that tests a soft edge of a MUST rule.", enum("MUST", "SHOULD")),
			"profiles": about("The profiles that play the case, with those that extend them. any means all that have its rules. "+
				"The default is the file's, or else all; a run whose profile lacks one of the rules then gives no verdict.", profiles),
			"except":    about("The profiles that do not play it.", profiles),
			"id":        schema{"type": "string", "pattern": idForm.String()},
			"needs":     about("What the target must have, beyond what follows from the steps and rules.", oneOrMore(enum(NeedMemory, NeedResults, NeedRender))),
			"http2":     about("Host to offered, or to refused, which offers HTTP/2 and then answers it with 421.", mapOf(enum(fakeweb.HTTP2Offered, fakeweb.HTTP2Refused))),
			"steps":     orPlaceholder(schema{"type": "array", "minItems": 1, "items": ref("step")}),
			"title":     about("One sentence that says what must happen.", text),
			"rules":     about("The ids of the rules that the case tests.", texts),
			"judge":     about("With model, the case also fails if the model finds one of its rules broken. Then \"expect: any\" is enough.", enum("checks", "model")),
			"if":        about("What a policy must meet for the case to run. A row of each may have its own.", texts),
			"should_if": about("Makes the case a SHOULD under a policy that meets this.", texts),
			"given": about("Rules that the case builds on. If one fails, it takes the blame for the later steps too. "+
				"Each is one of the case's own rules, to which a first step is narrowed, or is probed first: match.longest, parse.tolerant, parse.size, robots.redirected, robots.each-hop or signal.path.", texts),
			"source":     about("Where the input comes from.", text),
			"each":       about("One name with a list of values, or named rows of values.", schema{"type": "object"}),
			"blocked":    about("Domains on the blocklist from the start.", texts),
			"web":        about("URL to answer.", web),
			"robots":     about("The answer for http://site.test/robots.txt.", oneOrMore(ref("answer"))),
			"throughout": about("Request checks over the whole case.", ref("traffic")),
		}, "id", "title", "rules", "steps"),
	}
	data, _ := json.MarshalIndent(root, "", "  ") // maps of strings cannot fail
	return append(data, '\n')
}
