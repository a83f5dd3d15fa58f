package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/redis/go-redis/v9/logging"
	"github.com/spf13/cobra"

	"github.com/nodionbot/conformance/reference/internal/state/store"
	"github.com/nodionbot/conformance/reference/internal/terminal"
	"github.com/nodionbot/conformance/reference/redisstore"
	"github.com/nodionbot/conformance/reference/sqlitestore"
)

const (
	stateVariable = "NODIONBOT_STATE"
	redisVariable = "NODIONBOT_REDIS"
)

// stateFlags says where a command's state is kept.
type stateFlags struct {
	dir, redisURL nonEmpty
	mustExist     bool
	allowVolatile bool
	// makeAnywhere is for the commands whose job it is to make a state.
	makeAnywhere bool
	// warn shows a warning about the store. It is nil for a command that logs them itself.
	warn func(text string)
}

// register gives the flags to cmd and its subcommands.
func (f *stateFlags) register(cmd *cobra.Command) {
	flags := cmd.PersistentFlags()
	flags.Var(&f.dir, "state", "keep the state in the folder `DIR` (default $"+stateVariable+", else your state folder)")
	flags.Var(&f.redisURL, "redis", "keep the state in the Redis at `URL`, for a fleet (default $"+redisVariable+")")
	flags.BoolVar(&f.mustExist, "require-state", false, "make no new state, not even in an empty folder or the default one")
	flags.BoolVar(&f.allowVolatile, "allow-volatile", false, "accept a Redis that can evict or has no append-only file, and so can forget blocks")
	cobra.CheckErr(cmd.MarkPersistentFlagDirname("state"))
	f.warn = func(text string) { cmd.PrintErrln("Warning:", terminal.Line(text)) }
}

// forServer adapts the flags to a server that listens on addr. One that other hosts can reach
// makes no state: an empty folder may be a volume that failed to mount.
func (f *stateFlags) forServer(addr *net.TCPAddr) {
	f.mustExist, f.warn = f.mustExist || !addr.IP.IsLoopback(), nil
}

// The Redis client would print each failed dial; the errors that we report say as much.
var silenceRedis = sync.OnceFunc(logging.Disable)

// location returns either a folder or a Redis URL.
func (f *stateFlags) location() (dir, redisURL string, err error) {
	dir, redisURL = string(f.dir), string(f.redisURL)
	if dir == "" && redisURL == "" {
		dir, redisURL = os.Getenv(stateVariable), os.Getenv(redisVariable)
	}
	switch {
	case dir != "" && redisURL != "":
		return "", "", fmt.Errorf("the state has one location: give either --state ($%s) or --redis ($%s)", stateVariable, redisVariable)
	case dir != "" || redisURL != "":
		return dir, redisURL, nil
	}
	base, err := userStateDir()
	if err != nil {
		return "", "", fmt.Errorf("there is no state folder (%w): give --state DIR", err)
	}
	return filepath.Join(base, "nodionbot"), "", nil
}

// mayMake reports whether a new state may be made in dir, which is empty for Redis.
// A new state blocks nothing, so a mistyped location must not get one.
func (f *stateFlags) mayMake(dir string) bool {
	isDefault := f.dir == "" && os.Getenv(stateVariable) == ""
	return !f.mustExist && (f.makeAnywhere || dir != "" && (isDefault || sqlitestore.IsBlank(dir)))
}

func (f *stateFlags) open(ctx context.Context) (*store.Handle, error) {
	dir, redisURL, err := f.location()
	switch {
	case err != nil:
		return nil, err
	case dir != "" && f.mayMake(dir):
		return sqlitestore.Open(dir)
	case dir != "":
		return sqlitestore.OpenExisting(dir)
	}
	open := redisstore.OpenExisting
	if f.mayMake(dir) {
		open = redisstore.Open
	}
	silenceRedis()
	state, err := open(ctx, redisURL, f.redisOptions()...)
	return state, nameOverride(err)
}

func (f *stateFlags) redisOptions() []redisstore.Option {
	if f.allowVolatile {
		return []redisstore.Option{redisstore.AllowVolatile()}
	}
	return nil
}

func nameOverride(err error) error {
	if errors.Is(err, redisstore.ErrVolatile) {
		return fmt.Errorf("%w; or accept the risk with --allow-volatile", err)
	}
	return err
}

// recover ends a state's loss, after refill if there is one.
func (f *stateFlags) recover(ctx context.Context, refill func(*store.Handle) error) error {
	dir, redisURL, err := f.location()
	if err != nil {
		return err
	}
	if !f.mayMake(dir) {
		if state, err := f.open(ctx); err == nil {
			_ = state.Close() // nothing was written
		} else if errors.Is(err, store.ErrNoState) {
			return err
		}
	}
	if dir != "" {
		return sqlitestore.Recover(dir, refill)
	}
	silenceRedis()
	return nameOverride(redisstore.Recover(ctx, redisURL, refill, f.redisOptions()...))
}

// change is manage for a command that changes blocks or tokens. What work reports is
// printed only once the change is on disk.
func (f *stateFlags) change(cmd *cobra.Command, work func(s store.Store, report io.Writer) error) error {
	return f.manage(cmd, func(s store.Store) error {
		var report bytes.Buffer
		answer := work(s, &report)
		if answer != nil && report.Len() == 0 {
			return answer
		}
		if err := s.Sync(cmd.Context()); err != nil {
			return fmt.Errorf("the change is not yet safe, so run this again: %w", err)
		}
		_, err := report.WriteTo(cmd.OutOrStdout())
		return cmp.Or(err, answer)
	})
}

// manage is use for a command that is meant for the servers' state. It names a new state:
// if --state was forgotten, a block would bind no server and the log would deny every request.
func (f *stateFlags) manage(cmd *cobra.Command, work func(store.Store) error) error {
	return f.use(cmd.Context(), func(s store.Store) error {
		if location := s.Location(); location.New {
			cmd.PrintErrf("Starting a new state in %s. If the servers keep theirs elsewhere, give --state or --redis.\n", terminal.Line(location.Name))
		}
		return work(s)
	})
}

// A closeError says that a store lost what it was given as it closed.
type closeError struct{ error }

// use runs work on the store, and closes that.
func (f *stateFlags) use(ctx context.Context, work func(store.Store) error) error {
	state, err := f.open(ctx)
	if err != nil {
		return err
	}
	s := store.Unwrap(state)
	for _, warning := range s.Location().Warnings {
		if f.warn != nil {
			f.warn(warning)
		}
	}
	err = work(s)
	closeErr := state.Close()
	switch {
	case closeErr == nil:
		return err
	case errors.Is(err, errAnswerNo), ctx.Err() != nil:
		return closeError{closeErr}
	}
	return closeError{errors.Join(err, closeErr)}
}

func userStateDir() (string, error) {
	if dir := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(dir) {
		return dir, nil
	}
	switch runtime.GOOS {
	case "windows":
		return os.UserCacheDir() // %LocalAppData%, which does not roam
	case "darwin":
		return os.UserConfigDir()
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "state"), err
}
