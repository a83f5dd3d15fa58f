//go:build linux && amd64

package main_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
)

// deniedByDocker are the calls of the harness that Docker's default profile
// refuses to a container without CAP_SYS_ADMIN and CAP_SYS_PTRACE.
var deniedByDocker = []string{"pidfd_getfd", "unshare", "setns", "mount", "mount_setattr", "umount2", "pivot_root", "io_uring_setup"}

// inContainer runs the command under runc, as a user without privileges, in an
// image that has the machine's /usr, the harness, and whatever lies in root.
func inContainer(root string, args ...string) *gexec.Session {
	GinkgoHelper()
	type object = map[string]any
	bind := func(source, destination string) object {
		return object{"type": "bind", "source": source, "destination": destination, "options": []string{"bind", "ro"}}
	}
	config, err := json.Marshal(object{
		"ociVersion": "1.0.2",
		"root":       object{"path": root},
		"process": object{
			"args": append([]string{"/conformance"}, args...), "cwd": "/", "env": []string{"PATH=/usr/bin", "HOME=/"},
			"user": object{"uid": 1000, "gid": 1000}, "capabilities": object{},
		},
		"mounts": []object{
			{"type": "proc", "destination": "/proc"}, {"type": "tmpfs", "destination": "/dev"},
			bind("/usr", "/usr"), bind(conformanceBinary, "/conformance"),
		},
		"linux": object{
			"namespaces": []object{{"type": "pid"}, {"type": "mount"}, {"type": "network"}, {"type": "ipc"}},
			"seccomp":    object{"defaultAction": "SCMP_ACT_ALLOW", "syscalls": []object{{"names": deniedByDocker, "action": "SCMP_ACT_ERRNO"}}},
		},
	})
	Expect(err).NotTo(HaveOccurred())
	bundle := filepath.Dir(tempFile("config.json", string(config)))
	runc, name := []string{"--root", filepath.Join(bundle, "state")}, filepath.Base(bundle)
	DeferCleanup(func() { _ = exec.Command("runc", append(runc, "delete", "--force", name)...).Run() }) // it is gone, unless the spec timed out
	return launch("runc", append(runc, "run", "--bundle", bundle, name)...).Wait()
}

var _ = Describe("--clock in a container", func() {
	It("moves the timerfd of a program on musl, with no added rights", func() {
		if need("runc"); os.Geteuid() != 0 {
			Skip("runc needs root")
		}
		root := GinkgoT().TempDir()
		for _, name := range []string{"bin", "lib", "lib64"} {
			Expect(os.Symlink("usr/"+name, filepath.Join(root, name))).To(Succeed())
		}
		Expect(os.Mkdir(root+"/tmp", 0o700)).To(Succeed())
		Expect(os.Chmod(root+"/tmp", 0o777)).To(Succeed())
		Expect(os.Chmod(root, 0o755)).To(Succeed())
		compile("musl-gcc", "-o", root+"/fetcher", source("fetcher.c"))

		cases := slices.Concat(beforeEnd, afterEnd, []string{backgroundCase})
		Expect(inContainer(root, append([]string{"run", "--case", strings.Join(cases, ",")}, correct.flags("/fetcher")...)...)).To(passes(len(cases)))
		eager := correct
		eager.refresh = 1
		Expect(inContainer(root, append([]string{"run", "--case", backgroundCase}, eager.flags("/fetcher")...)...)).To(gexec.Exit(1))
	})
})
