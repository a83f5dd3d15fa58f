package process

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/nodionbot/conformance/spec/internal/drive/privatenet"
)

const (
	probeSleep  = 24 * time.Hour
	probeWithin = time.Minute
)

// runProbe is the program of the checks. It prints a line for each thing that works.
func runProbe() {
	if address := os.Args[1]; address != "" {
		if _, err := net.Dial("tcp", address); err != nil {
			fmt.Println(err)
		}
	} else {
		timer := time.NewTimer(probeSleep)
		fmt.Println(time.Now().UTC().Format(time.DateOnly))
		<-timer.C
	}
	fmt.Println("done")
	syscall.Exit(0)
}

// CheckClock makes sure that this machine lets a program's clock be moved: a
// probe must see the mock date, and wake from a day's sleep when it changes.
func CheckClock(ctx context.Context) error {
	start := time.Date(2001, time.February, 3, 0, 0, 0, 0, time.UTC)
	clock, err := NewClock(start)
	if err != nil {
		return err
	}
	defer clock.Remove()
	return Options{Clock: clock}.probe(ctx, "", func(expect func(string) error) error {
		if err := expect(start.Format(time.DateOnly)); err != nil {
			return err
		}
		woke := make(chan error, 1)
		go func() { woke <- expect("done") }()
		for { // on a very busy machine, the probe may not be asleep yet at the first jump
			if err := clock.Set(ctx, clock.Now().Add(probeSleep)); err != nil {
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
	return Options{Network: network}.probe(ctx, proxy.Addr().String(), func(expect func(string) error) error { return expect("done") })
}

func (o Options) probe(ctx context.Context, address string, check func(expect func(line string) error) error) error {
	output, stdout, err := os.Pipe()
	if err != nil {
		return err
	}
	defer output.Close()
	p, err := o.Start(&exec.Cmd{Path: ownProgram, Args: []string{probeName, address}, Stdout: stdout})
	_ = stdout.Close()
	if err != nil {
		return err
	}
	defer p.Stop()
	ctx, cancel := context.WithTimeout(ctx, probeWithin)
	defer cancel()
	defer context.AfterFunc(ctx, p.Stop)()
	lines := bufio.NewScanner(output)
	return check(func(want string) error {
		if lines.Scan(); lines.Text() != want {
			p.Stop()
			return fmt.Errorf("a trial program printed %q, not %q %s", lines.Text(), want, p.Output())
		}
		return nil
	})
}
