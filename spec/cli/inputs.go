package cli

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/nodionbot/conformance/spec/policy"
)

// inputFiles gives the files that the flags of cmd have it read or run, which
// no output may replace. The known-failing file is not among them, since one flag renews it.
func inputFiles(cmd *cobra.Command) []string {
	var files []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { // Visit would miss what --config has set
		if !flag.Changed {
			return
		}
		for _, value := range valuesOf(flag) {
			switch flag.Name {
			case "policy":
				p, _ := policy.Load(value) // a mistake in it is reported where it is used
				files = append(files, value, p.Signatures.KeysFile())
			case "config", "signing-key", "ca-cert", "ca-key", "tls-cert", "tls-key":
				files = append(files, value)
			case "fixtures":
				files = append(files, scenarioFiles(value)...)
			case "exec", "mcp", "start":
				files = append(files, strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(" \t\n'\"=", r) })...)
			}
		}
	})
	return files
}

func scenarioFiles(dir string) (files []string) {
	// The loader names whatever cannot be read.
	_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, _ fs.DirEntry, _ error) error {
		if slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(filepath.Ext(path))) {
			files = append(files, filepath.Join(dir, path))
		}
		return nil
	})
	return files
}
