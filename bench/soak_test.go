//go:build linux

package bench

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/hooksim/hooksim/internal/control"
	"github.com/hooksim/hooksim/internal/testkit"
)

func TestASoakAccountsForEveryDelivery(t *testing.T) { soak(t, 12_000, 1000) }

func BenchmarkSoak(b *testing.B) {
	for b.Loop() {
		b.ReportMetric(soak(b, 1_000_800, control.DefaultHistory), "MiB")
	}
}

// soak has four clients emit to a webhook each, while others read and write through both APIs.
// The receiver fails the first attempt of every third event, so three events make four deliveries.
// It returns the server's memory at the end.
func soak(t testing.TB, deliveries, history int) float64 {
	const clients, batch = 4, 150
	var mu sync.Mutex
	got, events := map[string]int{}, 0
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		id := r.Header.Get("webhook-id")
		if got[id]++; got[id] > 1 {
			return
		}
		if events++; events%3 == 0 {
			got[id]++ // so that an event that ends well stands at 1, or at 3
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	defer receiver.Close()
	base, cmd := launch(t, testkit.Build(t, "./cmd/hooksim"), "serve", "--listen=127.0.0.1:0", fmt.Sprint("--history=", history))
	auth, rounds := authorized(t, base), deliveries*3/4/clients/batch
	var emitters, readers sync.WaitGroup
	var over atomic.Bool
	for n := range clients {
		id := testkit.Call(t, "POST", base+"/api/webhook", fmt.Sprintf(`{"message_type": "LOAN_UPDATE", "webhook_url": "%s/%d"}`, receiver.URL, n), auth...).At("webhook_id")
		emitters.Go(func() {
			for range rounds {
				testkit.Steps(t, base, "iorq", fmt.Sprintf(`[{"emit": {"type": "installment.settled", "count": %d, "to": %q}}, {"advance": "10s"}]`, batch, id))
			}
		})
		readers.Go(func() {
			for i := 0; i < deliveries/40 && !over.Load(); i++ {
				call := [][2]string{{"GET", "/api/events/webhook/" + id}, {"PATCH", "/api/webhook/" + id}, {"GET", "/_sim/events?limit=5"}, {"GET", "/api/webhook"}}[i%4]
				testkit.Equal(t, call[1], testkit.Call(t, call[0], base+call[1], "{}", auth...).StatusCode, http.StatusOK)
			}
		})
	}
	emitters.Wait()
	over.Store(true)
	readers.Wait()
	testkit.Steps(t, base, "iorq", `[{"advance": "idle"}]`)

	var state control.State
	testkit.Call(t, "GET", base+"/_sim/state", "").Into(t, &state)
	endings, emitted := map[int]int{}, clients*rounds*batch
	for _, n := range got {
		endings[n]++
	}
	testkit.Equal(t, "events by how they ended at the receiver", endings, map[int]int{1: emitted * 2 / 3, 3: emitted / 3})
	testkit.Equal(t, "events and deliveries, kept or trimmed", []int{state.Events + int(state.Trimmed.Events), state.Deliveries + int(state.Trimmed.Deliveries)}, []int{emitted, emitted * 4 / 3})
	if open := len(testkit.Must(os.ReadDir(fmt.Sprintf("/proc/%d/fd", cmd.Process.Pid)))); open > 32 || state.Deliveries > 2*history {
		t.Errorf("%d descriptors are open, and %d deliveries kept", open, state.Deliveries)
	}
	return residentMiB(cmd)
}
