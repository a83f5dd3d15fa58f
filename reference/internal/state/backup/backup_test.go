package backup_test

import (
	"context"
	"io"
	"strings"
	"testing"

	"github.com/nodionbot/conformance/reference/internal/testing/storetest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"github.com/nodionbot/conformance/reference/internal/state/backup"
	"github.com/nodionbot/conformance/reference/internal/state/store"
)

// Package storetest moves whole states between the stores.
func TestBackup(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "backup")
}

const (
	header = `{"nodionbot_backup":{"version":1}}` + "\n"
	block  = `{"block":{"domain":"a.test","note":"żółw"}}` + "\n"
	end    = `{"end":{"blocks":1}}` + "\n"
)

var _ = It("restores a file however it was saved", func(ctx context.Context) {
	crlf := strings.ReplaceAll(header+" \n"+block+end+"\n", "\n", "\r\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	Expect(err).NotTo(HaveOccurred())
	for _, text := range []string{header + block + strings.TrimSpace(end), "\ufeff" + crlf, utf16} {
		s := storetest.NewSQLite(GinkgoTB())
		Expect(backup.Restore(ctx, strings.NewReader(text), s)).To(Succeed())
		Expect(s.ListBlocks(ctx)).To(Equal([]store.Block{{Domain: "a.test", Note: "żółw"}}))
	}
})

var _ = DescribeTable("says what is wrong with a file",
	func(text, cause string) {
		_, err := backup.Check(strings.NewReader(text))
		Expect(err).To(MatchError(ContainSubstring(cause)))
	},
	Entry("that is empty", "", "not a file from"),
	Entry("that lists domains", "a.test\n", "block import"),
	Entry("of a later release", `{"nodionbot_backup":{"version":2}}`, "format version 2"),
	Entry("without its end", header+block, "cut short"),
	Entry("that ends in a line", header+block[:20], "line 2: the backup is damaged or cut short"),
	Entry("that lacks a line", header+end, "should hold blocks 1"),
	Entry("that has another after it", header+block+end+header, "line 4: something follows"),
	Entry("with an unknown line", header+`{"blok":{}}`, "line 2: this line holds nothing"),
	Entry("with a malformed domain", header+`{"block":{"domain":"a b"}}`, `line 2: "a b" is not a domain`),
)

func FuzzRestore(f *testing.F) {
	f.Add(header + block + end)
	f.Add(header + `{"token":{"domain":"a.test"}}` + "\n" + `{"robots":{"origin":"o","body":"AA=="}}` + "\n" +
		`{"entry":{"time":"2200-01-01T00:00:00Z"}}` + "\n" + `{"end":{"tokens":1,"robots":1,"entries":1}}`)
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := backup.Check(strings.NewReader(text)); err != nil {
			return
		}
		s := storetest.NewSQLite(t)
		if err := backup.Restore(t.Context(), strings.NewReader(text), s); err != nil {
			t.Fatalf("it passed the check, but was not restored: %v", err)
		}
		if _, err := backup.Write(t.Context(), io.Discard, s, true); err != nil {
			t.Fatalf("it cannot be backed up again: %v", err)
		}
	})
}
