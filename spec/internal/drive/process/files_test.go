//go:build linux && amd64

package process_test

import (
	"context"
	"os"
	"path/filepath"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/spec/internal/drive/process"
	"github.com/nodionbot/conformance/spec/internal/drive/throwaway"
)

var _ = DescribeTableSubtree("a program's changes to files", func(method throwaway.Method) {
	var (
		s              *process.Supervisor
		home, writable string
	)
	BeforeEach(func(ctx context.Context) {
		allowed(process.CheckClock(ctx))
		home, writable = must(filepath.EvalSymlinks(GinkgoT().TempDir())), must(filepath.EvalSymlinks(GinkgoT().TempDir()))
		GinkgoT().Setenv("HOME", home)
		GinkgoT().Setenv("XDG_CACHE_HOME", "")
		Expect(os.Mkdir(home+"/.cache", 0o700)).To(Succeed())
		Expect(os.WriteFile(home+"/precious", []byte("mine"), 0o600)).To(Succeed())
		var err error
		s, err = process.NewSupervisor(process.Options{Clock: start, Files: throwaway.Config{
			Method: method, Folder: must(filepath.EvalSymlinks(GinkgoT().TempDir())), Writable: []string{writable},
		}})
		allowed(err)
		DeferCleanup(s.Close)
	})
	sh := func(script string) *process.Process {
		GinkgoHelper()
		p := startWith(s, "sh", "-c", script, home, writable)
		Eventually(p.Done(), time.Minute).Should(BeClosed())
		return p
	}

	DescribeTable("do not last",
		func(script string) {
			before := must(os.Stat(home + "/precious"))
			sh(`cd "$0"; ` + script)
			Expect(os.Stat(home + "/precious")).To(And(HaveField("Mode()", before.Mode()), HaveField("ModTime()", before.ModTime())))
			Expect(os.ReadFile(home + "/precious")).To(BeEquivalentTo("mine"))
			Expect(os.ReadDir(home)).To(HaveLen(2))
		},
		Entry(nil, "find . -type f -mtime +30 -delete"),
		Entry(nil, "echo more >>precious"),
		Entry(nil, "echo more >>~/precious"),
		Entry(nil, `mv precious "$1"`),
		Entry(nil, `ln precious "$1/link" && echo more >>"$1/link"`),
		Entry(nil, "chmod 0 precious"),
		Entry(nil, "chmod 0 ~/precious"),
		Entry(nil, `python3 -c 'import os; os.utime(os.open("precious", os.O_RDONLY), (1, 1))'`),
		Entry(nil, "mkdir new"),
	)

	It("work in its home, cache and temporary folders, where the next program finds them", func() {
		const files = `~/new ~/.cache/bot/new "$TMPDIR/new"`
		Expect(sh(`mkdir ~/.cache/bot && for file in ` + files + `; do echo a >"$file" && chmod 600 "$file" 2>/dev/null || exit; done; echo >/dev/stderr`).Wait()).To(Succeed())
		Expect(sh(`cat ` + files + ` ~/precious`).Output()).To(Equal("a\na\na\nmine"))
		Expect(os.ReadDir(home + "/.cache")).To(BeEmpty())
	})

	It("seem to succeed where it prunes or touches a file", func() {
		Expect(sh(`chmod 400 "$0/precious" && rm -f "$0/precious"`).Wait()).To(Succeed())
	})

	It("last in a writable folder, and are noted", func() {
		Expect(sh(`cd "$1"; echo a >kept`).Wait()).To(Succeed())
		Expect(os.ReadFile(writable + "/kept")).To(BeEquivalentTo("a\n"))
		Expect(s.Observed().LastingFile).To(Equal(writable + "/kept"))
	})

	It("elsewhere either work or end the run", func() {
		err := sh(`echo a >"$0/new"`).Wait()
		Expect(err).To(map[throwaway.Method]OmegaMatcher{
			throwaway.Overlay:  Succeed(),
			throwaway.Landlock: MatchError(ContainSubstring("--writable " + home)),
		}[method])
	})
},
	Entry("in an overlay", throwaway.Overlay),
	Entry("under Landlock", throwaway.Landlock),
)
