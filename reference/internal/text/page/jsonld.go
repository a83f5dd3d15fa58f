package page

import (
	"bytes"
	"cmp"
	"encoding/json"
	"html"
	"slices"
	"strings"
)

// maxLinkedData is how many bytes of one page's JSON-LD are parsed for its About.
const maxLinkedData = 256 << 10

// linkedData holds the things that a page's JSON-LD describes, as schema.org names them.
// What stands within a thing, such as its comments or related articles, is not among them.
type linkedData struct {
	things []map[string]any
	parsed int
	byID   map[string]string // their names, once an author was given by its @id
}

func (l *linkedData) add(script []byte) {
	wanted := func(key string) bool { return bytes.Contains(script, []byte(key)) }
	if l.parsed+len(script) > maxLinkedData || !slices.ContainsFunc([]string{`"author"`, `"datePublished"`, `"headline"`, `"Person"`}, wanted) {
		return
	}
	l.parsed += len(script)
	var value any
	// Pages break lines within strings, which JSON forbids.
	if json.Unmarshal(bytes.Join(bytes.Fields(script), []byte(" ")), &value) == nil {
		l.collect(value)
	}
}

func (l *linkedData) collect(value any) {
	for _, item := range listOf(value) {
		if thing, ok := item.(map[string]any); ok {
			l.things = append(l.things, thing)
			l.collect(thing["@graph"])
			if main, ok := thing["mainEntity"].(map[string]any); ok {
				l.collect(main)
			}
		}
	}
}

// about prefers what is said of an article to what is said of the page around it.
func (l *linkedData) about() (a About) {
	for _, articles := range []bool{true, false} {
		for _, thing := range l.things {
			kind := textOf(thing["@type"])
			if _, isArticle := thing["headline"]; isArticle != articles || slices.Contains([]string{"Comment", "Review", "ImageObject", "VideoObject"}, kind) {
				continue
			}
			a.Title = cmp.Or(a.Title, textOf(thing["headline"]))
			a.Published = cmp.Or(a.Published, textOf(thing["datePublished"]))
			if a.Author == "" {
				a.Author = l.names(thing["author"])
			}
		}
	}
	return a
}

// names reads authors, each of which is a name, a thing with a name, or the @id of such a thing.
func (l *linkedData) names(authors any) string {
	var names []string
	all := listOf(authors)
	for _, author := range all[:min(len(all), maxAuthors)] {
		name := textOf(author)
		if thing, ok := author.(map[string]any); ok {
			if name = textOf(thing["name"]); name == "" {
				name = l.nameOf(textOf(thing["@id"]))
			}
		}
		if name != "" && !isAddress(name) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}

func (l *linkedData) nameOf(id string) string {
	if l.byID == nil {
		l.byID = map[string]string{}
		for _, thing := range l.things {
			if id, name := textOf(thing["@id"]), textOf(thing["name"]); id != "" && name != "" {
				l.byID[id] = name
			}
		}
	}
	return l.byID[id]
}

// listOf reads a value that may be one thing or a list.
func listOf(value any) []any {
	if list, ok := value.([]any); ok || value == nil {
		return list
	}
	return []any{value}
}

// textOf gives a string, or the first of a list of them. Many pages escape it as if it were HTML.
func textOf(value any) string {
	if list := listOf(value); len(list) > 0 {
		text, _ := list[0].(string)
		return strings.TrimSpace(html.UnescapeString(text))
	}
	return ""
}
