package jsonhttp

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// CheckFields returns an error if the JSON object has a field that is not in known, or has one twice.
// encoding/json would drop the first kind and keep the last of the second, and so lose a restriction in silence.
// Names match in any letter case, as they do there. What is not a valid object is left for the decoder to report.
func CheckFields(object []byte, known ...string) error {
	seen := make([]bool, len(known))
	for _, name := range fieldNames(object) {
		i := slices.IndexFunc(known, func(k string) bool { return strings.EqualFold(k, name) })
		switch {
		case i < 0:
			return fmt.Errorf("%.40q is unknown: this call takes %s", name, strings.Join(known, ", "))
		case seen[i]:
			return fmt.Errorf("%q is given twice", known[i])
		}
		seen[i] = true
	}
	return nil
}

func fieldNames(object []byte) (names []string) {
	decoder := json.NewDecoder(bytes.NewReader(object))
	if start, _ := decoder.Token(); start != json.Delim('{') {
		return nil
	}
	for decoder.More() {
		token, _ := decoder.Token()
		name, ok := token.(string)
		if !ok || decoder.Decode(new(json.RawMessage)) != nil {
			return nil
		}
		names = append(names, name)
	}
	return names
}
