package secret_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/spec/internal/secret"
)

func TestSecret(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "secret")
}

var _ = DescribeTable("a command, URL or body is plain only if every part is known to be", func(text string, plain bool) {
	Expect(secret.IsPlain(text)).To(Equal(plain))
},
	Entry(nil, "go -sSL --proxy {proxy} --port 8080 {url}", true),
	Entry(nil, "secret.go --ca={ca_file} 127.0.0.1:8080", true),
	Entry(nil, "http://127.0.0.1:8080/v1/scrape", true),
	Entry(nil, `{"url": "{url}", "raw": true}`, true),
	Entry(nil, "go sesame {url}", false),
	Entry(nil, "go --key 1234", false),
	Entry(nil, "go -pSesame", false),
	Entry(nil, "KEY=sesame go", false),
	Entry(nil, "http://me:sesame@127.0.0.1/", false),
	Entry(nil, "http://127.0.0.1/?k=sesame", false),
	Entry(nil, "http://127.0.0.1/hook/a1b2c3d4e5", false),
	Entry(nil, `{"url": "{url}", "options": ["sesame"]}`, false),
)

var _ = DescribeTable("a credential is masked wherever it is repeated", func(source, credential string) {
	var secrets secret.Set
	secrets.AddFrom(source)
	Expect(secrets.Mask("denied: " + credential + ", for fetch http://site.test/ as Bearer")).To(Equal("denied: [hidden], for fetch http://site.test/ as Bearer"))
},
	Entry(nil, "bot fetch --api-key opensesame {url}", "opensesame"),
	Entry(nil, "API_TOKEN=opensesame bot", "opensesame"),
	Entry(nil, "curl -H 'Authorization: Bearer opensesame' {url}", "opensesame"),
	Entry(nil, "curl -u me:opensesame {url}", "opensesame"),
	Entry(nil, "http://me:opensesame@127.0.0.1:8080/", "opensesame"),
	Entry(nil, `{"url": "{url}", "apiKey": "opensesame"}`, "opensesame"),
	Entry(nil, "http://127.0.0.1/hook/a1b2c3d4e5?x=1", "a1b2c3d4e5"),
	Entry(nil, `{"url": "{url}", "password": "Tr0&opensesame"}`, "Tr0&opensesame"),
	Entry(nil, "bot --access-key-id opensesame --password 'open sesame@2024'", "open sesame@2024"),
	Entry(nil, "sh -c 'bot --access-key-id opensesame'", "opensesame"),
	Entry(nil, "http://127.0.0.1/?a=b&apikey=opensesame&c=d", "opensesame"),
	Entry(nil, "bot sk-live-4f9a8b7c {url}", "sk-live-4f9a8b7c"),
)

var _ = It("masks a credential that a quotation cuts off, and one from the environment", func() {
	GinkgoT().Setenv("SCRAPER_API_KEY", "opensesame-please")
	var secrets secret.Set
	secrets.AddEnvironment()
	Expect(secrets.Mask(`it gave "no opensesa", and "no opensesame…"; it opens`)).To(Equal(`it gave "no [hidden]", and "no [hidden]…"; it opens`))
})

var _ = It("masks the parts of a credential that a target escapes", func() {
	var secrets secret.Set
	secrets.Add("opensesame&please@2024")
	Expect(secrets.Mask(`opensesame&please@2024 opensesame\u0026please%402024`)).To(Equal(`[hidden] [hidden]\u0026[hidden]%402024`))
})
