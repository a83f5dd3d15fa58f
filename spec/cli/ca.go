package cli

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/nodionbot/conformance/fakeweb"
)

// caFlags name the files of a CA that outlasts a run.
type caFlags struct{ cert, key string }

func (f *caFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.cert, "ca-cert", "", "the PEM `FILE` of the CA that signs the fake web's https origins")
	cmd.Flags().StringVar(&f.key, "ca-key", "", "the PEM `FILE` of that CA's private key")
	cmd.MarkFlagsRequiredTogether("ca-cert", "ca-key")
}

// load gives nil if no CA is named.
func (f *caFlags) load() (*tls.Certificate, error) {
	if f.cert == "" {
		return nil, nil
	}
	ca, err := tls.LoadX509KeyPair(f.cert, f.key)
	if err != nil {
		return nil, fmt.Errorf("--ca-cert and --ca-key: %w", err)
	}
	return &ca, nil
}

func newCACommand() *cobra.Command {
	var files caFlags
	cmd := &cobra.Command{
		Use:   "ca --ca-cert FILE --ca-key FILE",
		Short: "Make a CA for a service to trust before the run",
		Long: `Make a CA for a service that is started elsewhere, and so must trust the fake web
before the run. Give the service the certificate, and "run" both files.
The CA can vouch only for names under .test. No existing file is replaced.`,
		Example: "  conformance ca --ca-cert ca.pem --ca-key ca-key.pem",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := requireValues(cmd); err != nil {
				return err
			}
			return files.create()
		},
	}
	files.register(cmd)
	cmd.MarkFlagsOneRequired("ca-cert", "ca-key")
	return cmd
}

func (f *caFlags) create() error {
	ca, err := fakeweb.NewCA("test")
	if err != nil {
		return err
	}
	key, err := x509.MarshalPKCS8PrivateKey(ca.PrivateKey)
	if err != nil {
		return err
	}
	if err := writeNewPEM(f.key, "PRIVATE KEY", key, 0o600); err != nil {
		return err
	}
	if err := writeNewPEM(f.cert, "CERTIFICATE", ca.Certificate[0], 0o644); err != nil {
		return errors.Join(err, os.Remove(f.key))
	}
	return nil
}

func writeNewPEM(path, kind string, der []byte, mode os.FileMode) error {
	return writeNew(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), mode)
}

// writeNew writes a file that must not exist yet.
func writeNew(path string, content []byte, mode os.FileMode) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}
