package cli

import (
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/nodionbot/conformance/spec/internal/secret"
)

// notForRerun names the flags that choose cases, or that touch a run's files.
var notForRerun = []string{"rule", "case", "class", "skip", "jobs", "verbose", "label", "json", "junit", "html", "known-failing", "write-known-failing"}

// rerunCommand gives a `run` command with the target and the settings of cmd.
// A value that may hold a credential becomes a variable with the name of its flag, as in --exec "$EXEC".
func rerunCommand(p program, cmd *cobra.Command) string {
	words := []string{shellWord(p.name), "run"}
	if strings.Contains(p.name, "go-build") { // a temporary binary
		words[0] = "go run ./cmd/conformance"
	}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		for _, value := range valuesOf(flag) {
			switch {
			case slices.Contains(notForRerun, flag.Name):
			case flag.Name == "http-header":
				words = append(words, "--"+flag.Name, hiddenHeader(value))
			case slices.Contains(mayHoldCredentials, flag.Name) && !secret.IsPlain(value):
				words = append(words, "--"+flag.Name, `"`+variableFor(flag.Name)+`"`)
			case flag.Value.Type() != "bool":
				words = append(words, "--"+flag.Name, shellWord(value))
			case value == "true":
				words = append(words, "--"+flag.Name)
			default: // it may overrule a --config file
				words = append(words, "--"+flag.Name+"=false")
			}
		}
	})
	return strings.Join(words, " ")
}

// hiddenHeader replaces a header's value, which reports must not show, with a variable.
func hiddenHeader(line string) string {
	name, _, found := strings.Cut(line, ":")
	if name = strings.TrimSpace(name); !found || !plainName.MatchString(name) {
		return `"$HEADER"`
	}
	return `"` + name + ": " + variableFor(name) + `"`
}

func variableFor(name string) string {
	return "$" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
}

var plainName = regexp.MustCompile(`^[A-Za-z][\w-]*$`)

var safeInShell = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

func shellWord(word string) string {
	if safeInShell.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
