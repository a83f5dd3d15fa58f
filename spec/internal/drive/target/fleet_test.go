//go:build unix

package target_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/protocol"
)

// The test program is a replica when it is called as `replica PORT LOG`. It answers
// with its process id and the log, in which it notes each caller that hangs up, and its own end.
func init() {
	if len(os.Args) != 4 || os.Args[1] != "replica" {
		return
	}
	log, _ := os.OpenFile(os.Args[3], os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	ending := make(chan os.Signal, 1)
	signal.Notify(ending, syscall.SIGTERM)
	go func() {
		_ = http.ListenAndServe("127.0.0.1:"+os.Args[2], http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch r.FormValue("url") {
			case "stall":
				<-r.Context().Done()
				fmt.Fprintln(log, "hung-up")
			case "die":
				fmt.Println("oh dear")
				os.Exit(3)
			}
			noted, _ := os.ReadFile(os.Args[3])
			fmt.Fprintf(w, `{"pid": "%d", "log": %q}`, os.Getpid(), strings.Join(strings.Fields(string(noted)), " "))
		}))
	}()
	<-ending
	fmt.Fprintln(log, "ended")
	os.Exit(0)
}

var _ = Describe("a Service that the harness starts", func() {
	var options target.ServiceOptions
	BeforeEach(func() {
		options = target.ServiceOptions{
			Fetch:    target.Endpoint{Method: http.MethodGet, URL: "http://127.0.0.1:{port}/?url={url}", Text: "pid"},
			Start:    target.Script{Line: "exec '" + os.Args[0] + "' replica {port} {state}/log"},
			Replicas: 2, Restart: true, StartTimeout: time.Minute,
		}
	})
	open := func(ctx context.Context, config protocol.InstanceConfig) (target.Instance, error) {
		service := target.NewService(options)
		DeferCleanup(service.Close)
		return service.Open(ctx, config)
	}
	mustOpen := func(ctx context.Context) target.Instance {
		GinkgoHelper()
		instance, err := open(ctx, someWeb)
		Expect(err).NotTo(HaveOccurred())
		return instance
	}
	ask := func(ctx context.Context, instance target.Instance, replica int) string {
		GinkgoHelper()
		reply, err := instance.Fetch(ctx, protocol.FetchRequest{URL: somePage, Replica: replica})
		Expect(err).NotTo(HaveOccurred())
		return reply.Text
	}

	It("offers what its options allow", func(ctx context.Context) {
		Expect(target.NewService(options).Describe(ctx)).To(And(HaveField("Replicas", 2), HaveField("MaxInstances", BeNumerically(">", 1)),
			HaveField("Offers", ConsistOf(scenario.NeedMemory, scenario.NeedAbandon, scenario.NeedRestart, scenario.NeedReplicas))))
	})

	It("calls the chosen replica, or each in turn, and replaces them all in a restart", func(ctx context.Context) {
		instance := mustOpen(ctx)
		first, second := ask(ctx, instance, 1), ask(ctx, instance, 2)
		Expect(first).NotTo(Equal(second))
		Expect([]string{ask(ctx, instance, 0), ask(ctx, instance, 0), ask(ctx, instance, 0)}).To(Equal([]string{first, second, first}))
		Expect(instance.Restart(ctx)).To(Succeed())
		Expect(gone(first)()).To(MatchError(syscall.ESRCH))
		Expect(ask(ctx, instance, 2)).NotTo(BeElementOf(first, second))
	})

	It("runs its scripts in order, in one state that outlasts a restart", func(ctx context.Context) {
		options.Fetch.Text = "log"
		options.Backends = []target.Backend{{Name: "db", Script: target.Script{Line: "echo db >>{state}/log; " + options.Start.Line}}}
		options.Setup = target.Script{Line: "test {db.port} -gt 0 && echo setup >>{state}/log"}
		options.Block = &target.Blocking{Run: target.Script{Line: "cat {domains_file} >>{state}/log"}}
		config := someWeb
		config.BlockedDomains = []string{"a.test", "b.test"}
		instance, err := open(ctx, config)
		Expect(err).NotTo(HaveOccurred())
		Expect(instance.Restart(ctx)).To(Succeed())
		Expect(instance.Block(ctx, []string{"c.test"})).To(Succeed())
		Expect(ask(ctx, instance, 2)).To(Equal("db setup a.test b.test ended ended c.test"))
	})

	It("hangs up when the caller gives up, and stays usable", func(ctx context.Context) {
		options.Fetch.Text = "log"
		instance := mustOpen(ctx)
		impatient, cancel := context.WithTimeout(ctx, 300*time.Millisecond)
		defer cancel()
		Expect(instance.Fetch(impatient, protocol.FetchRequest{URL: "stall"})).Error().To(MatchError(context.DeadlineExceeded))
		Eventually(func() string { return ask(ctx, instance, 1) }, time.Minute).Should(Equal("hung-up"))
	})

	It("gives no verdict once a replica has died, whichever is called", func(ctx context.Context) {
		instance := mustOpen(ctx)
		for _, request := range []protocol.FetchRequest{{URL: "die", Replica: 2}, {URL: somePage, Replica: 1}} {
			_, err := instance.Fetch(ctx, request)
			Expect(err).To(MatchError(HaveSuffix("replica 2 ended (exit status 3)")))
			Expect(target.LogOf(err)).To(Equal("oh dear"))
		}
	})

	It("names --jobs where only a second fleet fails to start", func(ctx context.Context) {
		options.Setup = target.Script{Line: "mkdir only-one", Dir: GinkgoT().TempDir()}
		service := target.NewService(options)
		DeferCleanup(service.Close)
		Expect(service.Open(ctx, someWeb)).Error().NotTo(HaveOccurred())
		Expect(service.Open(ctx, protocol.InstanceConfig{Proxy: "http://proxy.test:2"})).Error().To(MatchError(HaveSuffix("set --jobs 1")))
	})

	It("names the script that fails, and not its command", func(ctx context.Context) {
		options.Setup = target.Script{Line: "echo no database; exit 4"}
		_, err := open(ctx, someWeb)
		Expect(err).To(MatchError("`setup` failed: exit status 4"))
		Expect(target.LogOf(err)).To(Equal("no database"))
	})
})
