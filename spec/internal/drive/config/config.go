// Package config reads the file of --config, which says how to start a service
// and how to call it, and may hold what the flags hold.
package config

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/nodionbot/conformance/spec/internal/cases/yamltree"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
)

const formatVersion = 1

// A Kind says how the value of a flag is read.
type Kind int

// The kinds of value.
const (
	// Text has each ${NAME} replaced by that variable of the environment.
	Text Kind = iota
	// Path is text that is relative to the file.
	Path
	// Shell is a command line, whose variables are left to the shell.
	Shell
	// JSON is text, or a mapping that is written as JSON.
	JSON
	Bool
	Number
)

// A Flag is one of the command line that a file may set. Its key has _ for each -.
type Flag struct {
	Name, Usage string
	Kind        Kind
	Repeats     bool
}

func keyOf(flag string) string { return strings.ReplaceAll(flag, "-", "_") }

// A Setting is what a file gives to a flag.
type Setting struct {
	Flag     string
	Values   []string
	Position yamltree.Position
}

// A File is what one file says.
type File struct {
	// Dir is the file's folder, in which its commands run.
	Dir      string
	Settings []Setting
	// Service is nil without the key fetch. What flags hold, such as start, is in Settings.
	Service *target.ServiceOptions
	// Secrets are the values of headers and of variables, which no output may show.
	Secrets []string
}

// Load reads a file that may set the flags. A mistake in it is a [*yamltree.Error].
func Load(path string, flags []Flag) (*File, error) {
	source, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	text, err := yamltree.ReadText(path, source)
	if err != nil {
		return nil, err
	}
	root, err := yamltree.Parse(path, text)
	if err != nil {
		return nil, err
	}
	r := &reader{Reader: yamltree.Reader{File: path}, file: &File{Dir: filepath.Dir(path)}, keys: map[string]*yamltree.Node{}}
	if r.readRoot(root, flags); r.Err != nil {
		return nil, r.Err
	}
	return r.file, nil
}

type reader struct {
	yamltree.Reader
	file *File
	// keys holds the values of the file's own keys.
	keys map[string]*yamltree.Node
	// ports are the placeholders for the ports of the services that were read so far.
	ports []string
	// nodes counts the values in bodies, which aliases can multiply.
	nodes int
}

func (r *reader) readRoot(root *yamltree.Node, flags []Flag) {
	pairs := r.Pairs(root)
	r.Version(root, "a config file", formatVersion)
	known := map[string]*Flag{"version": nil}
	for _, key := range serviceKeys {
		known[key] = nil
	}
	for _, flag := range flags {
		known[keyOf(flag.Name)] = &flag
	}
	for _, pair := range pairs {
		key := keyOf(r.Word(pair.Key))
		flag, ok := known[key]
		switch {
		case !ok:
			r.Fail(pair.Key, "there is no key %s; the nearest is %q, and `conformance schema config` lists them all",
				pair.Key.Describe(), nearest(key, slices.Sorted(maps.Keys(known))))
		case r.keys[key] != nil:
			r.Fail(pair.Key, "the file has the key %q twice", key)
		case flag != nil:
			r.readSetting(*flag, pair.Value)
		}
		r.keys[key] = pair.Value
	}
	r.readService()
}

func nearest(word string, choices []string) string {
	word = word[:min(len(word), 80)]
	return slices.MinFunc(choices, func(a, b string) int {
		return cmp.Compare(levenshtein.ComputeDistance(word, a), levenshtein.ComputeDistance(word, b))
	})
}

func (r *reader) readSetting(flag Flag, n *yamltree.Node) {
	read := func(n *yamltree.Node) string { return r.readValue(flag.Kind, n) }
	setting := Setting{Flag: flag.Name, Position: r.Position(n)}
	if flag.Repeats {
		setting.Values = yamltree.ListOf(n, read)
	} else {
		setting.Values = []string{read(n)}
	}
	r.file.Settings = append(r.file.Settings, setting)
}

func (r *reader) readValue(kind Kind, n *yamltree.Node) string {
	switch {
	case kind == Bool:
		return yamltree.OneOf(&r.Reader, n, "true", "false")
	case kind == Shell:
		return r.script(n).Line
	case kind == JSON && n.Kind != yamltree.Scalar:
		return r.jsonText(n)
	}
	text := r.text(n)
	if kind == Path && !filepath.IsAbs(text) {
		return filepath.Join(r.file.Dir, text)
	}
	return text
}

// text reads a value that may not be empty, and fills in its variables.
func (r *reader) text(n *yamltree.Node) string {
	text := strings.TrimSpace(r.expand(n))
	if text == "" {
		r.Fail(n, "the value is empty")
	}
	return text
}

var variable = regexp.MustCompile(`\$\{[A-Za-z_]\w*\}`)

func (r *reader) expand(n *yamltree.Node) string {
	return variable.ReplaceAllStringFunc(r.Text(n), func(reference string) string {
		name := strings.Trim(reference, "${}")
		value, set := os.LookupEnv(name)
		if !set {
			r.Fail(n, "the variable %s is not set", name)
		}
		r.keepSecret(value)
		return value
	})
}

func (r *reader) keepSecret(value string) {
	if value != "" && !slices.Contains(r.file.Secrets, value) {
		r.file.Secrets = append(r.file.Secrets, value)
	}
}

// script leaves the variables to the shell, so that no value can become code.
func (r *reader) script(n *yamltree.Node) target.Script {
	line := strings.TrimSpace(r.Text(n))
	if line == "" {
		r.Fail(n, "the command is empty")
	}
	for _, reference := range variable.FindAllString(line, -1) {
		r.keepSecret(os.Getenv(strings.Trim(reference, "${}")))
	}
	return target.Script{Line: line, Dir: r.file.Dir}
}
