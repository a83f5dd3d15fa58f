package cli

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/nodionbot/conformance/spec/internal/drive/play"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
)

const maxJobs = 256

// targetFlags say whom to judge, and how it reaches the fake web.
type targetFlags struct {
	url               string
	command           commandFlags
	http              httpFlags
	ca                caFlags
	signingKey        string
	crawl             bool
	skip              []string
	timeout           time.Duration
	jobs              int
	listen, advertise string
	start             startFlags
	launch            launchFlags
	config            configFlags
	hosted            hostedFlags

	// service is set by validate, for --http or a file with the key fetch.
	service *target.ServiceOptions
	// notify, if set, is told what the user should know while a run goes on.
	notify func(string)
	// launcher is set by connect, for --clock or --intercept.
	launcher *target.Launcher
}

func (f *targetFlags) registerJobs(cmd *cobra.Command) {
	cmd.Flags().IntVar(&f.jobs, "jobs", 0, fmt.Sprintf("play `N` cases at once (default %d, 4 under a --rate, or 1 if --listen fixes a port)", play.DefaultJobs))
	f.hosted.registerRate(cmd)
}

// registerOthers adds the flags for targets that have no adapter.
func (f *targetFlags) registerOthers(cmd *cobra.Command) {
	f.command.register(cmd)
	f.launch.register(cmd)
	f.http.register(cmd)
	f.hosted.register(cmd)
	cmd.Flags().BoolVar(&f.crawl, "crawl", false, "give the target a page that links to each URL, and judge its requests alone")
}

// registerAdapter adds the flags that reach an adapter, or the service of a file.
func (f *targetFlags) registerAdapter(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.url, "target", "", "the `URL` of an adapter (default: the built-in reference)")
	flags.DurationVar(&f.timeout, "call-timeout", target.DefaultTimeout, "how long the target may take over one call before it counts as hung")
	flags.StringVar(&f.listen, "listen", "127.0.0.1", "the fake web's `HOST[:PORT]`; job i listens on PORT+i")
	flags.StringVar(&f.advertise, "advertise", "", "the `HOST[:PORT]` at which the target finds the fake web (default: as --listen)")
	flags.StringVar(&f.signingKey, "signing-key", "", "give the built-in reference the private key in `FILE` (PEM, PKCS #8), for a policy with signatures")
	f.start.register(cmd)
	f.config.register(cmd)
	f.ca.register(cmd)
}

func (f *targetFlags) validate(cmd *cobra.Command) error {
	if f.config.err != nil {
		return f.config.err
	}
	var mistake error
	described := f.config.file.Service != nil
	switch targets := givenOf(cmd, "target", "exec", "mcp", "http"); {
	case targets == nil && !described && f.config.path != "":
		mistake = fmt.Errorf("--config: %s:1: the file names no target; it needs one of the keys fetch, mcp, exec and target", f.config.path)
	case len(targets) > 1:
		mistake = fmt.Errorf("%s each name a target; give one of them", strings.Join(targets, " and "))
	case f.signingKey != "" && (targets != nil || described):
		mistake = errKeyForOthers
	case f.crawl && targets == nil && !described:
		mistake = errors.New("--crawl needs a crawler, such as --exec 'wget -r -t1 -P {state} {url}'")
	case f.start.Command != "" && givenOf(cmd, "target", "http") == nil && !described:
		mistake = errors.New("--start needs --target or --http, the URL at which the command will answer")
	case cmd.Flags().Changed("jobs") && (f.jobs < 1 || f.jobs > maxJobs):
		mistake = fmt.Errorf("--jobs must be from 1 to %d", maxJobs)
	case f.hosted.domain != "" && (f.launch.clock || f.launch.intercept):
		mistake = errors.New("--clock and --intercept need the proxy, and under --domain there is none; see --wait")
	case target.IsURL(f.command.mcp) && f.hosted.domain == "" && !f.fixesPort():
		mistake = errors.New("a remote MCP server must find the fake web: " + waysToFakeWeb)
	case f.timeout <= 0:
		mistake = errors.New("--call-timeout must be positive")
	case f.start.timeout <= 0:
		mistake = errors.New("--start-timeout must be positive")
	}
	command := cmp.Or(f.command.exec, f.command.mcp, f.start.Command)
	if target.IsURL(f.command.mcp) {
		command = ""
	}
	named := described || givenOf(cmd, "target", "exec", "mcp", "http") != nil
	return cmp.Or(requireValues(cmd), mistake, f.hosted.validate(cmd, named), f.command.validate(cmd), f.findService(cmd), f.launch.validate(command))
}

func (f *targetFlags) findService(cmd *cobra.Command) (err error) {
	if f.service, err = f.http.service(cmd); err != nil {
		return err
	}
	if f.service = cmp.Or(f.service, f.config.file.Service); f.service == nil {
		return nil
	}
	f.service.Start, f.service.Timeout, f.service.StartTimeout = f.config.script("start", f.start.Command), f.timeout, f.start.timeout
	switch {
	case f.start.Command != "":
		return nil
	case strings.Contains(f.service.Fetch.URL, "{port}") || f.service.Backends != nil:
		return errors.New("{port} and services need start, the command that runs the service")
	case f.hosted.domain == "" && !f.fixesPort():
		return errors.New("the service must know the fake web's address: let --start run it, or " + waysToFakeWeb)
	}
	return nil
}

const waysToFakeWeb = "fix the address with --listen HOST:PORT and make that its proxy. For one that takes no proxy, give `conformance run` --domain"

func (f *targetFlags) fixesPort() bool {
	_, port, _ := net.SplitHostPort(f.listen)
	return port != "" && port != "0"
}

// address is where the target is called: a URL, or else a command or nothing.
func (f *targetFlags) address() string {
	if f.service != nil {
		return f.service.Fetch.URL
	}
	return cmp.Or(f.url, f.command.mcp)
}
