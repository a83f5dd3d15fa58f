//go:build !(linux && amd64)

package process

import (
	"context"
	"fmt"
	"os/exec"
	"runtime"
)

var errUnsupported = fmt.Errorf("it needs Linux on amd64, and this is %s on %s", runtime.GOOS, runtime.GOARCH)

func (Options) supervise(*exec.Cmd) (*Process, error) { return nil, errUnsupported }

// CheckClock makes sure that this machine lets a program's clock be moved.
func CheckClock(context.Context) error { return errUnsupported }

// CheckNetwork makes sure that this machine lets a program have a private network.
func CheckNetwork(context.Context) error { return errUnsupported }
