package target

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/nodionbot/conformance/spec/protocol"
)

// An Endpoint is one call of a service's own API, with placeholders such as {url}.
type Endpoint struct {
	// Method is POST if empty.
	Method string
	URL    string
	Header http.Header
	// Body is a value as encoding/json decodes one, or nil for a call without a body.
	Body any
	// These are dotted paths into the reply, or empty. The field Each locates a batch's list of results, and the
	// others are relative to one result.
	Each, Text, Status, FinalURL, Truncated string
}

// ParseBody reads JSON in which {url} may also stand without quotes.
func ParseBody(text string) (body any, err error) {
	if !json.Valid([]byte(text)) {
		quoted := `"` + urlPlaceholder + `"`
		text = strings.NewReplacer(quoted, quoted, urlPlaceholder, quoted).Replace(text)
	}
	if !json.Valid([]byte(text)) {
		return nil, errors.New("it is not JSON")
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	return body, decoder.Decode(&body)
}

// Holds reports whether a placeholder, with its braces, stands in the URL or the body.
func (e Endpoint) Holds(placeholder string) bool {
	body, _ := json.Marshal(e.Body) // it came from JSON
	return strings.Contains(e.URL, placeholder) || bytes.Contains(body, []byte(placeholder))
}

// CheckURL makes sure that the URL is one of http or https, whatever its port will be.
func (e Endpoint) CheckURL() error {
	u, ok := parseHTTPURL(anyPort.ReplaceAllString(e.URL, "1"))
	switch {
	case !ok:
		return errors.New("it is not a URL such as http://127.0.0.1:8080/fetch")
	case u.User != nil:
		return errors.New("reports would show a password in the URL; give the login in a header")
	}
	return nil
}

// values maps placeholders, with their braces, to a string, a number or a list of
// strings. A nil value leaves out the key or parameter that holds the placeholder.
type values map[string]any

// in fills the placeholders in a text. It makes one pass, so braces in a value stay as they are.
func (v values) in(text string, escape func(string) string) string {
	var pairs []string
	for placeholder, value := range v {
		// Leave ${port} and the like alone: they are the shell's variables.
		pairs = append(pairs, "$"+placeholder, "$"+placeholder, placeholder, escape(fmt.Sprint(value)))
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

func verbatim(text string) string { return text }

// inJSON fills a body. A placeholder that is a whole string keeps its value's type.
func (v values) inJSON(template any) (filled any, present bool) {
	switch template := template.(type) {
	case string:
		if value, whole := v[template]; whole {
			return value, value != nil
		}
		return v.in(template, verbatim), true
	case []any:
		list := []any{}
		for _, item := range template {
			if value, present := v.inJSON(item); present {
				list = append(list, value)
			}
		}
		return list, true
	case map[string]any:
		object := map[string]any{}
		for key, member := range template {
			if value, present := v.inJSON(member); present {
				object[v.in(key, verbatim)] = value
			}
		}
		return object, true
	}
	return template, true
}

// inURL fills a URL. A parameter whose value is a list is repeated for each item.
func (v values) inURL(template string) string {
	// Only in a query does + mean a space.
	escape := func(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }
	path, query, hasQuery := strings.Cut(strings.TrimSpace(template), "?")
	if !hasQuery {
		return v.in(path, escape)
	}
	var parameters []string
	for parameter := range strings.SplitSeq(query, "&") {
		name, placeholder, _ := strings.Cut(parameter, "=")
		value, whole := v[placeholder]
		if list, isList := value.([]string); isList {
			for _, item := range list {
				parameters = append(parameters, name+"="+escape(item))
			}
		} else if !whole || value != nil {
			parameters = append(parameters, v.in(parameter, escape))
		}
	}
	return v.in(path, escape) + "?" + strings.Join(parameters, "&")
}

// payload gives the body of a call, or nil.
func (e Endpoint) payload(v values) ([]byte, error) {
	if e.Body == nil {
		return nil, nil
	}
	body, _ := v.inJSON(e.Body)
	return json.Marshal(body)
}

// Undelivered is the outcome of a service's reply that has no status of the origin.
// Whether the page was refused, withheld or out of reach is not known.
const Undelivered protocol.Outcome = "not delivered"

// Fits reports whether the outcome of a reply is, or may stand for, the one that is expected.
func Fits(outcome, expected protocol.Outcome) bool {
	return outcome == expected || outcome == Undelivered && expected != protocol.Delivered
}

// read finds the fields of one result. An error has a shape of its own, and is an answer all the same.
func (e Endpoint) read(result []byte) (reply Reply) {
	reply.Text, reply.TruncatedUnknown = string(result), e.Truncated == ""
	if e.Text != "" {
		if text, found := textAt(result, e.Text); found {
			reply.Text = text
		} else {
			reply.TextAbsent = true
		}
	}
	if e.Status == "" {
		return reply
	}
	field := func(path string) gjson.Result {
		if path == "" || !gjson.ValidBytes(result) {
			return gjson.Result{}
		}
		return gjson.GetBytes(result, path)
	}
	const leastStatus = 100
	status := int(field(e.Status).Int())
	if status < leastStatus {
		reply.Outcome = Undelivered
		return reply
	}
	reply.Outcome, reply.Status, reply.Truncated = protocol.Delivered, status, field(e.Truncated).Bool()
	reply.URL, reply.URLUnknown = field(e.FinalURL).Str, e.FinalURL == ""
	return reply
}

// replies reads a reply to a call for so many URLs. Only a batch has a list.
func (e Endpoint) replies(response httpReply, urls int, batch bool) ([]Reply, error) {
	// The client gets the whole reply, so a leak counts wherever it stands.
	all := append(stringsOf(response.body), string(response.body))
	for _, lines := range response.header {
		all = append(all, lines...)
	}
	var items []gjson.Result
	if list := gjson.GetBytes(response.body, cmp.Or(e.Each, "@this")); batch && list.IsArray() {
		if items = list.Array(); len(items) != urls {
			return nil, fmt.Errorf("a batch of %d URLs got a list of %d; `each` must lead to one result for each URL, in their order", urls, len(items))
		}
	} else if batch && response.status/100 == 2 {
		return nil, errors.New("the reply to a batch has no list where `each` leads")
	}
	replies := make([]Reply, urls)
	for i := range replies {
		result := response.body
		if items != nil {
			result = []byte(items[i].Raw)
		}
		replies[i] = e.read(result)
		replies[i].API = apiStatusOf(response.status, response.header)
		replies[i].Strings, replies[i].Raw = all, string(result)
		if replies[i].Detail = fmt.Sprint("the service itself answered ", response.status); replies[i].Outcome == Undelivered {
			replies[i].Detail += ", with no status at " + e.Status
		}
	}
	return replies, nil
}
