package directive

import (
	"encoding/json"
	"slices"
	"strings"
)

// repairJSON undoes what templates do to JSON-LD: a CDATA wrapper, and line breaks inside strings.
var repairJSON = strings.NewReplacer("<![CDATA[", "", "\n", " ", "\r", " ", "\t", " ")

// marksPaywall reports whether a JSON-LD script says that the page as a whole is not free.
func marksPaywall(script string) bool {
	script = repairJSON.Replace(script)
	start := strings.IndexAny(script, "[{")
	if start < 0 {
		return false
	}
	var document any
	return json.NewDecoder(strings.NewReader(script[start:])).Decode(&document) == nil && notFree(document)
}

// notFree reports whether a top-level node has isAccessibleForFree set to false. A nested node describes a part
// of the page or another work, and is ignored.
func notFree(node any) bool {
	switch node := node.(type) {
	case []any:
		return slices.ContainsFunc(node, notFree)
	case map[string]any:
		if isTerm(node["@type"], "WebPageElement") {
			return false // a section that hasPart refers to
		}
		for key, value := range node {
			if key == "@graph" && notFree(value) || isTerm(key, "isAccessibleForFree") && isTerm(value, "False") {
				return true
			}
		}
	}
	return false
}

// isTerm reports whether value is a schema.org term, in any of the ways to write one.
func isTerm(value any, term string) bool {
	switch value := value.(type) {
	case bool:
		return !value && term == "False"
	case string:
		return strings.EqualFold(strings.TrimSpace(value[strings.LastIndexAny(value, "/:")+1:]), term)
	case []any:
		return slices.ContainsFunc(value, func(v any) bool { return isTerm(v, term) })
	case map[string]any:
		return isTerm(value["@value"], term) || isTerm(value["@id"], term)
	}
	return false
}
