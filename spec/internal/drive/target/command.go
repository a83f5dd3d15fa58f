package target

import (
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"
)

const urlPlaceholder = "{url}"

var (
	// Anywhere else, as in sh -c 'curl {url}', a URL could become code.
	urlArgument = regexp.MustCompile(`^(--?[\w-]+=)?\{url\}$`)
	assignment  = regexp.MustCompile(`^[A-Za-z_]\w*=`)
)

// A commandLine is a program and its arguments, with their placeholders unfilled.
type commandLine []string

// parseCommandLine splits a line as a shell would, and runs none.
func parseCommandLine(line string) (commandLine, error) {
	parser := &shellwords.Parser{}
	words, err := parser.Parse(line)
	switch {
	case err != nil:
		return nil, errors.New("the command has an open quote, or a parenthesis outside quotes")
	case parser.Position >= 0:
		return nil, errors.New("no shell runs the command, so | & ; < and > do not work: put them in a script")
	case len(words) == 0:
		return nil, errors.New("the command is empty")
	case assignment.MatchString(words[0]):
		return nil, errors.New("no shell runs the command, so start it with env NAME=VALUE to set a variable")
	}
	if _, err := exec.LookPath(words[0]); err != nil {
		return nil, fmt.Errorf("the command cannot be run: %w", err)
	}
	return words, nil
}

func holdsURL(word string) bool { return strings.Contains(word, urlPlaceholder) }

// in prepares the command for one run.
func (c commandLine) in(s surroundings, url string) *exec.Cmd {
	fill, args := s.filler(urlPlaceholder, url), slices.Clone(c[1:])
	for i, arg := range args {
		args[i] = fill.Replace(arg)
	}
	cmd := exec.Command(c[0], args...)
	cmd.Env = s.environment()
	return cmd
}
