package target

import (
	"cmp"
	"context"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"software.sslmate.com/src/go-pkcs12"

	"github.com/nodionbot/conformance/spec/internal/drive/process"
)

// surroundings are the files, variables and options that lead a program to one fake web.
type surroundings struct {
	dir, proxy string
	options    process.Options
	// stage is nil without a [Launcher].
	stage *stage
}

func newSurroundings(proxy, caPEM string) (surroundings, error) {
	dir, err := os.MkdirTemp("", "conformance-")
	if err != nil {
		return surroundings{}, err
	}
	s := surroundings{dir: dir, proxy: proxy}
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

func (s surroundings) caFile() string         { return filepath.Join(s.dir, "ca.pem") }
func (s surroundings) wgetrc() string         { return filepath.Join(s.dir, "wgetrc") }
func (s surroundings) stateDir() string       { return filepath.Join(s.dir, "state") }
func (s surroundings) javaTrustStore() string { return filepath.Join(s.dir, "ca.p12") }

func (s surroundings) remove() {
	if s.stage != nil {
		s.stage.states.Delete(s.stateDir())
	}
	_ = os.RemoveAll(s.dir) // a file that cannot be removed is no reason to lose a verdict
}

// addValues adds the placeholders that every command has.
func (s surroundings) addValues(v values) {
	v["{proxy}"], v["{ca_file}"], v[statePlaceholder] = s.proxy, s.caFile(), s.stateDir()
}

// startShell runs a script. In a private network, address is where it will listen, if anywhere.
func (s surroundings) startShell(script Script, env []string, address string) (*process.Process, error) {
	options := s.options
	if options.Network != nil {
		network := *options.Network
		network.Service, options.Network = address, &network
	}
	return options.StartShell(script.Line, script.Dir, env...)
}

// wait lets time pass for the programs: on their clock, if they have one.
func (s surroundings) wait(ctx context.Context, d time.Duration) error {
	if d > 0 && s.options.Clock != nil {
		return s.stage.setClock(ctx, s.stage.Now().Add(d))
	}
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return context.Cause(ctx)
}

func (s surroundings) stampFiles() {
	if s.options.Clock != nil {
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

// environment adds what leads to the fake web.
func (s surroundings) environment() []string {
	env := s.withoutProxy()
	for _, name := range []string{"SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS", "PERL_LWP_SSL_CA_FILE"} {
		env = append(env, name+"="+s.caFile())
	}
	// wget has no variable for a CA. This file leaves the user's own .wgetrc in force.
	env = append(env, "SYSTEM_WGETRC="+s.wgetrc(), "SYSTEM_WGET2RC="+s.wgetrc())
	if s.options.Network != nil {
		return append(env, "JAVA_TOOL_OPTIONS="+os.Getenv("JAVA_TOOL_OPTIONS")+` "-Djavax.net.ssl.trustStore=`+s.javaTrustStore()+`"`)
	}
	for _, name := range proxyVariables { // curl and wget read http_proxy in lower case alone
		env = append(env, name+"="+s.proxy, strings.ToUpper(name)+"="+s.proxy)
	}
	return append(env, "NODE_USE_ENV_PROXY=1")
}

var (
	// systemBundles are where Debian and Alpine, and Fedora, keep the trusted certificates.
	systemBundles = []string{"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt"}
	// browserFolders are where Chromium and its kin look for an administrator's policies.
	browserFolders = []string{"/etc/chromium", "/etc/chromium-browser", "/etc/opt/chrome", "/etc/opt/chrome_for_testing", "/etc/opt/edge"}
)

// trustFiles writes the CA for the programs that read no variable for one. It
// maps the paths at which they must see those files to the files.
func (s surroundings) trustFiles(caPEM string) (map[string]string, error) {
	block, _ := pem.Decode([]byte(caPEM))
	if block == nil {
		return nil, errors.New("the fake web's CA is not in PEM")
	}
	ca, err := x509.ParseCertificate(block.Bytes)
	if err != nil {
		return nil, err
	}
	store, err := pkcs12.Passwordless.EncodeTrustStore([]*x509.Certificate{ca}, "")
	if err != nil {
		return nil, err
	}
	policy, _ := json.Marshal(map[string][][]byte{"CACertificates": {ca.Raw}}) // in base64, as the policy wants
	policyFile := filepath.Join(s.dir, "policy.json")

	files := map[string]string{}
	for _, bundle := range systemBundles {
		if _, err := os.Stat(bundle); err == nil {
			files[bundle] = s.caFile()
		}
	}
	for _, folder := range browserFolders {
		files[folder+"/policies/managed/conformance.json"] = policyFile
	}
	return files, cmp.Or(os.WriteFile(s.javaTrustStore(), store, 0o600), os.WriteFile(policyFile, policy, 0o600))
}
