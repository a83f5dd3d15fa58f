// Package signature is the model's reader of HTTP message signatures (RFC 9421),
// as Web Bot Auth uses them. It states facts about a request, and blames no rule.
package signature

import (
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/dunglas/httpsfv"
)

// Tag marks the signatures of Web Bot Auth.
const Tag = "web-bot-auth"

// A Request is a request exactly as an origin received it.
type Request struct {
	Method, Scheme string
	// Host has the port, if one was sent. Target is a path with its query or, for a proxy, a whole URL.
	Host, Target string
	Header       http.Header
}

// A Signature is a member of Signature-Input with its value from Signature.
type Signature struct {
	Value []byte
	input httpsfv.InnerList
}

// most bounds the work for one request. The draft's longest example has two.
const most = 8

// Read gives a request's signatures, or says why it has none.
func Read(header http.Header) ([]Signature, error) {
	if header["Signature"] == nil && header["Signature-Input"] == nil {
		return nil, errors.New("it is not signed")
	}
	inputs, inputErr := httpsfv.UnmarshalDictionary(header["Signature-Input"])
	values, valueErr := httpsfv.UnmarshalDictionary(header["Signature"])
	if inputErr != nil || valueErr != nil {
		return nil, errors.New("its Signature or Signature-Input is not a structured dictionary")
	}
	var found []Signature
	for _, label := range inputs.Names() {
		member, _ := inputs.Get(label)
		input, isList := member.(httpsfv.InnerList)
		member, _ = values.Get(label)
		item, _ := member.(httpsfv.Item)
		if value, isBytes := item.Value.([]byte); isList && isBytes && len(found) < most {
			found = append(found, Signature{value, input})
		}
	}
	if found == nil {
		return nil, errors.New("no label has both a list in its Signature-Input and bytes in its Signature")
	}
	return found, nil
}

func parameter[T any](params *httpsfv.Params, name string) (value T, found bool) {
	if params == nil {
		return value, false
	}
	untyped, _ := params.Get(name)
	value, found = untyped.(T)
	return value, found
}

// Text gives a parameter that is a string, such as keyid, or "".
func (s Signature) Text(name string) string {
	text, _ := parameter[string](s.input.Params, name)
	return text
}

// Time gives the parameter created or expires.
func (s Signature) Time(name string) (t time.Time, found bool) {
	seconds, found := parameter[int64](s.input.Params, name)
	return time.Unix(seconds, 0).UTC(), found
}

// Covers reports whether a component, such as @authority, is signed.
func (s Signature) Covers(name string) bool {
	return slices.ContainsFunc(s.input.Items, func(component httpsfv.Item) bool { return component.Value == name })
}
