package config

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/nodionbot/conformance/spec/internal/cases/yamltree"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/internal/secret"
	"github.com/nodionbot/conformance/spec/policy"
)

const (
	maxReplicas = 8
	maxBackends = 16
	maxWithin   = time.Hour
)

// serviceKeys are those that no flag stands for.
var serviceKeys = []string{"fetch", "batch", "block", "name", "services", "setup", "replicas", "restart"}

// commandPlaceholders may stand in every command.
var commandPlaceholders = []string{"{state}", "{proxy}", "{ca_file}"}

// readService reads a service's keys in the order of their dependencies, whatever their order in the file.
func (r *reader) readService() {
	if r.keys["fetch"] == nil {
		for _, key := range serviceKeys {
			if n := r.keys[key]; n != nil {
				r.Fail(n, "%s is for a service, and needs the key fetch, which says how to call it", key)
			}
		}
		return
	}
	for _, key := range []string{"target", "exec", "mcp", "http"} {
		if n := r.keys[key]; n != nil {
			r.Fail(n, "%s and fetch each name a target; keep one of them", key)
		}
	}
	o := &target.ServiceOptions{Restart: true}
	r.file.Service = o
	for _, field := range []struct {
		key  string
		read func(*yamltree.Node)
	}{
		{"name", func(n *yamltree.Node) { o.Name = r.text(n) }},
		{"replicas", func(n *yamltree.Node) { o.Replicas = r.Number(n, 1, maxReplicas) }},
		{"restart", func(n *yamltree.Node) { o.Restart = r.Flag(n) }},
		{"services", func(n *yamltree.Node) { o.Backends = r.backends(n) }},
		{"setup", func(n *yamltree.Node) { o.Setup = r.command(n, "setup") }},
		{"start", func(n *yamltree.Node) { r.checkPlaceholders(n, "start", r.inCommand("{port}")) }},
		{"fetch", func(n *yamltree.Node) { o.Fetch = r.fetch(n) }},
		{"batch", func(n *yamltree.Node) { o.Batch = new(r.batch(n, o.Fetch)) }},
		{"block", func(n *yamltree.Node) { o.Block = r.block(n) }},
	} {
		if n := r.keys[field.key]; n != nil && r.Err == nil {
			field.read(n)
		}
	}
}

var backendName = regexp.MustCompile(`^[A-Za-z][\w-]*$`)

func (r *reader) backends(n *yamltree.Node) (backends []target.Backend) {
	pairs := r.Pairs(n)
	if len(pairs) > maxBackends {
		r.Fail(n, "there are more than %d services", maxBackends)
		return nil
	}
	for _, pair := range pairs {
		name := strings.TrimSpace(r.Text(pair.Key))
		if !backendName.MatchString(name) {
			r.Fail(pair.Key, "a service's name has letters, digits, - and _ alone, unlike %s", pair.Key.Describe())
		}
		script := r.command(pair.Value, "the service "+name, "{port}")
		if strings.Contains(script.Line, "{port}") {
			r.ports = append(r.ports, "{"+name+".port}")
		}
		backends = append(backends, target.Backend{Name: name, Script: script})
	}
	return backends
}

func (r *reader) inCommand(own ...string) []string {
	return slices.Concat(own, commandPlaceholders, r.ports)
}

func (r *reader) command(n *yamltree.Node, what string, own ...string) target.Script {
	script := r.script(n)
	r.checkPlaceholders(n, what, r.inCommand(own...))
	return script
}

func (r *reader) fetch(n *yamltree.Node) (e target.Endpoint) {
	r.endpoint(n, "fetch", &e, resultFields(r, &e), "{url}", "{max_chars}")
	return e
}

func (r *reader) batch(n *yamltree.Node, fetch target.Endpoint) (e target.Endpoint) {
	fields := resultFields(r, &e)
	fields["each"] = func(n *yamltree.Node) { e.Each = r.text(n) }
	r.endpoint(n, "batch", &e, fields, "{urls}", "{max_chars}")
	if (e.Status == "") != (fetch.Status == "") {
		r.Fail(n, "fetch and batch must both have status, or neither")
	}
	return e
}

func resultFields(r *reader, e *target.Endpoint) yamltree.Fields {
	fields := yamltree.Fields{}
	for key, path := range map[string]*string{"text": &e.Text, "status": &e.Status, "final_url": &e.FinalURL, "truncated": &e.Truncated} {
		fields[key] = func(n *yamltree.Node) { *path = r.text(n) }
	}
	return fields
}

func (r *reader) block(n *yamltree.Node) *target.Blocking {
	b := &target.Blocking{}
	fields := yamltree.Fields{"within": func(n *yamltree.Node) { b.Within = r.within(n) }}
	if n.Lookup("run") == nil {
		b.Call = &target.Endpoint{}
		r.endpoint(n, "block", b.Call, fields, "{domains}")
		return b
	}
	fields["run"] = func(n *yamltree.Node) {
		if b.Run = r.command(n, "block", "{domains_file}", "{port}"); !strings.Contains(b.Run.Line, "{domains_file}") {
			r.Fail(n, "the command needs {domains_file}, a file with one domain on each line")
		}
	}
	r.Fields(n, "a block with run", fields)
	return b
}

func (r *reader) within(n *yamltree.Node) time.Duration {
	var d policy.Duration
	if word := r.Word(n); word != "0s" && word != "0" && (d.UnmarshalText([]byte(word)) != nil || time.Duration(d) > maxWithin) {
		r.Fail(n, "expected a time in whole seconds from 0s to 1h, such as 5s, found %s", n.Describe())
	}
	return time.Duration(d)
}

// endpoint reads a call that must hold one placeholder and may hold others, with more keys of its own.
func (r *reader) endpoint(n *yamltree.Node, what string, e *target.Endpoint, fields yamltree.Fields, needed string, optional ...string) {
	allowed := slices.Concat([]string{needed, "{port}"}, optional, r.ports)
	fields["url"] = func(n *yamltree.Node) { e.URL = r.url(n, what, allowed) }
	fields["method"] = func(n *yamltree.Node) {
		e.Method = strings.ToUpper(yamltree.OneOf(&r.Reader, n, "post", "get", "put", "patch"))
	}
	fields["headers"] = func(n *yamltree.Node) { e.Header = r.headers(n) }
	fields["body"] = func(n *yamltree.Node) { e.Body = r.body(n, what, allowed) }
	r.Fields(n, what, fields)
	switch {
	case e.URL == "":
		r.Fail(n, "%s needs url", what)
	case !e.Holds(needed):
		r.Fail(n, "%s needs %s, in its body or its url", what, needed)
	case e.Method == http.MethodGet && e.Body != nil:
		r.Fail(n.Lookup("body"), "a GET has no body; put %s in the url", needed)
	case e.Status == "" && e.FinalURL != "":
		r.Fail(n.Lookup("final_url"), "final_url is read only beside status")
	case e.Status == "" && e.Truncated != "":
		r.Fail(n.Lookup("truncated"), "truncated is read only beside status")
	case what == "fetch" && r.keys["start"] != nil:
		r.checkPorts(n.Lookup("url"), e.URL)
	}
}

// checkPorts makes sure that the harness will call where a replica listens.
func (r *reader) checkPorts(n *yamltree.Node, url string) {
	chosen := strings.Contains(url, "{port}")
	switch start := r.keys["start"]; {
	case chosen && !strings.Contains(start.Text, "{port}"):
		r.Fail(start, "start needs {port}, since the url of fetch has it")
	case !chosen && strings.Contains(start.Text, "{port}"):
		r.Fail(n, "the url needs {port}, since start has it")
	case !chosen && r.file.Service.Replicas > 1:
		r.Fail(r.keys["replicas"], "replicas cannot share a port; write {port} in start and in the urls")
	}
}

func (r *reader) url(n *yamltree.Node, what string, allowed []string) string {
	url := r.text(n)
	r.checkPlaceholders(n, what, allowed)
	if err := (target.Endpoint{URL: url}).CheckURL(); err != nil {
		r.Fail(n, "%v", err)
	}
	path, query, _ := strings.Cut(n.Text, "?")
	r.checkWhole(n, path, false)
	for parameter := range strings.SplitSeq(strings.TrimSpace(query), "&") {
		_, value, _ := strings.Cut(parameter, "=")
		r.checkWhole(n, value, true)
	}
	return url
}

func (r *reader) headers(n *yamltree.Node) http.Header {
	header := http.Header{}
	for _, pair := range r.Pairs(n) {
		name, value := strings.TrimSpace(r.Text(pair.Key)), r.text(pair.Value)
		if !httpguts.ValidHeaderFieldName(name) {
			r.Fail(pair.Key, "this is not the name of a header")
		} else if !httpguts.ValidHeaderFieldValue(value) {
			r.Fail(pair.Value, "the value of %s holds a character that no header may", name)
		}
		header.Add(name, value)
		if !secret.IsHarmlessHeader(name) {
			r.keepSecret(value)
		}
	}
	return header
}
