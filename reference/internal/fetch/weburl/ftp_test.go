package weburl_test

import (
	"path"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/reference/internal/fetch/weburl"
)

var _ = Describe("ParseWithFTP", func() {
	DescribeTable("normalises",
		func(raw, want string) { Expect(weburl.ParseWithFTP(raw)).To(HaveField("String()", want)) },
		EntryDescription("%s"),
		Entry(nil, " FTP://A.test:21", "ftp://a.test/"),
		Entry(nil, "ftps://Żółw.test:990/a/../b c", "ftps://xn--w-uga1v8h.test:990/b%20c"),
		Entry(nil, "ftp://a.test:80/f;type=i?q#f", "ftp://a.test:80/f"),
		Entry(nil, "ftp://a.test/a/b/%2e%2e;type=d", "ftp://a.test/a/"),
		Entry(nil, "http://a.test/?q", "http://a.test/?q"),
	)

	DescribeTable("refuses",
		func(raw, cause string) {
			Expect(weburl.ParseWithFTP(raw)).Error().To(MatchError(ContainSubstring(cause)))
		},
		EntryDescription("%s"),
		Entry(nil, "ftp://user:secret@a.test/", "user name"),
		Entry(nil, "ftp://a..test/", "empty label"),
		Entry(nil, "ftp://a.test/private%2Ffile", "plain file name"),
		Entry(nil, "ftp://a.test//private/file", "plain file name"),
		Entry(nil, "ftp://a.test/f%0D%0ADELE%20f", "plain file name"),
	)
})

func FuzzParseWithFTP(f *testing.F) {
	f.Add("a.test/a/..;type=i")
	f.Add("a.test:990/%2e%2e%2f?q")
	f.Fuzz(func(t *testing.T, rest string) {
		u, err := weburl.ParseWithFTP("ftps://" + rest)
		if err != nil {
			return
		}
		file := u.Std().Path
		if strings.ContainsAny(file, "\r\n\x00\\") || strings.TrimSuffix(path.Clean(file), "/") != strings.TrimSuffix(file, "/") {
			t.Errorf("%s names the file %q", u, file)
		}
	})
}
