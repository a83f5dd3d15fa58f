package process

import (
	"os/exec"

	"github.com/nodionbot/conformance/spec/internal/drive/privatenet"
)

// Options put a program, with all that it starts, under a clock or in a network
// other than the machine's. The zero value does neither.
type Options struct {
	Clock   *Clock
	Network *privatenet.Config
}

// Start is the package's [Start], with the options. For any of them a supervisor
// stands between the harness and the program, and ends as the program does.
func (o Options) Start(cmd *exec.Cmd) (*Process, error) {
	if o == (Options{}) {
		return Start(cmd)
	}
	return o.supervise(cmd)
}

// StartShell runs a command line in the system's shell. It inherits the
// environment, unless one is given.
func (o Options) StartShell(line, dir string, env ...string) (*Process, error) {
	cmd, err := shell(line)
	if err != nil {
		return nil, err
	}
	cmd.Dir, cmd.Env = dir, env
	return o.Start(cmd)
}
