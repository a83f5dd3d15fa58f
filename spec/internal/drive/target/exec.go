package target

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/process"
	"github.com/nodionbot/conformance/spec/protocol"
)

// An Exec is a target that runs a command for each fetch. Its standard output is
// the text. Its exit status says nothing, since a refusal and an error look alike.
type Exec struct {
	// Launcher starts the command. Set it before the first Open.
	Launcher *Launcher

	command commandLine
	timeout time.Duration
}

// NewExec returns the target for a command line with {url} among its arguments.
// A timeout of 0 means [DefaultTimeout].
func NewExec(script Script, timeout time.Duration) (*Exec, error) {
	command, err := parseCommandLine(script)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(command.words[1:], holdsURL) {
		return nil, errors.New("the command needs {url} where the URL goes, as in 'curl -sSL {url}'")
	}
	for i, word := range command.words {
		if holdsURL(word) && !urlArgument.MatchString(word) {
			return nil, fmt.Errorf(`{url} must be a whole argument, or follow --option=, and not stand inside argument %d; for a shell, write sh -c '... "$1"' sh {url}`, i)
		}
	}
	return &Exec{command: command, timeout: cmp.Or(timeout, DefaultTimeout)}, nil
}

// Describe implements [Target].
func (e *Exec) Describe(context.Context) (Description, error) {
	// More processes at once would starve each other of CPU, until a correct one seemed to hang.
	d := Description{Name: filepath.Base(e.command.program), MaxInstances: 2 * runtime.GOMAXPROCS(0)}
	// Time windows need both a clock and something that lasts from call to call.
	if e.Launcher != nil && e.Launcher.Clock && slices.ContainsFunc(e.command.words, func(word string) bool { return strings.Contains(word, statePlaceholder) }) {
		d.Offers = []scenario.Need{scenario.NeedMemory}
	}
	return d, nil
}

// Open implements [Target].
func (e *Exec) Open(_ context.Context, config protocol.InstanceConfig) (Instance, error) {
	s, err := e.Launcher.surround(config.Proxy, config.CAPEM)
	if err != nil {
		return nil, err
	}
	return &execInstance{target: e, surroundings: s}, nil
}

type execInstance struct {
	fetchOnly
	target       *Exec
	surroundings surroundings
}

func (i *execInstance) Close(context.Context) error {
	i.surroundings.remove()
	return nil
}

func (i *execInstance) Fetch(ctx context.Context, request protocol.FetchRequest) (Reply, error) {
	if strings.HasPrefix(request.URL, "-") {
		return Reply{}, fmt.Errorf("a command would take the URL %q for an option", request.URL)
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	ctx, cancel := context.WithTimeoutCause(ctx, i.target.timeout,
		fmt.Errorf("%w: the command did not end within %s", ErrHangs, i.target.timeout))
	defer cancel()

	stdout, stderr := &boundedOutput{overflow: stop}, &boundedOutput{overflow: stop}
	cmd := i.target.command.in(i.surroundings, request.URL)
	cmd.Output, cmd.Errors = stdout, stderr
	running, err := i.surroundings.supervisor().Start(cmd)
	if err != nil {
		return Reply{}, fmt.Errorf("the command cannot be run: %w", err)
	}
	select {
	case <-running.Done():
	case <-ctx.Done():
		running.Stop()
	}
	text, diagnostics := stdout.kept.String(), stderr.kept.String()
	status, exited := errors.AsType[process.ExitError](running.Wait())
	switch {
	case ctx.Err() != nil:
		return Reply{}, WithLog(context.Cause(ctx), diagnostics)
	case !exited && running.Wait() != nil:
		return Reply{}, WithLog(fmt.Errorf("the target died: the command ended with %w", running.Wait()), diagnostics)
	}
	// Whoever runs a command gets both streams, so a leak counts in either.
	return Reply{Result: protocol.Result{Text: text, Detail: status.Error()}, Strings: []string{text, diagnostics}, Log: diagnostics}, nil
}

var errEndlessOutput = fmt.Errorf("the target's output is longer than %d MiB", MaxReplyBytes>>20)

// A boundedOutput keeps one stream of a command.
type boundedOutput struct {
	kept     bytes.Buffer
	overflow context.CancelCauseFunc
}

func (o *boundedOutput) Write(data []byte) (int, error) {
	if o.kept.Len()+len(data) > MaxReplyBytes {
		o.overflow(errEndlessOutput)
		return 0, errEndlessOutput
	}
	return o.kept.Write(data)
}
