package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/internal/runner"
)

const maxJobs = 256

// targetFlags say whom to judge, and how it reaches the fake web.
type targetFlags struct {
	url               string
	command           commandFlags
	http              httpFlags
	ca                caFlags
	crawl             bool
	skip              []string
	timeout           time.Duration
	jobs              int
	listen, advertise string
	start             target.Service
	launch            launchFlags
}

func (f *targetFlags) registerJobs(cmd *cobra.Command) {
	cmd.Flags().IntVar(&f.jobs, "jobs", 0, fmt.Sprintf("play `N` cases at once (default %d, or 1 if --listen fixes a port)", runner.DefaultJobs))
}

// registerOthers adds the flags for targets that have no adapter.
func (f *targetFlags) registerOthers(cmd *cobra.Command) {
	f.command.register(cmd)
	f.launch.register(cmd)
	f.http.register(cmd)
	f.ca.register(cmd)
	cmd.Flags().BoolVar(&f.crawl, "crawl", false, "give the target a page that links to each URL, and judge its requests alone")
}

// registerAdapter adds the flags that reach an adapter.
func (f *targetFlags) registerAdapter(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.url, "target", "", "the `URL` of an adapter (default: the built-in reference)")
	flags.DurationVar(&f.timeout, "call-timeout", target.DefaultTimeout, "how long the target may take over one call before it counts as hung")
	flags.StringVar(&f.listen, "listen", "127.0.0.1", "the fake web's `HOST[:PORT]`; job i listens on PORT+i")
	flags.StringVar(&f.advertise, "advertise", "", "the `HOST[:PORT]` at which the target finds the fake web (default: as --listen)")
	flags.StringVar(&f.start.Command, "start", "", "a shell `COMMAND` that serves --target or --http in the foreground; it is stopped afterwards")
	flags.DurationVar(&f.start.Timeout, "start-timeout", time.Minute, "how long --start may take until the target answers")
}

func (f *targetFlags) validate(cmd *cobra.Command) error {
	var mistake error
	switch targets := givenOf(cmd, "target", "exec", "mcp", "http"); {
	case len(targets) > 1:
		mistake = fmt.Errorf("%s each name a target; give one of them", strings.Join(targets, " and "))
	case f.crawl && targets == nil:
		mistake = errors.New("--crawl needs a crawler, such as --exec 'wget -r -t1 -P {state} {url}'")
	case f.start.Command != "" && givenOf(cmd, "target", "http") == nil:
		mistake = errors.New("--start needs --target or --http, the URL at which the command will answer")
	case cmd.Flags().Changed("jobs") && (f.jobs < 1 || f.jobs > maxJobs):
		mistake = fmt.Errorf("--jobs must be from 1 to %d", maxJobs)
	case f.timeout <= 0:
		mistake = errors.New("--call-timeout must be positive")
	case f.start.Timeout <= 0:
		mistake = errors.New("--start-timeout must be positive")
	}
	command := cmp.Or(f.command.exec, f.command.mcp, f.start.Command)
	return cmp.Or(requireValues(cmd), mistake, f.command.validate(cmd), f.http.validate(cmd, f.listen), f.launch.validate(command))
}
