package main

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// besidePlainLaunch judges the reference with --clock --intercept, and without, on
// the written cases that can be judged without. It is a hard test: the faster a program,
// the more the supervisor counts. A command starts for each call, so it plays every fourth case.
func besidePlainLaunch(m meter) ([]row, error) {
	conformance, err := build("conformance")
	defer os.RemoveAll(conformance.dir)
	if err != nil {
		return nil, err
	}
	nodionbot, err := build("nodionbot")
	defer os.RemoveAll(nodionbot.dir)
	if err != nil {
		return nil, err
	}
	const options = " --proxy {proxy} --ca-file {ca_file} --state {state}"
	var rows []row
	m.rounds = min(m.rounds, 3)
	for _, target := range [][]string{{"--mcp", nodionbot.path + " mcp" + options}, {"--exec", nodionbot.path + " fetch {url}" + options}} {
		cases, err := conformance.passedCases(slices.Concat(target, []string{"--class", "written"})...)
		if err != nil {
			return nil, err
		}
		if target[0] == "--exec" {
			var sample []string
			for four := range slices.Chunk(cases, 4) {
				sample = append(sample, four[0])
			}
			cases = sample
		}
		c, err := m.compare(conformance.passAll(cases, append(target, "--clock", "--intercept")...), conformance.passAll(cases, target...))
		if err != nil {
			return nil, err
		}
		rows = append(rows, speedRow(fmt.Sprintf("`%s` with `--clock --intercept`, %d cases", target[0], len(cases)), "the same without", c, 1, 0.5))
	}
	return rows, nil
}

// serviceBesideAdapter judges the same fetcher as a service under --clock and behind
// its adapter, on all cases that the service can play.
func serviceBesideAdapter(m meter) ([]row, error) {
	var programs []program
	for _, name := range []string{"conformance", "nodionbot"} {
		p, err := build(name)
		defer os.RemoveAll(p.dir)
		if err != nil {
			return nil, err
		}
		programs = append(programs, p)
	}
	conformance, nodionbot := programs[0], programs[1]
	service := filepath.Join(conformance.dir, "service")
	if _, err := output(exec.Command("go", "build", "-o", service, "./service")); err != nil {
		return nil, err
	}
	asService := []string{"--config", "service/conformance.yaml", "--start", "exec '" + service + "' 127.0.0.1:{port}"}
	cases, err := conformance.passedCases(asService...)
	if err != nil {
		return nil, err
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	address := free.Addr().String()
	if err := free.Close(); err != nil {
		return nil, err
	}
	asAdapter := []string{"--target", "http://" + address, "--start", "exec '" + nodionbot.path + "' adapter --listen " + address}
	m.rounds = min(m.rounds, 3)
	c, err := m.compare(conformance.passAll(cases, asService...), conformance.passAll(cases, asAdapter...))
	return []row{speedRow(fmt.Sprintf("a service under `--clock`, %d cases", len(cases)), "the same code behind an adapter", c, 1, 0.5)}, err
}

// passAll gives the work of a run in which each of the cases must pass.
func (p program) passAll(cases []string, args ...string) work {
	return func() error {
		passed, err := p.passedCases(slices.Concat(args, []string{"--case", strings.Join(cases, ",")})...)
		if err == nil && len(passed) != len(cases) {
			err = fmt.Errorf("%d cases passed, not %d", len(passed), len(cases))
		}
		return err
	}
}

// passedCases gives the ids of the cases that passed, in a run in which none may fail.
func (p program) passedCases(args ...string) (ids []string, err error) {
	file := filepath.Join(p.dir, "report.json")
	if _, err := output(exec.Command(p.path, append([]string{"run", "--strict", "--require", "none", "--json", file}, args...)...)); err != nil {
		return nil, err
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var report struct{ Cases []struct{ ID, Status string } }
	err = json.Unmarshal(data, &report)
	for _, c := range report.Cases {
		if c.Status == "passed" {
			ids = append(ids, c.ID)
		}
	}
	return ids, err
}
