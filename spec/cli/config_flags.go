package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/nodionbot/conformance/spec/internal/drive/config"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
)

// configFlags name the file that describes a service, and stands in for other flags.
type configFlags struct {
	path string
	// file is empty without the flag.
	file config.File
	// used names the flags that took their values from the file.
	used []string
	// err waits for validate, so that a run can clear its reports first.
	err error
}

func (f *configFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.path, "config", "", "take the service, and any flags that are not given, from this `FILE`; see 'conformance init'")
	_ = cmd.MarkFlagFilename("config", "yaml", "yml")
	cmd.PreRun = func(cmd *cobra.Command, _ []string) {
		if f.path != "" {
			f.err = f.load(cmd)
		}
	}
}

// targetKinds are the flags that name a target, each with those that make sense only beside it.
var targetKinds = map[string][]string{
	"target": {"start"},
	"exec":   nil,
	"mcp":    {"mcp-tool", "mcp-url-arg", "mcp-args", "http-header"},
	"http":   {"start", "http-body", "http-text", "http-header"},
}

func (f *configFlags) load(cmd *cobra.Command) error {
	file, err := config.Load(f.path, fileFlags(cmd.Root()))
	if err != nil {
		return fmt.Errorf("--config: %w", err)
	}
	f.file = *file
	overruled := f.overruled(cmd.Flags())
	for _, setting := range file.Settings {
		flag := cmd.Flags().Lookup(setting.Flag)
		if flag == nil || flag.Changed || slices.Contains(overruled, setting.Flag) { // one file serves several commands
			continue
		}
		for _, value := range setting.Values {
			if flag.Value.Set(value) != nil { // its error would quote a value that may be a secret
				return fmt.Errorf("--config: %s: expected a value of the type %s, as for --%s", setting.Position, flag.Value.Type(), flag.Name)
			}
		}
		// Unlike FlagSet.Set, this hides the flag from Visit, so a rerun command names only the file.
		flag.Changed, f.used = len(setting.Values) > 0, append(f.used, flag.Name)
	}
	return nil
}

// overruled gives the settings that cannot stand beside the flags that were given.
// A target on the command line replaces the file's service too.
func (f *configFlags) overruled(given *pflag.FlagSet) (names []string) {
	inFile := func(name string) bool {
		return slices.ContainsFunc(f.file.Settings, func(s config.Setting) bool { return s.Flag == name })
	}
	if given.Changed("profile") || given.Changed("policy") {
		names = append(names, "profile", "policy")
	}
	if given.Changed("policy") {
		names = append(names, "token")
	}
	for kind := range targetKinds {
		if !given.Changed(kind) || inFile(kind) {
			continue
		}
		f.file.Service = nil
		for other, dependents := range targetKinds {
			names = append(append(names, other), dependents...)
		}
	}
	return names
}

// script gives a command, which runs in the file's folder if it came from there.
func (f *configFlags) script(flag, line string) target.Script {
	if slices.Contains(f.used, flag) {
		return target.Script{Line: line, Dir: f.file.Dir}
	}
	return target.Script{Line: line}
}

// fileFlags describes the flags of every command that takes --config. A flag
// whose value is called FILE or DIR in its usage is a path.
func fileFlags(root *cobra.Command) (flags []config.Flag) {
	seen := map[string]bool{"config": true, "help": true}
	for _, cmd := range root.Commands() {
		if cmd.Flags().Lookup("config") == nil {
			continue
		}
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if !seen[flag.Name] {
				_, repeats := flag.Value.(pflag.SliceValue)
				_, usage := pflag.UnquoteUsage(flag)
				seen[flag.Name], flags = true, append(flags, config.Flag{Name: flag.Name, Usage: usage, Kind: kindOf(flag), Repeats: repeats})
			}
		})
	}
	return flags
}

func kindOf(flag *pflag.Flag) config.Kind {
	switch value, _ := pflag.UnquoteUsage(flag); {
	case flag.Name == "start":
		return config.Shell
	case value == "FILE" || value == "DIR":
		return config.Path
	case value == "JSON":
		return config.JSON
	case flag.Value.Type() == "bool":
		return config.Bool
	case strings.Contains(flag.Value.Type(), "int") || strings.Contains(flag.Value.Type(), "float"):
		return config.Number
	}
	return config.Text
}

func newInitCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init [FILE]",
		Short: "Write a file that describes your service, for --config",
		Long: `Write a file that describes your service, for --config: conformance.yaml, or FILE.
No existing file is replaced.`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			path := append(args, "conformance.yaml")[0]
			if strings.TrimSpace(path) == "" {
				return errors.New("the file's name is empty")
			}
			if err := writeNew(path, config.Template, 0o666); err != nil {
				return err
			}
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s. Fill in your service's command and calls, and then: conformance doctor --config %s\n", path, shellWord(path))
			return err
		},
	}
}
