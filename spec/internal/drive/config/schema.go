package config

import (
	_ "embed"
	"encoding/json"
	"maps"
)

// Template is the file that `conformance init` writes.
//
//go:embed template.yaml
var Template []byte

type schema = map[string]any

func typedAs(kind, description string) schema {
	return schema{"type": kind, "description": description}
}

func object(description string, required []string, parts ...schema) schema {
	properties := schema{}
	for _, part := range parts {
		maps.Copy(properties, part)
	}
	return schema{"type": "object", "description": description, "required": required, "properties": properties, "additionalProperties": false}
}

// Schema returns the JSON Schema of a file that may set the flags, for editors.
func Schema(flags []Flag) []byte {
	texts := func(description string) schema {
		return schema{"type": "object", "description": description, "additionalProperties": schema{"type": []string{"string", "number", "boolean"}}}
	}
	call := schema{
		"url":     typedAs("string", "Where to call, with {port} for a replica's port. With the method GET, put {url} here. Placeholders in it are escaped."),
		"method":  schema{"enum": []string{"POST", "GET", "PUT", "PATCH"}, "default": "POST"},
		"headers": texts("Sent with each call. ${NAME} is a variable of the environment."),
		"body": schema{"description": "Sent as JSON. A placeholder that is a whole string keeps its type: {urls} and {domains} are lists, and {max_chars} is a number. " +
			"The key of {max_chars} is left out where a case sets no limit."},
	}
	result := schema{
		"text":      typedAs("string", "The dotted path to the page's text. Without it, or where it leads nowhere, the whole reply is the text."),
		"status":    typedAs("string", "The path to the origin's status. A reply without it delivered nothing."),
		"final_url": typedAs("string", "The path to the URL of the last hop."),
		"truncated": typedAs("string", "The path to the flag that says that the text was cut."),
	}
	within := schema{"within": typedAs("string", "How long it may take until every replica obeys. The default is 0s.")}
	own := schema{
		"version":  schema{"const": formatVersion},
		"name":     typedAs("string", "What reports call the service."),
		"services": texts("Name to shell command. Each is started first and once, with a {port} that later commands know as {NAME.port}."),
		"setup":    typedAs("string", "A shell command that runs once, after the services."),
		"replicas": schema{"type": "integer", "minimum": 1, "maximum": maxReplicas, "description": "How many copies run. Each gets its own {port}, and all the same {state}. " +
			"They take calls in turn, unless a case names one. Without start, this is how many stand behind the one address, and each probe of a window's edge is sent four times for each."},
		"restart": typedAs("boolean", "Cases may restart the replicas, which leaves the services running. The default is true."),
		"fetch":   object("The call for one {url}, and optionally {max_chars}.", []string{"url"}, call, result),
		"batch": object("The call for a list of {urls}, and optionally {max_chars}.", []string{"url"}, call, result,
			schema{"each": typedAs("string", "The path to the list of results, in the order of the URLs. The other paths start at its items.")}),
		"block": schema{"anyOf": []schema{
			object("The call that adds a list of {domains} to the blocklist. Each goes to one replica, in turn. None is undone, since each case has host names of its own.", []string{"url"}, call, within),
			object("The command that does so.", []string{"run"}, within, schema{"run": typedAs("string", "A shell command, with {domains_file} for a file of one domain a line.")}),
		}},
	}
	for _, flag := range flags {
		own[keyOf(flag.Name)] = flag.schema()
	}
	root := object("The file of conformance --config. Paths are relative to it. A shell runs its commands. "+
		"A program is ready when its {port} accepts connections, and has two seconds to end after SIGTERM.", []string{"version"}, own)
	root["$schema"] = "http://json-schema.org/draft-07/schema#"
	text, _ := json.MarshalIndent(root, "", "  ") // it has only JSON's types
	return append(text, '\n')
}

func (f Flag) schema() schema {
	types := map[Kind][]string{Bool: {"boolean"}, Number: {"number", "string"}, JSON: {"string", "object", "array"}}[f.Kind]
	if types == nil {
		types = []string{"string"}
	}
	if f.Repeats {
		return schema{"description": f.Usage, "type": append(types, "array"), "items": schema{"type": types}}
	}
	return schema{"description": f.Usage, "type": types}
}
