package cli

import (
	"context"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
)

func TestCLI(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(20 * time.Second)
	RunSpecs(t, "nodionbot")
}

// Each spec has a state of its own, and never the user's.
var _ = BeforeEach(func() {
	GinkgoT().Setenv(stateVariable, GinkgoT().TempDir())
	GinkgoT().Setenv(redisVariable, "")
})

// An ending is what a command left behind.
type ending struct {
	Code           int
	Stdout, Stderr string
}

// A running command ends by itself, on interrupt, or with its spec.
type running struct {
	stdout    *gbytes.Buffer
	interrupt context.CancelFunc
	wait      func() ending
}

func start(args ...string) running {
	ctx, interrupt := context.WithCancel(context.Background())
	stdout, stderr := gbytes.NewBuffer(), gbytes.NewBuffer()
	var code int
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		code = run(ctx, args, strings.NewReader(""), stdout, stderr)
	}()
	wait := func() ending {
		GinkgoHelper()
		Eventually(ended).Should(BeClosed())
		return ending{code, string(stdout.Contents()), string(stderr.Contents())}
	}
	DeferCleanup(func() {
		interrupt()
		wait()
	})
	return running{stdout, interrupt, wait}
}

func nodionbot(args ...string) ending {
	GinkgoHelper()
	return start(args...).wait()
}
