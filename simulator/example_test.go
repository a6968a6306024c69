package simulator_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/hooksim/hooksim/simulator"
)

// app is the receiver under test.
type app struct {
	booked sync.Map // the loan of each idempotency_key
}

func (a *app) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	verifier, _ := standardwebhooks.NewWebhook(simulator.IORQSecret)
	var event struct {
		Key  string `json:"idempotency_key"`
		Data struct {
			Loan struct {
				Code string `json:"originator_code"`
			}
		}
	}
	if verifier.Verify(body, r.Header) != nil || json.Unmarshal(body, &event) != nil {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	a.booked.LoadOrStore(event.Key, event.Data.Loan.Code)
}

// Bookings is the probe.
func (a *app) Bookings(ref string) (n int) {
	for _, loan := range a.booked.Range {
		if loan == ref {
			n++
		}
	}
	return n
}

func TestAPaymentIsBookedOnce(t *testing.T) {
	app := &app{}
	sim := simulator.Start(t, simulator.Options{
		IORQ:       simulator.Receiver{Handler: app, Probe: app.Bookings},
		Production: true,
	})
	sim.IORQ.Fault(simulator.Fault{LoseResponse: 2})
	paid := sim.IORQ.Emit("installment.settled")
	sim.Advance(time.Hour)
	paid.ExpectEffects(1)
}

func TestTheContract(t *testing.T) {
	app := &app{}
	sim := simulator.Start(t, simulator.Options{IORQ: simulator.Receiver{Handler: app, Probe: app.Bookings}})
	sim.IORQ.Check(t, simulator.CheckOptions{})
	sim.RunScenarios(t, "iorq/replay", "iorq/secret-rotation")
	sim.Explore(t, "iorq/out-of-order", simulator.ExploreOptions{Runs: 20})
}

// exampleT stands for a test's t in the examples.
type exampleT struct{ cleanups []func() }

func (*exampleT) Helper()                           {}
func (*exampleT) Fatalf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }
func (t *exampleT) Cleanup(f func())                { t.cleanups = append(t.cleanups, f) }

func (t *exampleT) done() {
	for i := len(t.cleanups) - 1; i >= 0; i-- {
		t.cleanups[i]()
	}
}

func Example() {
	t, app := &exampleT{}, &app{}
	defer t.done()

	sim := simulator.Start(t, simulator.Options{IORQ: simulator.Receiver{Handler: app}})
	sim.IORQ.Fault(simulator.Fault{Outage: time.Minute, OutageStatus: 503})
	paid := sim.IORQ.Emit("installment.settled", simulator.Ref("CCB-001"))
	start := sim.Now()
	sim.AdvanceUntilIdle()
	for _, d := range paid.Deliveries() {
		fmt.Println(d.Attempt, d.At.Sub(start), d.Status)
	}
	fmt.Println(app.Bookings("CCB-001"), "booking")
	// Output:
	// 1 0s 503
	// 2 10s 503
	// 3 1m10s 200
	// 1 booking
}

func ExampleProvider_Request() {
	t, app := &exampleT{}, &app{}
	defer t.done()

	sim := simulator.Start(t, simulator.Options{})
	answer := httptest.NewRecorder()
	app.ServeHTTP(answer, sim.IORQ.Request("installment.settled", simulator.Set("data.installment.paid_amount", json.Number("10.50"))))
	fmt.Println(answer.Code)
	// Output: 200
}

func ExampleProvider_Steps() {
	t := &exampleT{}
	defer t.done()

	sim := simulator.Start(t, simulator.Options{IORQ: simulator.Receiver{Handler: &app{}}})
	sim.IORQ.Steps(`
		- forge: altered_body
		- expect: {status: 401}`)
	fmt.Println(sim.Deliveries()[0].Answered)
	// Output: 401
}

// An app that registers its own webhook needs only its base URL and token changed.
func ExampleSimulator_URL() {
	t := &exampleT{}
	defer t.done()

	const public = "https://api.example.test/webhooks/iorq"
	handler := http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { fmt.Println(r.Host, r.URL.Path) })
	sim := simulator.Start(t, simulator.Options{IORQ: simulator.Receiver{URL: public, Handler: handler, Unregistered: true}})

	request, _ := http.NewRequest(http.MethodPost, sim.URL()+"/api/webhook", strings.NewReader(`{"message_type": "LOAN_UPDATE", "webhook_url": "`+public+`"}`))
	request.Header.Set("Authorization", "Bearer "+sim.Token())
	request.Header.Set("iorq-fund-id", simulator.IORQFund)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		panic(err)
	}
	defer response.Body.Close()
	fmt.Println(response.Status)
	sim.IORQ.Emit("charge.issued")
	// Output:
	// 200 OK
	// api.example.test /webhooks/iorq
}
