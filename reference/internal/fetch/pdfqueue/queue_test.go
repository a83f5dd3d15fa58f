package pdfqueue

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
)

// A bench sends files to a queue. Under synctest its time is simulated, so its figures are exact.
type bench struct {
	Queue
	sync.WaitGroup
	reading, mostReading atomic.Int32
}

// send starts a file that takes so long to read. Once the bench is done, ended says when it was read whole, or is 0.
func (b *bench) send(ctx context.Context, size int, takes time.Duration) (ended *time.Duration) {
	ended, sent := new(time.Duration), time.Now()
	b.Go(func() {
		var whole bool
		err := b.Do(ctx, size, func(ctx context.Context) {
			b.mostReading.Store(max(b.mostReading.Load(), b.reading.Add(1)))
			defer b.reading.Add(-1)
			select {
			case <-time.After(takes):
				whole = true
			case <-ctx.Done():
				whole = false
			}
		})
		if err == nil && whole {
			*ended = time.Since(sent)
		}
	})
	synctest.Wait()
	return ended
}

func TestShortFileAmongLongOnes(t *testing.T) {
	const long, short, crowd = 10 * time.Second, 10 * time.Millisecond, 40
	for name, c := range map[string]struct {
		size   int
		within time.Duration
	}{
		"a smaller file waits for one trial": {1, trial + short},
		"a larger one, for a trial of each":  {1000, crowd*trial + short},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				g, b := NewWithT(t), new(bench)
				var longOnes []*time.Duration
				for range crowd {
					longOnes = append(longOnes, b.send(t.Context(), 100, long))
				}
				shortOne := b.send(t.Context(), c.size, short)
				b.Wait()
				g.Expect(*shortOne).To(And(BeNumerically(">", 0), BeNumerically("<=", c.within)))
				// Both readers work on the long files, and each is read whole.
				g.Expect(longOnes).To(HaveEach(HaveValue(And(BeNumerically(">=", long), BeNumerically("<=", (crowd/2+1)*long)))))
				g.Expect(b.mostReading.Load()).To(BeEquivalentTo(2))
			})
		})
	}
}

func TestLongFileAmongEndlessShortOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := new(bench)
		b.send(t.Context(), 1, time.Second)
		longOne := b.send(t.Context(), 100, 5*time.Second)
		for range 200 {
			b.send(t.Context(), 1, 200*time.Millisecond)
			time.Sleep(100 * time.Millisecond)
		}
		b.Wait()
		NewWithT(t).Expect(*longOne).To(Equal(6 * time.Second))
	})
}

func TestCallersThatLeave(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, b := NewWithT(t), new(bench)
		ctx, leave := context.WithCancel(t.Context())
		for range 5 {
			b.send(ctx, 1, time.Hour)
		}
		leave()
		b.Wait()
		g.Expect(b.files).To(BeEmpty())
		first, second := b.send(t.Context(), 1, time.Minute), b.send(t.Context(), 1, time.Minute)
		b.Wait()
		g.Expect([]time.Duration{*first, *second}).To(HaveEach(time.Minute))
	})
}
