package generate

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
)

// YAML gives a generated case as a scenario file. Go's quoted strings are YAML's too.
func YAML(c *scenario.Case) string {
	var out strings.Builder
	field := func(name, value string) { fmt.Fprintf(&out, "    %s: %s\n", name, value) }
	scripts := func(indent string, scripts []scenario.Script) {
		for _, s := range scripts {
			fmt.Fprintf(&out, "%s%q: %s\n", indent, short(s.URL), sequenceYAML(s.Answers))
		}
	}
	fmt.Fprintf(&out, "version: 1\ncases:\n  - id: %s\n", c.ID)
	field("title", c.Title)
	field("rules", "["+strings.Join(c.Rules, ", ")+"]")
	if c.Soft {
		field("level", "SHOULD")
	}
	field("profiles", "["+strings.Join(c.Profiles, ", ")+"]")
	if c.Source != "" {
		field("source", c.Source)
	}
	field("judge", "model")
	if len(c.Blocked) > 0 {
		field("blocked", listYAML(c.Blocked, strconv.Quote))
	}
	if len(c.HTTP2) > 0 {
		out.WriteString("    http2:\n")
		for _, host := range slices.Sorted(maps.Keys(c.HTTP2)) {
			fmt.Fprintf(&out, "      %s: %s\n", host, c.HTTP2[host])
		}
	}
	if len(c.Web) > 0 {
		out.WriteString("    web:\n")
		scripts("      ", c.Web)
	}
	out.WriteString("    steps:\n")
	for _, step := range c.Steps {
		fmt.Fprintf(&out, "      - %s:", step.Kind)
		replica := 0 // the step's own
		switch step.Kind {
		case scenario.Serve:
			out.WriteString("\n")
			scripts("          ", step.Serve)
		case scenario.Wait:
			fmt.Fprintf(&out, " %s\n", scenario.FormatDuration(step.Wait))
		case scenario.Restart:
			out.WriteString(" true\n")
		case scenario.Block:
			fmt.Fprintf(&out, " %s\n", listYAML(step.Domains, strconv.Quote))
		case scenario.Fetch:
			replica = step.Calls[0].Replica
			fmt.Fprintf(&out, " %q\n        expect: any\n", short(step.Calls[0].URL))
		case scenario.Together:
			fmt.Fprintf(&out, " %s\n", listYAML(step.Calls, callYAML))
		case scenario.Batch:
			replica = step.Calls[0].Replica
			fmt.Fprintf(&out, " %s\n", listYAML(step.Calls, func(call scenario.Call) string { return callYAML(scenario.Call{URL: call.URL}) }))
		case scenario.Abandon:
			replica = step.Calls[0].Replica
			if fmt.Fprintf(&out, " %q\n", short(step.Calls[0].URL)); len(step.Calls) > 1 {
				fmt.Fprintf(&out, "        meanwhile: %s\n", listYAML(step.Calls[1:], callYAML))
			}
		}
		if replica == scenario.EveryReplica {
			out.WriteString("        replica: every\n")
		} else if replica > 0 {
			fmt.Fprintf(&out, "        replica: %d\n", replica)
		}
		if step.MaxChars > 0 {
			fmt.Fprintf(&out, "        max_chars: %d\n", step.MaxChars)
		}
	}
	return out.String()
}

func callYAML(call scenario.Call) string {
	if call.Replica > 0 {
		return fmt.Sprintf("{%q: {replica: %d}}", short(call.URL), call.Replica)
	}
	return fmt.Sprintf("{%q: any}", short(call.URL))
}

func short(url string) string {
	if path, atHome := strings.CutPrefix(url, "http://site.test/"); atHome {
		return "/" + path
	}
	return url
}

func listYAML[T any](items []T, format func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = format(item)
	}
	return "[" + strings.Join(texts, ", ") + "]"
}

func sequenceYAML(answers []scenario.Answer) string {
	if len(answers) == 1 {
		return answerYAML(answers[0])
	}
	return listYAML(answers, answerYAML)
}

func answerYAML(a scenario.Answer) string {
	var fields, headers []string
	add := func(wanted bool, format string, value any) {
		if wanted {
			fields = append(fields, fmt.Sprintf(format, value))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(a.Header)) {
		if name != "Content-Type" {
			headers = append(headers, name+": "+listYAML(a.Header[name], strconv.Quote))
		}
	}
	charset := ""
	if a.Charset != nil {
		charset, _ = htmlindex.Name(a.Charset)
	}
	add(a.Status != 200, "status: %d", a.Status)
	add(true, "type: %q", a.Header.Get("Content-Type"))
	add(headers != nil, "headers: {%s}", strings.Join(headers, ", "))
	add(charset != "", "charset: %s", charset)
	add(a.Encoding != "", "encoding: %s", a.Encoding)
	add(a.Chunked, "chunked: %t", true)
	add(a.Hold && !a.Long, "hold: %t", true)
	add(a.Long, "hold: %s", "long")
	add(a.Delivery != "", "delivery: %s", a.Delivery)
	add(a.Takes > 0, "takes: %s", scenario.FormatDuration(a.Takes))
	add(a.Fault != "", "fault: %s", a.Fault)
	add(true, "body: %s", bodyYAML(a.Body))
	return "{" + strings.Join(fields, ", ") + "}"
}

func bodyYAML(parts []scenario.Part) string {
	isText := func(p scenario.Part) bool { return p.Bytes == nil && p.Times+p.Total == 0 }
	joined := []scenario.Part{{}}
	for _, part := range parts {
		if last := &joined[len(joined)-1]; isText(*last) && isText(part) {
			last.Text += part.Text
		} else {
			joined = append(joined, part)
		}
	}
	if len(joined) == 1 {
		return strconv.Quote(joined[0].Text)
	}
	return listYAML(joined, func(p scenario.Part) string {
		switch {
		case p.Bytes != nil:
			return fmt.Sprintf(`{hex: "% X"}`, p.Bytes)
		case p.Total > 0:
			return fmt.Sprintf("{repeat: %q, total: %d}", p.Text, p.Total)
		case p.Times > 0:
			return fmt.Sprintf("{repeat: %q, times: %d}", p.Text, p.Times)
		}
		return strconv.Quote(p.Text)
	})
}
