package target

import (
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
	const maxDepth = 10
	if !gjson.Valid(body) {
		return ""
	}
	longest := 0
	var visit func(value gjson.Result, keys []string)
	visit = func(value gjson.Result, keys []string) {
		if value.Type == gjson.JSON && len(keys) < maxDepth {
			for key, member := range value.ForEach {
				visit(member, append(keys, gjson.Escape(key.String())))
			}
		} else if len(value.Str) > longest && strings.Contains(value.Str, word) {
			path, longest = strings.Join(keys, "."), len(value.Str)
		}
	}
	visit(gjson.Parse(body), nil)
	return path
}
