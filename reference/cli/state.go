package cli

import (
	"context"
	"errors"
	"fmt"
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
}

// register gives the flags to cmd and its subcommands.
func (f *stateFlags) register(cmd *cobra.Command) {
	flags := cmd.PersistentFlags()
	flags.Var(&f.dir, "state", "keep the state in the folder `DIR` (default $"+stateVariable+", else your state folder)")
	flags.Var(&f.redisURL, "redis", "keep the state in the Redis at `URL`, for a fleet (default $"+redisVariable+")")
	flags.BoolVar(&f.mustExist, "require-state", false, "fail if there is no state yet, instead of starting a new one")
	cobra.CheckErr(cmd.MarkPersistentFlagDirname("state"))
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

func (f *stateFlags) open(ctx context.Context) (*store.Handle, error) {
	dir, redisURL, err := f.location()
	switch {
	case err != nil:
		return nil, err
	case dir != "" && f.mustExist:
		return sqlitestore.OpenExisting(dir)
	case dir != "":
		return sqlitestore.Open(dir)
	}
	silenceRedis()
	if f.mustExist {
		return redisstore.OpenExisting(ctx, redisURL)
	}
	return redisstore.Open(ctx, redisURL)
}

// recover ends a state's loss, after refill if there is one.
func (f *stateFlags) recover(ctx context.Context, refill func(*store.Handle) error) error {
	dir, redisURL, err := f.location()
	if err != nil {
		return err
	}
	if f.mustExist {
		if err := f.use(ctx, func(store.Store) error { return nil }); errors.Is(err, store.ErrNoState) {
			return err
		}
	}
	if dir != "" {
		return sqlitestore.Recover(dir, refill)
	}
	silenceRedis()
	return redisstore.Recover(ctx, redisURL, refill)
}

// manage is use for a command that is meant for the servers' state. In a mistyped
// or forgotten location, a block would bind no server and the log would deny every request.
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
	err = work(store.Unwrap(state))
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
