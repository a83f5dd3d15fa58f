package admit_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/reference/internal/service/admit"
)

func TestAdmit(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(20 * time.Second)
	RunSpecs(t, "admit")
}

// fill takes all the slots that origin may have, and returns how many and why no more.
func fill(gate *admit.Gate, origin string) (taken int, err error) {
	for ; ; taken++ {
		if _, err := gate.Enter(context.Background(), origin); err != nil {
			return taken, err
		}
	}
}

var _ = Describe("a gate", func() {
	It("gives greedy origins less and less, and the last slot to a newcomer", func() {
		gate := admit.NewGate(admit.DefaultRequests, 0)
		var shares []int
		var causes []error
		for i := range 8 {
			taken, err := fill(gate, fmt.Sprint(i))
			shares, causes = append(shares, taken), append(causes, err)
		}
		Expect(shares).To(Equal([]int{8, 8, 8, 4, 2, 1, 1, 0}))
		Expect(causes[:6]).To(HaveEach(admit.ErrOriginBusy))
		Expect(causes[6:]).To(HaveEach(admit.ErrBusy))
	})

	It("gives all the origins of a site one share", func() {
		gate := admit.NewGate(admit.DefaultRequests, 0)
		for i := range 64 {
			_, err := fill(gate, fmt.Sprintf("https://s%d.slow.test", i))
			Expect(err).To(MatchError(admit.ErrOriginBusy))
		}
		Expect(gate.Inside()).To(Equal(16))
		taken, _ := fill(gate, "https://healthy.test")
		Expect(taken).To(Equal(8))
	})

	It("serves its queue in order, past those whose origin is full, and keeps it short", func(ctx context.Context) {
		gate := admit.NewGate(admit.Size{Total: 2, PerOrigin: 1}, time.Hour)
		leaveA, err := gate.Enter(ctx, "a")
		Expect(err).NotTo(HaveOccurred())
		leaveB, err := gate.Enter(ctx, "b")
		Expect(err).NotTo(HaveOccurred())

		admitted := make(chan int, 9)
		for i, origin := range "aaaaaaaac" {
			go func() {
				if leave, err := gate.Enter(ctx, string(origin)); err == nil {
					admitted <- i
					leave()
				}
			}()
			Eventually(gate.Waiting).Should(Equal(i + 1))
		}
		Expect(gate.Enter(ctx, "a")).Error().To(MatchError(admit.ErrBusy))

		leaveB()
		Eventually(admitted).Should(Receive(Equal(8)))
		leaveA()
		for i := range 8 {
			Eventually(admitted).Should(Receive(Equal(i)))
		}
		Eventually(gate.Inside).Should(BeZero())
	})

	It("gives a lent slot to another origin, and never to the lender's own", func(ctx context.Context) {
		gate := admit.NewGate(admit.Size{Total: 1, PerOrigin: 1}, 0)
		leaveA, _ := gate.Enter(ctx, "a")
		takeBack := gate.Lend("a")
		Expect(gate.Enter(ctx, "a")).Error().To(MatchError(admit.ErrOriginBusy))
		leaveB, err := gate.Enter(ctx, "b")
		Expect(err).NotTo(HaveOccurred())
		takeBack()
		leaveB()
		Expect(gate.Enter(ctx, "c")).Error().To(MatchError(admit.ErrBusy))
		leaveA()
		Expect(gate.Inside()).To(BeZero())
	})

	It("forgets a waiter that runs out of patience or cancels", func(ctx context.Context) {
		gate := admit.NewGate(admit.Size{Total: 4, PerOrigin: 1}, 50*time.Millisecond)
		_, err := fill(gate, "a")
		Expect(err).To(MatchError(admit.ErrOriginBusy))
		ctx, cancel := context.WithCancel(ctx)
		cancel()
		for range 2 * admit.QueueFactor {
			Expect(gate.Enter(ctx, "a")).Error().To(MatchError(context.Canceled))
		}
		Expect([]int{gate.Inside(), gate.Waiting()}).To(Equal([]int{1, 0}))
	})
})
