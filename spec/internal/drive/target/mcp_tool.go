package target

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A fetchTool is a tool, and the way to give it a URL.
type fetchTool struct {
	name, urlArgument string
	// takesList is set where the argument is a list of URLs.
	takesList bool
	others    map[string]any
	// lacking names the required arguments that nobody has given.
	lacking []string
}

func (t fetchTool) call(url string) *mcp.CallToolParams {
	arguments := map[string]any{}
	maps.Copy(arguments, t.others)
	arguments[t.urlArgument] = url
	if t.takesList {
		arguments[t.urlArgument] = []string{url}
	}
	return &mcp.CallToolParams{Name: t.name, Arguments: arguments}
}

// findFetchTool chooses among a server's tools. It never guesses between two,
// since the other might change something.
func findFetchTool(tools []*mcp.Tool, options MCPOptions) (fetchTool, error) {
	var names []string
	var candidates []fetchTool
	for _, tool := range tools {
		names = append(names, tool.Name)
		if candidate, ok := asFetchTool(tool, options); ok && (options.Tool == "" || options.Tool == tool.Name) {
			candidates = append(candidates, candidate)
		}
	}
	switch {
	case options.Tool != "" && !slices.Contains(names, options.Tool):
		return fetchTool{}, fmt.Errorf("the MCP server has no tool %q; its tools are %.60q", options.Tool, names)
	case options.Tool != "" && candidates == nil:
		return fetchTool{}, fmt.Errorf("name the argument in which the tool %q takes a URL with --mcp-url-arg", options.Tool)
	}
	for _, fits := range []func(name string) bool{
		func(name string) bool { return name == "web_fetch" || name == "fetch" },
		func(name string) bool { return strings.Contains(name, "fetch") },
		func(string) bool { return options.Tool != "" || len(tools) == 1 },
	} {
		fitting := slices.DeleteFunc(slices.Clone(candidates), func(t fetchTool) bool { return !fits(strings.ToLower(t.name)) })
		if len(fitting) != 1 {
			continue
		}
		tool := fitting[0]
		if tool.lacking != nil {
			return tool, fmt.Errorf("the tool %q also needs %.60q; give them as a JSON object with --mcp-args", tool.name, tool.lacking)
		}
		return tool, nil
	}
	return fetchTool{}, fmt.Errorf("name the MCP server's fetch tool with --mcp-tool; its tools are %.60q", names)
}

// A property is the schema of one argument.
type property struct {
	// Type is a name, or a list of names.
	Type, Format any
	AnyOf, OneOf []property
}

func (p property) isList() bool { return p.allows("array") && !p.allows("string") }

func (p property) allows(kind string) bool {
	kinds, _ := p.Type.([]any)
	return p.Type == kind || slices.Contains(kinds, any(kind)) ||
		slices.ContainsFunc(slices.Concat(p.AnyOf, p.OneOf), func(choice property) bool { return choice.allows(kind) })
}

// asFetchTool reports whether a tool takes a URL.
func asFetchTool(tool *mcp.Tool, options MCPOptions) (fetchTool, bool) {
	var schema struct {
		Properties map[string]property
		Required   []string
	}
	encoded, _ := json.Marshal(tool.InputSchema) // it came from JSON
	_ = json.Unmarshal(encoded, &schema)         // a part of another shape names no URL

	argument := options.URLArgument
	if argument == "" {
		names := slices.Sorted(maps.Keys(schema.Properties))
		i := slices.IndexFunc(names, func(name string) bool {
			return slices.Contains([]string{"url", "urls", "uri"}, strings.ToLower(name))
		})
		if i < 0 {
			i = slices.IndexFunc(names, func(name string) bool { return schema.Properties[name].Format == "uri" })
		}
		if i < 0 {
			return fetchTool{}, false
		}
		argument = names[i]
	}
	t := fetchTool{name: tool.Name, urlArgument: argument, takesList: schema.Properties[argument].isList(), others: options.Arguments}
	for _, name := range schema.Required {
		if _, given := options.Arguments[name]; !given && name != argument {
			t.lacking = append(t.lacking, name)
		}
	}
	return t, true
}
