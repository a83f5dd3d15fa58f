package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/nodionbot/conformance/spec/protocol"
)

// startUntil starts cmd, and returns its first line of output that holds ready.
func startUntil(cmd *exec.Cmd, ready string) (line string, stop func(), err error) {
	out, err := cmd.StdoutPipe()
	if err != nil {
		return "", nil, err
	}
	cmd.Stderr = os.Stderr
	if err := cmd.Start(); err != nil {
		return "", nil, err
	}
	stop = func() {
		_ = cmd.Process.Kill() // it may have ended by itself
		_ = cmd.Wait()
	}
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if strings.Contains(strings.ToLower(lines.Text()), ready) {
			go io.Copy(io.Discard, out) //nolint:errcheck // it only keeps the pipe from filling up
			return lines.Text(), stop, nil
		}
	}
	stop()
	return "", nil, fmt.Errorf("%s did not start", cmd)
}

func serveThroughput(m meter) ([]row, error) {
	nodionbot, err := build("nodionbot")
	defer os.RemoveAll(nodionbot.dir)
	if err != nil {
		return nil, err
	}
	onSQLite, sqliteErr := serveOn(m, nodionbot, "SQLite", "--state="+nodionbot.dir)
	always, alwaysErr := serveOnRedis(m, nodionbot, "always")
	everysec, everysecErr := serveOnRedis(m, nodionbot, "everysec")
	return []row{onSQLite, always, everysec}, errors.Join(sqliteErr, alwaysErr, everysecErr)
}

func serveOnRedis(m meter, nodionbot program, fsync string) (row, error) {
	socket := filepath.Join(nodionbot.dir, fsync+".sock")
	_, stop, err := startUntil(exec.Command("redis-server", "--port", "0", "--unixsocket", socket, "--dir", nodionbot.dir,
		"--save", "", "--appendonly", "yes", "--appendfilename", fsync+".aof", "--appendfsync", fsync), "ready to accept")
	if err != nil {
		return nil, err
	}
	defer stop()
	return serveOn(m, nodionbot, "Redis, `appendfsync "+fsync+"`", "--redis=unix://"+socket)
}

func serveOn(m meter, nodionbot program, storeName, storeFlag string) (row, error) {
	if said, err := exec.Command(nodionbot.path, "state", "init", storeFlag).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w: %s", err, said)
	}
	server, stop, err := startUntil(exec.Command(nodionbot.path, "serve", "--listen=127.0.0.1:0", "--allow-private", "--log-level=warn", storeFlag), "http://")
	if err != nil {
		return nil, err
	}
	defer stop()
	client := &http.Client{Transport: peerTransport()}
	s := newPlainSite()
	defer s.Close()
	c, err := m.compare(load(s.urls, through(client, server)), load(s.urls, bare(client)))
	perSecond := func(c cost) string { return fmt.Sprintf("%.0f", fetchesInTurn/c.time.Seconds()) }
	return row{storeName, perSecond(c.a), perSecond(c.b), times(c.timeRatio)}, err
}

func through(client *http.Client, server string) fetch {
	return func(url string) (string, error) {
		call, err := json.Marshal(map[string]string{"url": url})
		if err != nil {
			return "", err
		}
		resp, err := client.Post(server+"/v1/fetch", "application/json", bytes.NewReader(call))
		if err != nil {
			return "", err
		}
		defer resp.Body.Close()
		reply, err := io.ReadAll(resp.Body)
		var result protocol.Result
		if err != nil || resp.StatusCode != http.StatusOK || json.Unmarshal(reply, &result) != nil {
			return "", errors.Join(err, fmt.Errorf("serve answered %s: %q", resp.Status, reply))
		}
		return textOf(result)
	}
}
