//go:build !(linux && amd64)

package process

import (
	"context"
	"fmt"
	"os"
	"runtime"

	"github.com/nodionbot/conformance/spec/internal/drive/throwaway"
)

var errUnsupported = fmt.Errorf("it needs Linux on amd64, and this is %s on %s", runtime.GOOS, runtime.GOARCH)

var spawnPlainly = spawnDirectly

// No link is ever made here.
type link struct{}

func newLink(Options, func(Observations)) (*link, error) { return nil, errUnsupported }

func (*link) spawn(Command, [3]*os.File) (int, func() error, error) { return 0, nil, errUnsupported }
func (*link) atRest() <-chan struct{}                               { return nil }
func (*link) failure() error                                        { return errUnsupported }
func (*link) pid() int                                              { return 0 }
func (*link) close()                                                {}

// CheckClock makes sure that this machine lets a program's clock be moved.
func CheckClock(context.Context) error { return errUnsupported }

// CheckNetwork makes sure that this machine lets a program have a private network.
func CheckNetwork(context.Context) error { return errUnsupported }

// FindThrowaway gives the best way in which this machine keeps a program's changes from lasting.
func FindThrowaway(context.Context) (throwaway.Method, error) { return throwaway.None, errUnsupported }
