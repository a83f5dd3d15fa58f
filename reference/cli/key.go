package cli

import (
	"crypto"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/nodionbot/conformance/internal/outfile"
	"github.com/nodionbot/conformance/reference/internal/fetch/signing"
	"github.com/nodionbot/conformance/spec/policy"
)

// signingKeys names the files of a bot's private keys.
type signingKeys []string

func (k *signingKeys) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar((*[]string)(k), "signing-key", nil,
		"sign each request with the private key in `FILE` (PEM, PKCS #8); any further key signs only the key directory")
}

func (k signingKeys) load() ([]crypto.Signer, error) {
	keys, err := signing.LoadKeys(k...)
	if err != nil {
		return nil, fmt.Errorf("--signing-key: %w", err)
	}
	return keys, nil
}

func newKeyCommand() *cobra.Command {
	var set keySetFile
	cmd := &cobra.Command{
		Use:   "key",
		Short: "Make and rotate the keys that sign requests",
		Long: `Make and rotate the keys that sign requests.

A private key goes to --signing-key. Its public half goes into a JWK Set, which a
policy names as signatures.keys. A key's id is its thumbprint. "key new" makes Ed25519
keys. "key add" also takes P-256, P-384 and RSA, which is far slower.

"serve" offers the set as a key directory, which each --signing-key signs, and which
sites may cache for an hour. So replace a key in three steps:

  1. Run "key new next.pem", and restart with --signing-key bot.pem --signing-key next.pem.
     The first key signs the requests.
  2. After an hour, restart with next.pem first.
  3. Once all replicas have, run "key remove" for the old key, and restart without it.`,
		Example: `  nodionbot key new bot.pem --keys keys.json
  nodionbot key list --keys keys.json
  nodionbot key remove --id ID --keys keys.json`,
		// Without these two, cobra would answer a mistyped subcommand with exit code 0.
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.PersistentFlags().StringVar(&set.path, "keys", "keys.json", "the `FILE` of the public JWK Set")

	var id string
	remove := &cobra.Command{
		Use: "remove", Short: "Take a key out of the set", Example: "  nodionbot key remove --id ID --keys keys.json", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return set.remove(id) },
	}
	remove.Flags().StringVar(&id, "id", "", "the key's `ID`, as 'key list' prints it") // no argument, since an id may begin with a hyphen
	_ = remove.MarkFlagRequired("id")
	cmd.AddCommand(remove, &cobra.Command{
		Use: "new FILE", Short: "Write a new Ed25519 key to FILE, add it to the set, and print its id",
		Example: "  nodionbot key new bot.pem --keys keys.json", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return set.addNew(args[0], cmd.OutOrStdout()) },
	}, &cobra.Command{
		Use: "add FILE", Short: "Add the public half of the private key in FILE to the set, and print its id",
		Example: "  nodionbot key add bot.pem --keys keys.json", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			keys, err := signing.LoadKeys(args[0])
			if err != nil {
				return err
			}
			return set.add(keys[0], cmd.OutOrStdout())
		},
	}, &cobra.Command{
		Use: "list", Short: "Print the id of each key in the set", Example: "  nodionbot key list --keys keys.json", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			err := set.read()
			for _, id := range set.ids {
				fmt.Fprintln(cmd.OutOrStdout(), id)
			}
			return err
		},
	})
	return cmd
}

// A keySetFile edits a JWK Set, and keeps the members that it does not know.
type keySetFile struct {
	path    string
	members map[string]any
	// keys[i] has the id ids[i].
	keys []any
	ids  []string
}

func (f *keySetFile) read() error {
	set, err := policy.LoadKeySet(f.path)
	if err != nil {
		return err
	}
	for _, k := range set.Keys {
		f.ids = append(f.ids, signing.PublishedID(k))
	}
	text, err := readSavedText(f.path)
	if err == nil {
		err = json.Unmarshal(text, &f.members)
	}
	if f.keys, _ = f.members["keys"].([]any); err == nil && len(f.keys) != len(f.ids) {
		return fmt.Errorf(`%s: its list must be called "keys", in lower case`, f.path)
	}
	return err
}

func (f *keySetFile) write() error {
	f.members["keys"] = f.keys
	text, err := json.MarshalIndent(f.members, "", "  ")
	if err != nil {
		return err
	}
	if _, err := policy.ParseKeySet(text); err != nil {
		return fmt.Errorf("%s is unchanged, since after that %w", f.path, err)
	}
	return outfile.Replace(f.path, func(w io.Writer) error {
		_, err := fmt.Fprintf(w, "%s\n", text)
		return err
	})
}

func (f *keySetFile) add(key crypto.Signer, out io.Writer) error {
	published, err := signing.Publish(key)
	if err != nil {
		return fmt.Errorf("the key %w", err)
	}
	if err := f.read(); errors.Is(err, fs.ErrNotExist) {
		f.members = map[string]any{}
	} else if err != nil {
		return err
	}
	if !slices.Contains(f.ids, published.ID) {
		f.keys = append(f.keys, published)
		if err := f.write(); err != nil {
			return err
		}
	}
	fmt.Fprintln(out, published.ID)
	return nil
}

// addNew never writes over a file, and leaves no key behind that is not in the set.
func (f *keySetFile) addNew(path string, out io.Writer) error {
	if err := outfile.Check(path, f.path); err != nil {
		return err
	}
	key, text, err := signing.NewKey()
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = f.add(key, out)
	}
	if err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

func (f *keySetFile) remove(id string) error {
	if err := f.read(); err != nil {
		return err
	}
	if !slices.Contains(f.ids, id) {
		return fmt.Errorf("%s has no key with that id; 'nodionbot key list' prints them", f.path)
	}
	for i, other := range slices.Backward(f.ids) {
		if other == id {
			f.keys = slices.Delete(f.keys, i, i+1)
		}
	}
	return f.write()
}
