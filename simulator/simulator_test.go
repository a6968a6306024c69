package simulator_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/hooksim/hooksim/internal/receiver"
	"github.com/hooksim/hooksim/internal/testkit"
	"github.com/hooksim/hooksim/simulator"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const batch = "settlement.payment_batch_status_change"

func qiReceiver() (*receiver.Receiver, simulator.Receiver) {
	r := receiver.New("qidtvm", simulator.QIDTVMSecret, &receiver.Ledger{})
	r.URL = "https://api.example.test/qi?tenant=1"
	return r, simulator.Receiver{URL: r.URL, Handler: r, Probe: func(ref string) int { return r.Ledger.Entry(ref).Effects }}
}

func TestParallelSimulatorsShareNothing(t *testing.T) {
	for n := range 8 {
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			t.Parallel()
			_, qi := qiReceiver()
			start := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
			sim := simulator.Start(t, simulator.Options{QIDTVM: qi, Start: start, Settle: time.Millisecond})
			sim.QIDTVM.Fault(simulator.Fault{Duplicate: n + 1})
			event := sim.QIDTVM.Emit(batch, simulator.Remove("data.fund_class_document_number"), simulator.Set("data.note", "${text}"))
			sim.Advance(time.Duration(n) * time.Hour)
			event.ExpectEffects(1)
			testkit.Equal(t, "deliveries and time", fmt.Sprint(len(sim.Deliveries()), sim.Now().Sub(start)), fmt.Sprint(n+2, time.Duration(n)*time.Hour+time.Second))
			testkit.Contains(t, string(event.Deliveries()[0].Body), `"status": "paid", "note": "${text}"}`)
		})
	}
}

func TestEachRequestIsANewEventForTheRegisteredURL(t *testing.T) {
	r, qi := qiReceiver()
	sim := simulator.Start(t, simulator.Options{QIDTVM: qi})
	for range 2 {
		answer := httptest.NewRecorder()
		r.ServeHTTP(answer, sim.QIDTVM.Request(batch, simulator.Body([]byte(`{"webhook_type": "`+batch+`", "data": {"external_id": "L1"}}`))))
		testkit.Equal(t, "status", answer.Code, http.StatusOK)
	}
	if a, b := sim.IORQ.Request("charge.issued"), sim.IORQ.Request("charge.issued"); a.Header.Get("webhook-id") == b.Header.Get("webhook-id") {
		t.Error("two requests have one id")
	}
	testkit.Equal(t, "effects, and what was sent", []int{r.Ledger.Entry("L1").Effects, len(sim.Deliveries())}, []int{1, 0})
}

func TestAMistakeFailsTheTestWithItsCause(t *testing.T) {
	for says, do := range map[string]func(simulator.T){
		`did you mean "installment.settled"`: func(t simulator.T) { simulator.Start(t, simulator.Options{}).IORQ.Emit("instalment.settled") },
		"looks like the signing_secret": func(t simulator.T) {
			simulator.Start(t, simulator.Options{IORQ: simulator.Receiver{Secret: "whsec_abc"}})
		},
		"give the Receiver a Probe": func(t simulator.T) {
			simulator.Start(t, simulator.Options{IORQ: simulator.Receiver{Handler: &app{}}}).IORQ.Emit("charge.issued").ExpectEffects(1)
		},
		"expected 0, got 1": func(t simulator.T) {
			app := &app{}
			simulator.Start(t, simulator.Options{IORQ: simulator.Receiver{Handler: app, Probe: app.Bookings}}).IORQ.Emit("charge.issued").ExpectEffects(0)
		},
		"goes to nobody": func(t simulator.T) { simulator.Start(t, simulator.Options{}).IORQ.Emit("charge.issued") },
	} {
		func() {
			inner := &exampleT{}
			defer inner.done()
			defer func() { testkit.Contains(t, fmt.Sprint(recover()), says) }()
			do(inner)
		}()
	}
}

// The suites need a real testing.T, so their failures are watched from outside.
func TestTheSuitesFailANaiveReceiver(t *testing.T) {
	if os.Getenv("NAIVE") != "" {
		r, qi := qiReceiver()
		r.Naive()
		sim := simulator.Start(t, simulator.Options{QIDTVM: qi, Settle: time.Millisecond})
		sim.QIDTVM.Check(t, simulator.CheckOptions{Only: []string{"dedupe"}})
		sim.RunScenarios(t, "qidtvm/lost-response")
		sim.Explore(t, "qidtvm/happy-path", simulator.ExploreOptions{})
		return
	}
	inner := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run", t.Name())
	inner.Env = append(os.Environ(), "NAIVE=1")
	output, _ := inner.CombinedOutput() // it is meant to fail
	testkit.Contains(t, string(output), "FAIL: "+t.Name()+"/dedupe.retry", "SKIP: "+t.Name()+"/dedupe.other-agent", "PASS: "+t.Name()+"/dedupe.same-second",
		"FAIL: "+t.Name()+"/A_lost_response", "# Found by hooksim explore")
}

func TestItPullsInNeitherTheCLIsLibrariesNorTheDatabase(t *testing.T) {
	dependencies := string(testkit.Must(exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()))
	testkit.Contains(t, dependencies, "gorilla/mux")
	testkit.Lacks(t, dependencies, "cobra", "pflag", "bbolt", "progressbar", "fatih/color", "hdrhistogram")
}

func TestEveryExposedTypeCanBeNamedFromOutside(t *testing.T) {
	seen := map[reflect.Type]bool{}
	var visit func(reflect.Type)
	visit = func(typ reflect.Type) {
		if strings.Contains(typ.PkgPath(), "/internal/") {
			t.Errorf("%s is exposed", typ)
		}
		if seen[typ] || typ.PkgPath() != "" && !strings.HasSuffix(typ.PkgPath(), "/simulator") {
			return
		}
		seen[typ] = true
		switch typ.Kind() {
		case reflect.Pointer, reflect.Slice, reflect.Map:
			visit(typ.Elem())
		case reflect.Func:
			for _, inner := range slices.Concat(slices.Collect(typ.Ins()), slices.Collect(typ.Outs())) {
				visit(inner)
			}
		case reflect.Struct:
			for field := range typ.Fields() {
				if field.IsExported() {
					visit(field.Type)
				}
			}
		}
		for method := range typ.Methods() {
			visit(method.Type)
		}
	}
	if visit(reflect.TypeOf(simulator.Start)); !seen[reflect.TypeFor[simulator.Delivery]()] {
		t.Error("the walk did not get as far as Delivery")
	}
}
