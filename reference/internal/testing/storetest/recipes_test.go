package storetest_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/reference/internal/state/store"
	"github.com/nodionbot/conformance/reference/internal/testing/storetest"
	"github.com/nodionbot/conformance/spec/protocol"
)

// recipe returns the code blocks under a heading of docs/reference.md, with the examples' names replaced.
func recipe(heading string, oldAndNew ...string) (blocks []string) {
	GinkgoHelper()
	page, err := os.ReadFile("../../../../docs/reference.md")
	Expect(err).NotTo(HaveOccurred())
	_, section, _ := strings.Cut(strings.ReplaceAll(string(page), "\r", ""), "\n### "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n##")
	for _, match := range regexp.MustCompile("(?s)```\\w+\n(.*?)\n```").FindAllStringSubmatch(section, -1) {
		blocks = append(blocks, strings.NewReplacer(oldAndNew...).Replace(match[1]))
	}
	Expect(blocks).NotTo(BeEmpty(), heading)
	return blocks
}

// writeCertificates makes ca.pem in dir, and a certificate and key for each of redis and bot.
func writeCertificates(dir string) {
	GinkgoHelper()
	write := func(name, kind string, der []byte, err error) {
		Expect(err).NotTo(HaveOccurred())
		Expect(os.WriteFile(filepath.Join(dir, name), pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600)).To(Succeed())
	}
	var (
		ca    *x509.Certificate
		caKey *ecdsa.PrivateKey
	)
	for _, name := range []string{"ca", "redis", "bot"} {
		key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
		Expect(err).NotTo(HaveOccurred())
		template := &x509.Certificate{
			Subject: pkix.Name{CommonName: name}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
			NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
			IsCA: ca == nil, BasicConstraintsValid: true,
		}
		if ca == nil {
			ca, caKey = template, key
		}
		der, err := x509.CreateCertificate(rand.Reader, template, ca, &key.PublicKey, caKey)
		write(name+".pem", "CERTIFICATE", der, err)
		der, err = x509.MarshalPKCS8PrivateKey(key)
		write(name+".key", "PRIVATE KEY", der, err)
	}
}

var _ = Describe("the recipes in docs/reference.md", func() {
	// useWholly makes every kind of call, and expects no warning.
	useWholly := func(url string) {
		GinkgoHelper()
		s, web := inRedis.mustOpen(url), newWeb()
		fill(s)
		Expect(newFetcher(s, web)(pageURL).Outcome).To(Equal(protocol.Delivered))
		Expect(s.RemoveBlock(ctx, "c.test")).To(BeTrue())
		Expect(s.RemoveToken(ctx, "d.test")).To(Succeed())
		Expect(s.PutValue(ctx, "key", []byte("value"), time.Minute)).To(Succeed())
		Expect(s.LoadValue(ctx, "key")).To(BeEquivalentTo("value"))
		file := filepath.Join(GinkgoT().TempDir(), "backup")
		for _, args := range [][]string{{"backup", file}, {"restore", file}, {"check"}} {
			Expect(inRedis.run(url, append([]string{"state"}, args...)...)).To(And(exit(0, ""), Not(exit(0, "Warning"))))
		}
	}

	It("give settings that draw no warning", func() {
		useWholly(storetest.StartRedis(GinkgoTB(), "appendonly no", "appendfsync no", recipe("Settings")[0]).NewURL())
	})

	It("give a user who may do all that the bot does, and touch no other key", func() {
		server := storetest.StartRedis(GinkgoTB())
		blocks := recipe("A user for the bot", "redis.internal:6379", server.Addr())
		var command []any
		for word := range strings.FieldsSeq(blocks[0]) {
			command = append(command, word)
		}
		admin := server.Admin()
		Expect(admin.Do(ctx, command...).Err()).To(Succeed())
		useWholly(blocks[1])
		for _, command := range [][]any{{"GET", "other"}, {"FLUSHALL"}} {
			Expect(admin.ACLDryRun(ctx, "nodionbot", command...).Result()).To(ContainSubstring("no permissions"))
		}

		By("and less is enough, but for the warnings")
		Expect(admin.Do(ctx, "ACL", "SETUSER", "nodionbot", "-time", "-info").Err()).To(Succeed())
		Expect(newFetcher(inRedis.mustOpen(blocks[1]), newWeb())("http://new.test/").Outcome).To(Equal(protocol.Delivered))
		Expect(inRedis.run(blocks[1], "state", "check")).To(exit(0, "could not be checked"))
	})

	It("give TLS with a client certificate", func() {
		dir := GinkgoT().TempDir()
		writeCertificates(dir)
		server := storetest.StartRedis(GinkgoTB(), recipe("TLS", "/etc/tls", dir, "6379", "$PORT")[0])
		url := recipe("TLS", "/etc/tls", dir, "redis.internal:6379", server.Addr())[1]
		useWholly(url)

		withoutOwn, _, _ := strings.Cut(url, "&")
		Expect(inRedis.open(withoutOwn)).Error().To(HaveOccurred())
		Expect(inRedis.open(strings.Replace(url, "ca.pem", "bot.pem", 1))).Error().To(MatchError(ContainSubstring("unknown authority")))
		Expect(inRedis.open(strings.Replace(url, "bot.key", "none.key", 1))).Error().To(MatchError(ContainSubstring("none.key")))
		Expect(inRedis.open(strings.Replace(url, "rediss", "redis", 1))).Error().To(MatchError(ContainSubstring("must begin with rediss")))
	})

	It("give a group that fails over, and loses nothing", func() {
		user := strings.Replace(recipe("A user for the bot")[0], "ACL SETUSER", "user", 1)
		group := storetest.StartGroup(GinkgoTB(), func(port int) string {
			return recipe("Sentinel", "redis.internal 6379", fmt.Sprint("127.0.0.1 ", port), "5000", "1000", "60000", "3000")[0]
		}, user)
		var hosts []string
		for i, sentinel := range group.Sentinels {
			hosts = append(hosts, fmt.Sprintf("sentinel-%d:26379", i+1), sentinel.Addr())
		}
		url := recipe("Sentinel", hosts...)[1]
		Expect(inRedis.run(group.URL(), "state", "init")).To(exit(0, ""))
		Expect(inRedis.run(group.URL(), "block", "add", "blocked.test")).To(exit(0, ""))
		Expect(inRedis.run(group.URL(), "state", "check")).To(exit(0, "add wait_replicas=1"))

		s, web := inRedis.mustOpen(url), newWeb()
		fetch := newFetcher(s, web)
		Eventually(fetch).WithArguments(pageURL).Should(HaveField("Outcome", protocol.Delivered))
		group.FailOver()
		Eventually(fetch).WithArguments(pageURL).Should(HaveField("Outcome", protocol.Delivered))

		Expect(fetch("http://blocked.test/").Reason).To(Equal(protocol.DomainBlocked))
		Expect(web.Count(robotsURL)).To(Equal(1))
		var sent []store.Entry
		Expect(search(s, store.Query{To: time.Now()})).To(ContainElement(HaveField("Sent", true), &sent))
		Expect(sent).To(HaveLen(len(web.Requests())))
	})

	It("send nothing while too few replicas answer", func() {
		web, url := newWeb(), inRedis.newState()
		Eventually(inRedis.run).WithArguments(url+"?wait_replicas=1", "fetch", "--proxy", web.URL(), pageURL).
			Should(HaveField("Stderr", ContainSubstring("0 of the 1 replicas")))
		Expect(web.Requests()).To(BeEmpty())
	})
})
