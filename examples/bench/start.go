package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
)

var earlierProgram = flag.String("earlier", "", "the `PATH` of an earlier nodionbot, to compare the time to start with")

// startTime runs a whole fetch of a small page, in which the start takes nearly all the time.
func startTime(m meter) ([]row, error) {
	if *earlierProgram == "" {
		fmt.Fprintln(os.Stderr, "  skipped: name a program with -earlier")
		return nil, nil
	}
	nodionbot, err := build("nodionbot")
	defer os.RemoveAll(nodionbot.dir)
	if err != nil {
		return nil, err
	}
	s := newPlainSite()
	defer s.Close()
	fetchWith := func(program, state string) work {
		_ = os.Mkdir(nodionbot.dir+"/"+state, 0o700) // the fetch fails without it
		return func() error {
			return exec.Command(program, "fetch", "--allow-private", "--state", nodionbot.dir+"/"+state, s.urls[0]).Run()
		}
	}
	c, err := m.compare(fetchWith(nodionbot.path, "ours"), fetchWith(*earlierProgram, "theirs"))
	return []row{speedRow("`nodionbot fetch` of a small page, from start to exit", "the earlier program", c, 1, 1)}, err
}
