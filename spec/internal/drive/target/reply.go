package target

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/protocol"
)

var jsonTypes = map[reflect.Kind]string{
	reflect.String: "a string", reflect.Int: "a whole number", reflect.Bool: "true or false", reflect.Slice: "an array", reflect.Struct: "an object",
}

// unmarshal is json.Unmarshal, with an error that names JSON's types and not Go's.
func unmarshal(body []byte, into any) error {
	err := json.Unmarshal(body, into)
	wrong, is := errors.AsType[*json.UnmarshalTypeError](err)
	if !is {
		return err
	}
	where := "the reply"
	if wrong.Field != "" {
		where = `"` + wrong.Field[strings.LastIndexByte(wrong.Field, '.')+1:] + `"`
	}
	return fmt.Errorf("%s has a JSON %.40s where %s belongs", where, wrong.Value, jsonTypes[wrong.Type.Kind()])
}

func decodeResult(body []byte) (protocol.Result, error) {
	var wire struct {
		protocol.Result
		// These tell an absent field from a zero one.
		Text      *string `json:"text"`
		Truncated *bool   `json:"truncated"`
		Permits   *struct {
			Index, Snippet, Follow *bool
			AIInput                *bool `json:"ai_input"`
			AITrain                *bool `json:"ai_train"`
		} `json:"permits"`
	}
	if err := unmarshal(body, &wire); err != nil {
		return protocol.Result{}, err
	}
	result := wire.Result
	if _, known := scenario.Reasons[result.Outcome]; !known {
		return result, fmt.Errorf(`"outcome" is %.40q, not delivered, refused, withheld or failed`, result.Outcome)
	}
	if wire.Text != nil {
		result.Text = *wire.Text
	}
	if result.Outcome != protocol.Delivered {
		return result, nil
	}
	if wire.Text == nil || wire.Truncated == nil || result.Status == 0 || result.URL == "" {
		return result, errors.New(`a delivered result needs "status", "url", "text" and "truncated"`)
	}
	result.Truncated = *wire.Truncated
	// Ignore permits that lack a field, so that a missing field is never read as false.
	if p := wire.Permits; p != nil && p.Index != nil && p.Snippet != nil && p.Follow != nil && p.AIInput != nil && p.AITrain != nil {
		result.Permits = &protocol.Permits{Index: *p.Index, Snippet: *p.Snippet, Follow: *p.Follow, AIInput: *p.AIInput, AITrain: *p.AITrain}
	}
	return result, nil
}

func decodeBatch(body []byte, urls int) ([]Reply, error) {
	var wire struct {
		Results []json.RawMessage `json:"results"`
	}
	if err := unmarshal(body, &wire); err != nil {
		return nil, err
	}
	if len(wire.Results) != urls {
		return nil, fmt.Errorf("%d results for %d URLs", len(wire.Results), urls)
	}
	// The client gets the whole reply, so a leak counts wherever it stands.
	all := stringsOf(body)
	replies := make([]Reply, urls)
	for i, raw := range wire.Results {
		result, err := decodeResult(raw)
		if err != nil {
			return nil, fmt.Errorf("result %d: %w", i+1, err)
		}
		replies[i] = Reply{Result: result, Strings: all}
	}
	return replies, nil
}

// stringsOf gives every string of a JSON text, keys and repeated fields included.
func stringsOf(body []byte) []string {
	var found []string
	for rest := string(body); ; {
		start := strings.IndexByte(rest, '"')
		if start < 0 {
			return found
		}
		literal := gjson.Parse(rest[start:])
		found, rest = append(found, literal.Str), rest[start+len(literal.Raw):]
	}
}
