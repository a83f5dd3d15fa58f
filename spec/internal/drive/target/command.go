package target

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"

	"github.com/nodionbot/conformance/spec/internal/drive/process"
)

const urlPlaceholder = "{url}"

var (
	// urlArgument allows {url} only as a whole argument or a flag's value. Elsewhere, as in sh -c 'curl {url}',
	// a URL could run as code.
	urlArgument = regexp.MustCompile(`^(--?[\w-]+=)?\{url\}$`)
	assignment  = regexp.MustCompile(`^[A-Za-z_]\w*=`)
)

// A commandLine is a program and its arguments, with their placeholders unfilled.
type commandLine struct {
	words []string
	// program is the path of the first word, and dir is where it runs.
	program, dir string
}

// parseCommandLine splits a line as a shell would, and runs none.
func parseCommandLine(script Script) (commandLine, error) {
	parser := &shellwords.Parser{}
	words, err := parser.Parse(script.Line)
	switch {
	case err != nil:
		return commandLine{}, errors.New("the command has an open quote, or a parenthesis outside quotes")
	case parser.Position >= 0:
		return commandLine{}, errors.New("no shell runs the command, so | & ; < and > do not work: put them in a script")
	case len(words) == 0:
		return commandLine{}, errors.New("the command is empty")
	case assignment.MatchString(words[0]):
		return commandLine{}, errors.New("no shell runs the command, so start it with env NAME=VALUE to set a variable")
	}
	program := words[0]
	if filepath.Base(program) != program && !filepath.IsAbs(program) {
		if program, err = filepath.Abs(filepath.Join(script.Dir, program)); err != nil {
			return commandLine{}, err
		}
	}
	if program, err = exec.LookPath(program); err != nil {
		return commandLine{}, fmt.Errorf("the command cannot be run: %w", err)
	}
	return commandLine{words: words, program: program, dir: script.Dir}, nil
}

func holdsURL(word string) bool { return strings.Contains(word, urlPlaceholder) }

// in prepares the command for one run.
func (c commandLine) in(s surroundings, url string) process.Command {
	v, args := values{urlPlaceholder: url}, slices.Clone(c.words)
	s.addValues(v)
	for i := 1; i < len(args); i++ {
		args[i] = v.in(args[i], verbatim)
	}
	return process.Command{Cmd: &exec.Cmd{Path: c.program, Args: args, Dir: c.dir, Env: s.environment()}}
}
