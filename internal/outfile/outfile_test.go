package outfile_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/internal/outfile"
)

func TestOutfile(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "outfile")
}

var _ = Describe("an output file", func() {
	var dir string
	BeforeEach(func() {
		dir = GinkgoT().TempDir()
		GinkgoT().Chdir(dir)
		Expect(os.WriteFile("input", []byte("precious"), 0o600)).To(Succeed())
	})

	It("spares an input under any name", func() {
		Expect(os.Link("input", "hard")).To(Succeed())
		Expect(os.Symlink("input", "soft")).To(Succeed())
		for _, name := range []string{"input", "./input", filepath.Join(dir, "input"), "hard", "soft"} {
			Expect(outfile.Empty(name, "", "other", "input")).To(MatchError(name + " is named twice, and would be overwritten"))
		}
		Expect(os.ReadFile("input")).To(BeEquivalentTo("precious"))
	})

	It("knows two names of a file that does not exist yet", func() {
		Expect(outfile.Empty("new", filepath.Join(dir, "new"))).To(HaveOccurred())
		Expect("new").NotTo(BeAnExistingFile())
	})

	It("creates any other file, and lets a device be named twice", func() {
		for _, name := range []string{"output", os.DevNull} {
			Expect(outfile.Empty(name, "input", "absent", os.DevNull)).To(Succeed())
			Expect(name).To(BeAnExistingFile())
		}
	})

	It("stays as it was when its writing fails", func() {
		Expect(outfile.Replace("input", func(w io.Writer) error {
			_, _ = w.Write(make([]byte, 1<<16))
			return errors.New("the disk is full")
		})).To(MatchError("the disk is full"))
		Expect(os.ReadFile("input")).To(BeEquivalentTo("precious"))
		Expect(os.ReadDir(".")).To(HaveLen(1))
	})

	It("is added to, and never replaced, if it is standard output", func() {
		log, err := os.OpenFile("input", os.O_WRONLY|os.O_APPEND, 0)
		Expect(err).NotTo(HaveOccurred())
		defer log.Close()
		defer func(usual *os.File) { os.Stdout = usual }(os.Stdout)
		os.Stdout = log
		Expect(outfile.Empty("input")).To(Succeed())
		Expect(outfile.Replace("input", func(w io.Writer) error {
			_, err := io.WriteString(w, " report")
			return err
		})).To(Succeed())
		Expect(os.ReadFile("input")).To(BeEquivalentTo("precious report"))
	})

	It("keeps its mode, and a link to it", func() {
		Expect(os.Symlink("input", "soft")).To(Succeed())
		Expect(outfile.Replace("soft", func(w io.Writer) error {
			_, err := io.WriteString(w, "new")
			return err
		})).To(Succeed())
		Expect(os.ReadFile("input")).To(BeEquivalentTo("new"))
		Expect(os.Stat("input")).To(HaveField("Mode()", os.FileMode(0o600)))
	})
})
