package process

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/nodionbot/conformance/spec/internal/drive/privatenet"
	"github.com/nodionbot/conformance/spec/internal/drive/throwaway"
)

const (
	probeSleep  = 24 * time.Hour
	probeWithin = time.Minute
)

// runProbe is the program of the checks. It prints a line for each thing that works.
func runProbe() {
	var err error
	switch trial, argument := os.Args[1], os.Args[2]; trial {
	case "dial":
		_, err = net.Dial("tcp", argument)
	case "remove":
		// Being refused is fine, since Landlock does that. "Read-only file system" is an error: no
		// overlay could be mounted.
		if err = os.Remove(argument); errors.Is(err, fs.ErrPermission) {
			err = nil
		}
	default:
		timer := time.NewTimer(probeSleep)
		fmt.Println(time.Now().UTC().Format(time.DateOnly))
		<-timer.C
	}
	if err != nil {
		fmt.Println(err)
	}
	fmt.Println("done")
	syscall.Exit(0)
}

var probeStart = time.Date(2001, time.February, 3, 0, 0, 0, 0, time.UTC)

// CheckClock makes sure that this machine lets a program's clock be moved: a
// probe must see the mock date, and wake from a day's sleep when it changes.
func CheckClock(ctx context.Context) error {
	return probe(ctx, Options{Clock: probeStart}, "sleep", "", func(s *Supervisor, expect func(string) error) error {
		if err := expect(probeStart.Format(time.DateOnly)); err != nil {
			return err
		}
		woke := make(chan error, 1)
		go func() { woke <- expect("done") }()
		for { // on a very busy machine, the probe may not be asleep yet at the first jump
			if err := s.SetClock(ctx, s.Now().Add(probeSleep)); err != nil {
				return err
			}
			select {
			case err := <-woke:
				return err
			case <-time.After(time.Second):
			}
		}
	})
}

func expectDone(_ *Supervisor, expect func(string) error) error { return expect("done") }

// FindThrowaway gives the best way in which this machine keeps a program's
// changes from lasting: a file that a probe removes must still be there.
func FindThrowaway(ctx context.Context) (throwaway.Method, error) {
	canary, err := os.CreateTemp("", "conformance-")
	if err != nil {
		return throwaway.None, err
	}
	defer os.Remove(canary.Name())
	defer canary.Close()
	var causes []string
	for _, method := range []throwaway.Method{throwaway.Overlay, throwaway.Landlock} {
		err := probe(ctx, Options{Clock: probeStart, Files: throwaway.Config{Method: method}}, "remove", canary.Name(), expectDone)
		if err == nil {
			_, err = os.Stat(canary.Name())
			return method, err
		}
		causes = append(causes, fmt.Sprintf("%s: %v", method, err))
	}
	return throwaway.None, errors.New(strings.Join(causes, "; "))
}

// CheckNetwork makes sure that this machine lets a program have a private network:
// a probe must reach a listener outside it, which stands for the proxy.
func CheckNetwork(ctx context.Context) error {
	folder, err := os.MkdirTemp("", "conformance-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	proxy, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer proxy.Close()
	network := &privatenet.Config{Folder: folder, ProxyFile: filepath.Join(folder, "proxy")}
	if err := os.WriteFile(network.ProxyFile, []byte(proxy.Addr().String()), 0o600); err != nil {
		return err
	}
	return probe(ctx, Options{Network: network}, "dial", proxy.Addr().String(), expectDone)
}

func probe(ctx context.Context, o Options, trial, argument string, check func(s *Supervisor, expect func(line string) error) error) (err error) {
	if o.Files.Folder, err = NewFolder(); err != nil {
		return err
	}
	defer os.RemoveAll(o.Files.Folder)
	s, err := NewSupervisor(o)
	if err != nil {
		return err
	}
	defer s.Close()
	output, stdout, err := os.Pipe()
	if err != nil {
		return err
	}
	defer output.Close()
	p, err := s.Start(Command{Cmd: &exec.Cmd{Path: ownProgram, Args: []string{probeName, trial, argument}}, Output: stdout})
	_ = stdout.Close()
	if err != nil {
		return err
	}
	defer p.Stop()
	ctx, cancel := context.WithTimeout(ctx, probeWithin)
	defer cancel()
	defer context.AfterFunc(ctx, p.Stop)()
	lines := bufio.NewScanner(output)
	return check(s, func(want string) error {
		if lines.Scan(); lines.Text() != want {
			p.Stop()
			return cmp.Or(s.Err(), fmt.Errorf("a trial program printed %q, not %q %s", lines.Text(), want, p.Output()))
		}
		return nil
	})
}
