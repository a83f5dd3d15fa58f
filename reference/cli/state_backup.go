package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/nodionbot/conformance/internal/outfile"
	"github.com/nodionbot/conformance/reference/internal/state/backup"
	"github.com/nodionbot/conformance/reference/internal/state/store"
)

func newBackupCommand(state *stateFlags) *cobra.Command {
	var withLog bool
	cmd := &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy the state to a new file, while the bot runs",
		Long: `Copy the state to a new file, while the bot runs.

The file has the blocks with their dates, proofs and notes, the ownership tokens,
the robots.txt copies and the request log. The FILE - is standard output.`,
		Example: `  nodionbot state backup monday.jsonl
  nodionbot state backup - --log=false | gzip > monday.jsonl.gz`,
		Args: exactlyOne("file"),
		RunE: func(cmd *cobra.Command, args []string) error {
			state.mustExist = true // or a mistyped folder would give a backup of nothing
			if err := state.checkNotOwnFile(args[0]); err != nil {
				return err
			}
			return state.use(cmd.Context(), func(s store.Store) error {
				var counts backup.Counts
				err := writeNew(cmd, args[0], func(w io.Writer) (err error) {
					counts, err = backup.Write(cmd.Context(), w, s, withLog)
					return err
				})
				if err == nil {
					cmd.PrintErrf("Backed up: %s.\n", counts)
				}
				return err
			})
		},
	}
	cmd.Flags().BoolVar(&withLog, "log", true, "include the request log, which is most of the state")
	return cmd
}

// writeNew gives a file its name only once it is whole, and replaces none.
func writeNew(cmd *cobra.Command, path string, write func(io.Writer) error) error {
	if path == "-" {
		return write(cmd.OutOrStdout())
	}
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists, and a backup replaces no file: give a new name", path)
	}
	file, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".partial-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(write(file), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// checkNotOwnFile refuses a path that the state's folder uses, or may.
func (f *stateFlags) checkNotOwnFile(path string) error {
	dir, _, err := f.location()
	if dir == "" {
		return err
	}
	own := []string{filepath.Join(dir, "seal.json"), filepath.Join(dir, "lost.json")}
	for _, name := range []string{"state.db", "log.db", "values.db"} {
		for _, suffix := range []string{"", "-wal", "-shm", "-journal"} {
			own = append(own, filepath.Join(dir, name+suffix))
		}
	}
	if outfile.Check(path, own...) != nil {
		return fmt.Errorf("%s is a file of the state itself: give another name", path)
	}
	return nil
}

func newRestoreCommand(state *stateFlags) *cobra.Command {
	return &cobra.Command{
		Use:   "restore FILE",
		Short: "Add a backup to a state of any kind, and end its loss",
		Long: `Add a backup to a state of any kind, and end its loss.

Nothing is removed from the state, and a damaged file changes nothing. Servers that
refuse a lost state go on once all of the backup is in. The FILE - is standard input.`,
		Example: `  nodionbot state restore monday.jsonl
  nodionbot state backup - --state /srv/nodionbot | nodionbot state restore - --redis redis://redis.internal`,
		Args: exactlyOne("file"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := state.checkNotOwnFile(args[0]); err != nil {
				return err
			}
			state.makeAnywhere = true
			return withRereadable(cmd, args[0], func(file io.ReadSeeker) error {
				counts, err := backup.Check(file)
				if err != nil {
					return fmt.Errorf("nothing was restored: %s: %w", args[0], err)
				}
				if _, err := file.Seek(0, io.SeekStart); err != nil {
					return err
				}
				refill := func(h *store.Handle) error { return backup.Restore(cmd.Context(), file, store.Unwrap(h)) }
				if err := state.recover(cmd.Context(), refill); err != nil {
					return err
				}
				fmt.Fprintf(cmd.OutOrStdout(), "Restored: %s.\n", counts)
				return checkState(cmd, state)
			})
		},
	}
}

// withRereadable calls use with the file at path, or with a private copy if that is a pipe.
func withRereadable(cmd *cobra.Command, path string, use func(io.ReadSeeker) error) error {
	input, err := openInput(cmd, path)
	if err != nil {
		return err
	}
	defer input.Close()
	if file, ok := input.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return use(file)
		}
	}
	spool, err := os.CreateTemp("", "nodionbot-restore-*")
	if err != nil {
		return err
	}
	defer os.Remove(spool.Name())
	defer spool.Close()
	size, err := io.Copy(spool, input)
	if err != nil {
		return err
	}
	return use(io.NewSectionReader(spool, 0, size))
}
