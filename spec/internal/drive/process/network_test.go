//go:build linux && amd64

package process_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/internal/testing/port"
	"github.com/nodionbot/conformance/spec/internal/drive/privatenet"
	"github.com/nodionbot/conformance/spec/internal/drive/process"
)

var _ = Describe("a program in a private network", func() {
	var (
		web     *fakeweb.Web
		network *privatenet.Config
	)
	BeforeEach(func(ctx context.Context) {
		allowed(process.CheckNetwork(ctx))
		var err error
		web, err = fakeweb.New(fakeweb.Options{Unscripted: fakeweb.Text})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(web.Close)
		folder := GinkgoT().TempDir()
		network = &privatenet.Config{Folder: folder, ProxyFile: filepath.Join(folder, "proxy")}
		Expect(os.WriteFile(network.ProxyFile, []byte(strings.TrimPrefix(web.URL(), "http://")), 0o600)).To(Succeed())
	})
	outputOf := func(program string, args ...string) string {
		GinkgoHelper()
		p := startWith(supervise(process.Options{Network: network}), installed(program), args...)
		Eventually(p.Done(), time.Minute).Should(BeClosed())
		return p.Output()
	}
	curl := func(args ...string) string {
		GinkgoHelper()
		return outputOf("curl", append([]string{"-sSk", "--proxy", ""}, args...)...)
	}

	DescribeTable("reaches the fake web at any name and port",
		func(url string) { Expect(curl(url)).To(Equal(url)) },
		Entry(nil, "http://site.test/a"),
		Entry(nil, "https://deep.sub.site.test/b"),
		Entry(nil, "http://site.test:61234/c"),
		Entry(nil, "https://site.test:80/d"),
	)

	It("reaches it with TCP Fast Open asked for", func() {
		Expect(outputOf("cat", "/proc/sys/net/ipv4/tcp_fastopen")).To(Equal("0"))
		Expect(curl("--tcp-fastopen", "http://site.test/a")).To(Equal("http://site.test/a"))
	})

	It("sees addresses that look public", func() {
		Expect(curl("-o", os.DevNull, "-w", "%{remote_ip}", "http://site.test/")).To(HavePrefix("11."))
	})

	It("can still use the proxy as one", func() {
		Expect(curl("--proxy", web.URL(), "http://site.test/a")).To(Equal("http://site.test/a"))
	})

	It("sees a connection that the fake web resets as reset", func() {
		Expect(web.Serve("http://site.test/", fakeweb.Response{Fault: fakeweb.Reset})).To(Succeed())
		Expect(curl("http://site.test/")).To(ContainSubstring("reset by peer"))
	})

	It("reaches nothing else", func() {
		outside := httptest.NewServer(http.NotFoundHandler())
		DeferCleanup(outside.Close)
		Expect(curl(outside.URL)).To(HavePrefix("curl: (7)"))
		Expect(outputOf("readlink", "/proc/self/ns/net")).NotTo(Equal(must(os.Readlink("/proc/self/ns/net"))))
	})

	It("serves outside at its port, and reaches the fake web at the same one", func() {
		number, address := port.Free(GinkgoTB())
		site := fmt.Sprintf("http://site.test:%d/", number)
		server := exec.Command(installed("node"), "-e",
			fmt.Sprintf(`http.createServer(async (_, reply) => reply.end(await (await fetch(%q)).text())).listen(%d)`, site, number))
		p := must(supervise(process.Options{Network: network}).Start(process.Command{Cmd: server, Address: address}))
		Eventually(func() (string, error) {
			response, err := http.Get("http://" + address)
			if err != nil {
				return "", err
			}
			defer response.Body.Close()
			body, err := io.ReadAll(response.Body)
			return string(body), err
		}, time.Minute).Should(Equal(site))
		p.Stop()
		Eventually(func() error {
			listener, err := net.Listen("tcp", address)
			if err == nil {
				err = listener.Close()
			}
			return err
		}, time.Minute).Should(Succeed(), "its port stays taken")
	})

	It("sees the files that it is shown, beside those that are there, and changes none outside", func() {
		folder, shown := GinkgoT().TempDir(), filepath.Join(GinkgoT().TempDir(), "shown")
		kept, replaced, added := filepath.Join(folder, "kept"), filepath.Join(folder, "replaced"), filepath.Join(folder, "new", "added")
		for _, path := range []string{kept, replaced, shown} {
			Expect(os.WriteFile(path, []byte(filepath.Base(path)+" "), 0o600)).To(Succeed())
		}
		network.Files = map[string]string{replaced: shown, added: shown}
		Expect(outputOf("cat", kept, replaced, added)).To(Equal("kept shown shown "))
		Expect(os.ReadFile(replaced)).To(BeEquivalentTo("replaced "))
		Expect(filepath.Dir(added)).NotTo(BeAnExistingFile())
	})

	It("keeps its user, and inherits no capability", func() {
		Expect(outputOf("grep", "-E", "^(Uid|CapAmb)", "/proc/self/status")).To(MatchRegexp(`^Uid:\s+%d\s.*\nCapAmb:\s+0+$`, os.Geteuid()))
	})
})

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}
