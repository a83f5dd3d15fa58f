package mcpserver

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/nodionbot/conformance/reference/internal/fetch"
	"github.com/nodionbot/conformance/reference/internal/service/jsonhttp"
)

// arguments are those of one call of the tool.
type arguments struct {
	url string
	// sha256 is the hash of the text that the caller has read parts of, if it gave one.
	sha256 string
	fetch.Options
}

var (
	argumentNames = []string{"url", "offset", "sha256", "max_chars", "content", "links", "allowed_domains", "blocked_domains", "request_id"}
	hexSHA256     = regexp.MustCompile(`^[0-9a-f]{64}$`)
)

// readArguments is more forgiving than the schema: models send null for what they leave out, and put numbers in quotes.
func readArguments(raw json.RawMessage, defaults fetch.Options) (arguments, error) {
	args := arguments{Options: defaults}
	var given map[string]any
	if len(raw) > 0 && json.Unmarshal(raw, &given) != nil {
		return args, errors.New("the arguments must be an object")
	}
	if err := jsonhttp.CheckFields(raw, argumentNames...); err != nil {
		return args, err
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if err := args.set(strings.ToLower(name), given[name]); err != nil {
			return args, fmt.Errorf("%q %w", name, err)
		}
	}
	if args.url == "" {
		return args, errors.New(`"url" is required, as a string`)
	}
	args.MaxChars = min(cmp.Or(args.MaxChars, defaultPartChars), maxPartChars)
	return args, nil
}

func (a *arguments) set(name string, value any) (err error) {
	word := strings.ToLower(strings.TrimSpace(fmt.Sprint(value)))
	switch {
	case value == nil:
	case name == "allowed_domains":
		a.Scope, err = narrowed(a.Scope.Allow, value)
	case name == "blocked_domains":
		a.Scope, err = narrowed(a.Scope.Block, value)
	case word == "":
	case name == "url":
		a.url, _ = value.(string)
	case name == "offset":
		a.Offset, err = count(word)
	case name == "max_chars":
		a.MaxChars, err = count(word)
	case name == "content":
		a.Content = fetch.Content(word)
		err = a.Content.Check()
	case name == "links":
		if a.NoLinks = word == "false"; word != "true" && word != "false" {
			err = errors.New("must be true or false")
		}
	case name == "sha256":
		if a.sha256 = word; !hexSHA256.MatchString(word) {
			err = errors.New("must be the 64 hex digits that the previous part gave")
		}
	case name == "request_id":
		id, ok := value.(string)
		if !ok {
			return errors.New("must be a string")
		}
		// A model writes the arguments, and must not replace the id that its gateway has sent.
		a.RequestID, err = cmp.Or(a.RequestID, id), fetch.CheckRequestID(id)
	default:
		err = errors.New("is unknown")
	}
	return err
}

func narrowed(narrow func([]string) (*fetch.Scope, error), value any) (*fetch.Scope, error) {
	errNoList := errors.New(`must be a list of domains, such as ["example.com"]`)
	items, ok := value.([]any)
	if !ok {
		return nil, errNoList
	}
	domains := make([]string, len(items))
	for i, item := range items {
		if domains[i], ok = item.(string); !ok {
			return nil, errNoList
		}
	}
	return narrow(domains)
}

func count(value string) (int, error) {
	n, err := strconv.ParseFloat(value, 64)
	if err != nil || n < 0 || n != math.Trunc(n) {
		return 0, errors.New("must be a whole number, 0 or more")
	}
	return int(min(n, math.MaxInt32)), nil
}
