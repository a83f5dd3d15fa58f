package process

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"github.com/nodionbot/conformance/spec/internal/drive/privatenet"
)

const ownProgram = "/proc/self/exe"

// supervise turns cmd into the start of a supervisor, and waits until that has started the program.
func (o Options) supervise(cmd *exec.Cmd) (*Process, error) {
	given := orders{Program: cmd.Path, Network: o.Network}
	cmd.SysProcAttr = &syscall.SysProcAttr{}
	if o.Network != nil {
		privatenet.Prepare(cmd.SysProcAttr)
	}
	if o.Clock != nil {
		given.Dial = o.Clock.Path()
	}
	encoded, err := json.Marshal(given)
	if err != nil {
		return nil, err
	}
	theirQuestions, questions, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	answers, theirAnswers, err := os.Pipe()
	if err != nil {
		return nil, cmp.Or(err, questions.Close(), theirQuestions.Close())
	}
	cmd.Path, cmd.Args = ownProgram, append([]string{supervisorName, string(encoded)}, cmd.Args...)
	cmd.ExtraFiles = []*os.File{theirQuestions, theirAnswers}

	// The link comes first, so that a program which is starting does not count as resting.
	var link *tracerLink
	if o.Clock != nil {
		link = o.Clock.link(questions)
	}
	p, err := Start(cmd)
	_, _ = theirQuestions.Close(), theirAnswers.Close()
	lines := bufio.NewReader(answers)
	complaint, silent := lines.ReadString('\n')
	go func() {
		if link != nil {
			o.Clock.follow(link, lines)
		}
		if p != nil {
			<-p.Done()
		}
		_, _ = questions.Close(), answers.Close()
	}()
	switch {
	case err != nil && o.Network != nil:
		return nil, fmt.Errorf("making a user namespace: %w", errors.Unwrap(err))
	case err != nil:
		return nil, err
	case silent != nil:
		return nil, fmt.Errorf("the supervisor ended at its start: %w", cmp.Or(p.Wait(), silent))
	case complaint != "\n":
		p.Stop()
		return nil, errors.New(strings.TrimSpace(complaint))
	}
	return p, nil
}
