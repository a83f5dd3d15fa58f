package spec_test

import (
	"net/http/httptest"

	"github.com/onsi/ginkgo/v2"

	"github.com/nodionbot/conformance/reference/adapter"
	"github.com/nodionbot/conformance/spec"
)

// In your own suite, this call stands at the top level of a test file, as
// `var _ = spec.Describe(...)`, and your adapter takes the reference's place.
func ExampleDescribe() {
	spec.Describe(spec.Config{
		Strict: true,
		Target: func() string {
			handler := adapter.New(adapter.Config{})
			server := httptest.NewServer(handler)
			ginkgo.DeferCleanup(server.Close)
			ginkgo.DeferCleanup(handler.Close)
			return server.URL
		},
	}, ginkgo.Label("conformance"))
}
