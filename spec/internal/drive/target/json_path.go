package target

import (
	"iter"
	"strings"

	"github.com/tidwall/gjson"
)

// textAt gives the strings at a dotted path of a JSON text, one a line.
func textAt(body []byte, path string) (text string, found bool) {
	value := gjson.GetBytes(body, path)
	if !gjson.ValidBytes(body) || value.Type == gjson.Null {
		return "", false
	}
	return strings.Join(stringsOf([]byte(value.Raw)), "\n"), true
}

// PathTo gives the dotted path of the longest string with a word in it. It is
// empty if there is none, or if body is not JSON.
func PathTo(body, word string) (path string) {
	longest := 0
	for at, value := range Fields(body) {
		if len(value.Str) > longest && strings.Contains(value.Str, word) {
			path, longest = at, len(value.Str)
		}
	}
	return path
}

// Fields gives each string, number and flag of a JSON text, with its dotted path.
func Fields(body string) iter.Seq2[string, gjson.Result] {
	const maxDepth = 10
	return func(yield func(string, gjson.Result) bool) {
		var visit func(value gjson.Result, keys []string) bool
		visit = func(value gjson.Result, keys []string) bool {
			if value.Type != gjson.JSON || len(keys) == maxDepth {
				return yield(strings.Join(keys, "."), value)
			}
			for key, member := range value.ForEach {
				if !visit(member, append(keys, gjson.Escape(key.String()))) {
					return false
				}
			}
			return true
		}
		if gjson.Valid(body) {
			visit(gjson.Parse(body), nil)
		}
	}
}
