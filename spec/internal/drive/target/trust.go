package target

import (
	"cmp"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"os"
	"path/filepath"

	"software.sslmate.com/src/go-pkcs12"
)

var (
	// systemBundles are where Debian and Alpine, and Fedora, keep the trusted certificates.
	systemBundles = []string{"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt"}
	// browserFolders are where Chromium and its kin look for an administrator's policies.
	browserFolders = []string{"/etc/chromium", "/etc/chromium-browser", "/etc/opt/chrome", "/etc/opt/chrome_for_testing", "/etc/opt/edge"}
)

// trustFiles writes the CA for the programs that read no variable for one. It
// maps the paths at which they must see those files to the files.
func (s *stage) trustFiles(caPEM string) (map[string]string, error) {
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
	policyFile, caFile := filepath.Join(s.dir, "policy.json"), filepath.Join(s.dir, "ca.pem")

	files := map[string]string{}
	for _, bundle := range systemBundles {
		if _, err := os.Stat(bundle); err == nil {
			files[bundle] = caFile
		}
	}
	for _, folder := range browserFolders {
		files[folder+"/policies/managed/conformance.json"] = policyFile
	}
	return files, cmp.Or(os.WriteFile(s.javaTrustStore(), store, 0o600), os.WriteFile(policyFile, policy, 0o600), os.WriteFile(caFile, []byte(caPEM), 0o600))
}

func (s *stage) javaTrustStore() string { return filepath.Join(s.dir, "ca.p12") }
