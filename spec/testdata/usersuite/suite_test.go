// Package usersuite is a user's own Ginkgo suite, which the tests of spec run
// against the adapter named by TARGET.
package usersuite

import (
	"os"
	"testing"

	"github.com/onsi/ginkgo/v2"

	"github.com/nodionbot/conformance/spec"
)

func TestFetcher(t *testing.T) { ginkgo.RunSpecs(t, "our fetcher") }

var _ = spec.Describe(spec.Config{Target: func() string { return os.Getenv("TARGET") }})
