package signature

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/dunglas/httpsfv"
)

// Authority is the value of @authority: the host in lower case, without a default port.
func (r Request) Authority() string {
	defaultPort := map[string]string{"http": ":80", "https": ":443"}[r.Scheme]
	return strings.TrimSuffix(strings.ToLower(r.Host), defaultPort)
}

// originForm is the target as it would be sent without a proxy.
func (r Request) originForm() string {
	target, _, _ := strings.Cut(r.Target, "#")
	if _, rest, absolute := strings.Cut(target, "://"); absolute && !strings.HasPrefix(target, "/") {
		target = rest[strings.IndexAny(rest+"/", "/?"):]
	}
	return "/" + strings.TrimPrefix(target, "/")
}

// bases gives the signature bases (section 2.5) that a correct signer may have built. It may
// have known the URL as it was sent or in its normal form, and may not have known of the proxy.
func (s Signature) bases(r Request) ([]string, error) {
	var bases []string
	for _, host := range []string{r.Authority(), r.Host} {
		for _, target := range []string{r.originForm(), r.Target} {
			base, err := s.base(Request{r.Method, r.Scheme, host, target, r.Header}, r.Host)
			if err != nil {
				return nil, err
			}
			if !slices.Contains(bases, base) {
				bases = append(bases, base)
			}
		}
	}
	return bases, nil
}

func (s Signature) base(r Request, hostHeader string) (string, error) {
	var base strings.Builder
	covered := map[string]bool{}
	for _, component := range s.input.Items {
		id, _ := httpsfv.Marshal(component) // it was parsed
		value, err := r.value(component, hostHeader)
		switch {
		case err != nil:
			return "", fmt.Errorf("it covers %.80s, %w", id, err)
		case covered[id]:
			return "", fmt.Errorf("it covers %.80s twice", id)
		}
		covered[id] = true
		fmt.Fprintf(&base, "%s: %s\n", id, value)
	}
	params, err := httpsfv.Marshal(s.input)
	return base.String() + `"@signature-params": ` + params, err
}

type componentError string

func (e componentError) Error() string { return string(e) }

const (
	errUnknown componentError = "which RFC 9421 does not define for a request"
	errAbsent  componentError = "which the request does not have"
)

func (r Request) value(component httpsfv.Item, hostHeader string) (string, error) {
	name, _ := component.Value.(string)
	allowed := []string{"key", "sf", "bs"}
	switch {
	case name == "@query-param":
		allowed = []string{"name"}
	case strings.HasPrefix(name, "@"):
		allowed = nil
	}
	unknown := func(param string) bool { return !slices.Contains(allowed, param) }
	switch {
	case name == "" || name != strings.ToLower(name) || slices.ContainsFunc(component.Params.Names(), unknown):
		return "", errUnknown
	case name == "host": // Go keeps it apart from the other fields
		return field([]string{hostHeader}, component.Params)
	case name[0] != '@':
		return field(r.Header.Values(name), component.Params)
	}
	return r.derived(name, component.Params)
}

// derived follows section 2.2.
func (r Request) derived(name string, params *httpsfv.Params) (string, error) {
	path, query, _ := strings.Cut(r.originForm(), "?")
	if name == "@query-param" {
		wanted, _ := parameter[string](params, "name")
		return queryParam(query, wanted)
	}
	value, known := map[string]string{
		"@method": r.Method, "@scheme": r.Scheme, "@authority": r.Authority(), "@path": path, "@query": "?" + query,
		"@target-uri": r.Scheme + "://" + r.Host + r.originForm(), "@request-target": r.Target,
	}[name]
	if !known {
		return "", errUnknown
	}
	return value, nil
}

// formSpelling turns Go's escapes into those of the URL Standard's form encoding, with %20 for a space.
var formSpelling = strings.NewReplacer("+", "%20", "~", "%7E", "%2A", "*")

func queryParam(query, wanted string) (string, error) {
	respell := func(text string) string {
		plain, _ := url.QueryUnescape(text)
		return formSpelling.Replace(url.QueryEscape(cmp.Or(plain, text)))
	}
	var values []string
	for pair := range strings.SplitSeq(query, "&") {
		if name, value, _ := strings.Cut(pair, "="); pair != "" && respell(name) == wanted {
			values = append(values, respell(value))
		}
	}
	if len(values) != 1 {
		return "", componentError("which the query does not have exactly once")
	}
	return values[0], nil
}

// field follows section 2.1.
func field(lines []string, params *httpsfv.Params) (string, error) {
	key, keyed := parameter[string](params, "key")
	strict, _ := parameter[bool](params, "sf")
	wrapped, _ := parameter[bool](params, "bs")
	switch {
	case len(lines) == 0:
		return "", errAbsent
	case wrapped && (keyed || strict):
		return "", errUnknown
	case keyed:
		if dictionary, err := httpsfv.UnmarshalDictionary(lines); err == nil {
			if member, found := dictionary.Get(key); found {
				return httpsfv.Marshal(member)
			}
		}
		return "", errAbsent
	case strict:
		if dictionary, err := httpsfv.UnmarshalDictionary(lines); err == nil {
			return httpsfv.Marshal(dictionary)
		}
		if list, err := httpsfv.UnmarshalList(lines); err == nil { // an item is written as a list of one is
			return httpsfv.Marshal(list)
		}
		return "", componentError("which is not a structured field")
	}
	values := make([]string, len(lines))
	for i, line := range lines {
		if values[i] = strings.Trim(line, " \t"); wrapped {
			values[i] = ":" + base64.StdEncoding.EncodeToString([]byte(values[i])) + ":"
		}
	}
	return strings.Join(values, ", "), nil
}
