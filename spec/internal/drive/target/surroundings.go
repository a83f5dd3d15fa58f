package target

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/nodionbot/conformance/spec/internal/drive/process"
)

// surroundings are the files and variables that lead a program to one fake web.
type surroundings struct {
	dir, proxy string
	// stage is nil without a [Launcher].
	stage *stage
}

func newSurroundings(proxy, caPEM string, on *stage) (surroundings, error) {
	parent := ""
	if on != nil {
		parent = on.dir
	}
	dir, err := os.MkdirTemp(parent, "conformance-")
	if err != nil {
		return surroundings{}, err
	}
	s := surroundings{dir: dir, proxy: proxy, stage: on}
	err = cmp.Or(
		os.WriteFile(s.caFile(), []byte(caPEM), 0o600),
		os.WriteFile(s.wgetrc(), []byte("ca_certificate = "+s.caFile()+"\n"), 0o600),
		os.Mkdir(s.stateDir(), 0o700),
	)
	if err != nil {
		s.remove()
	}
	return s, err
}

func (s surroundings) caFile() string   { return filepath.Join(s.dir, "ca.pem") }
func (s surroundings) wgetrc() string   { return filepath.Join(s.dir, "wgetrc") }
func (s surroundings) stateDir() string { return filepath.Join(s.dir, "state") }

func (s surroundings) remove() {
	_ = os.RemoveAll(s.dir) // a file that cannot be removed is no reason to lose a verdict
}

// addValues adds the placeholders that every command has.
func (s surroundings) addValues(v values) {
	v["{proxy}"], v["{ca_file}"], v[statePlaceholder] = s.proxy, s.caFile(), s.stateDir()
}

// supervisor is nil for programs with the machine's own clock and network.
func (s surroundings) supervisor() *process.Supervisor {
	if s.stage == nil {
		return nil
	}
	return s.stage.Supervisor
}

// startShell runs a script. The address is where it will listen, if anywhere.
func (s surroundings) startShell(script Script, env []string, address string) (*process.Process, error) {
	cmd := process.Shell(script.Line)
	cmd.Dir, cmd.Env = script.Dir, env
	return s.supervisor().Start(process.Command{Cmd: cmd, Address: address})
}

// wait lets time pass for the programs: on their clock, if they have one.
func (s surroundings) wait(ctx context.Context, d time.Duration) error {
	if d > 0 && s.stage != nil && s.stage.Dial != nil {
		return s.stage.setClock(ctx, s.stage.Now().Add(d))
	}
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return context.Cause(ctx)
}

func (s surroundings) stampFiles() {
	if s.stage != nil {
		s.stage.stampFiles()
	}
}

var proxyVariables = []string{"http_proxy", "https_proxy", "all_proxy"}

// withoutProxy is the harness's environment without its proxy. Of two entries, the last counts.
func (s surroundings) withoutProxy() []string {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(strings.ToLower(entry), "=")
		return name == "no_proxy" || slices.Contains(proxyVariables, name)
	})
	return append(env, "XDG_STATE_HOME="+s.stateDir())
}

// environment adds what leads to the fake web. A public one needs nothing.
func (s surroundings) environment() []string {
	if s.proxy == "" && s.stage == nil {
		return append(os.Environ(), "XDG_STATE_HOME="+s.stateDir())
	}
	env := s.withoutProxy()
	for _, name := range []string{"SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS", "PERL_LWP_SSL_CA_FILE"} {
		env = append(env, name+"="+s.caFile())
	}
	// wget has no variable for a CA. This file leaves the user's own .wgetrc in force.
	env = append(env, "SYSTEM_WGETRC="+s.wgetrc(), "SYSTEM_WGET2RC="+s.wgetrc())
	if s.stage != nil && s.stage.intercepted {
		return append(env, "JAVA_TOOL_OPTIONS="+os.Getenv("JAVA_TOOL_OPTIONS")+` "-Djavax.net.ssl.trustStore=`+s.stage.javaTrustStore()+`"`)
	}
	for _, name := range proxyVariables { // curl and wget read http_proxy in lower case alone
		env = append(env, name+"="+s.proxy, strings.ToUpper(name)+"="+s.proxy)
	}
	return append(env, "NODE_USE_ENV_PROXY=1")
}
