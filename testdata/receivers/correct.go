package receivers

import (
	"net/http"
	"net/http/httptest"
	"sync"
	"time"

	"golang.org/x/net/netutil"

	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/qidtvm"
	"github.com/hooksim/hooksim/internal/receiver"
)

func answers(accepted, refused int) func(*Rig) {
	return func(r *Rig) {
		handle := r.Handle
		r.Handle = func(e *receiver.Event) int {
			handle(e)
			return accepted
		}
		r.Refuse = func(*receiver.Event) int { return refused }
	}
}

// queued answers 202, and leaves the work to one worker.
func queued(r *Rig) {
	queue, handle := make(chan *receiver.Event, 100_000), r.Handle
	var worker sync.WaitGroup
	worker.Go(func() {
		for e := range queue {
			time.Sleep(200 * time.Microsecond)
			handle(e)
		}
	})
	r.T.Cleanup(func() {
		close(queue)
		worker.Wait()
	})
	r.Handle = func(e *receiver.Event) int {
		queue <- e
		return http.StatusAccepted
	}
}

// oneAtATime takes no connection until the last one has closed.
func oneAtATime(r *Rig) {
	r.Server.Close()
	r.Server = httptest.NewUnstartedServer(r.Server.Config.Handler)
	r.Server.Listener = netutil.LimitListener(r.Server.Listener, 1)
	r.Server.Start()
	r.aim()
}

// Correct returns receivers that are all right, each in its own way.
func Correct() []Variant {
	return []Variant{
		{Name: "answers 200 and 401"},
		{Name: "answers 204 and 400", Change: answers(http.StatusNoContent, http.StatusBadRequest)},
		{Name: "answers 202 and 403", Change: answers(http.StatusAccepted, http.StatusForbidden)},
		{Name: "answers a forgery with 200, and ignores it", Provider: QI, Change: answers(http.StatusOK, http.StatusOK)},
		{Name: "works from a queue", Change: queued},
		{Name: "runs on one thread", Change: oneAtATime},
		{Name: "speaks v1", Provider: IORQ, Contract: iorq.V1},
		{Name: "ignores other types", Change: refuses(http.StatusOK, func(e *receiver.Event) bool {
			return eventType(e) != qidtvm.DefaultEvent && eventType(e) != iorq.DefaultEvent
		})},
		{Name: "is behind a proxy", Provider: QI, Change: func(r *Rig) {
			r.URL = "https://api.example.test/qi?tenant=7"
			r.Config.QIDTVM.PublicURL = r.URL
		}},
	}
}
