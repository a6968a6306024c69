package scenario_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/hooksim/hooksim/internal/delivery"
	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/scenario"
	"github.com/hooksim/hooksim/internal/strict"
	"github.com/hooksim/hooksim/internal/testkit"
)

func loader() *scenario.Loader {
	var config engine.Config
	config.QIDTVM.URL, config.IORQ.URL = "http://localhost:1", "http://localhost:1"
	return &scenario.Loader{Config: config}
}

func problems(text string) string {
	_, err := loader().Parse("pay.yaml", []byte(text))
	return fmt.Sprint(err)
}

func TestEachSlipGetsOneProblemWithPlaceCauseAndCure(t *testing.T) {
	const head = "provider: iorq\nsteps:\n  - emit: {type: installment.settled, as: paid}\n  - "
	for step, want := range map[string]string{
		"expect: {delivers: 3}":                                  `4:14: unknown key "delivers" in expect; did you mean "deliveries"?`,
		"emmit: charge.issued":                                   `4:5: unknown step "emmit"; did you mean "emit"?`,
		"emit: instalment.settled":                               `4:11: unknown IORQ event type "instalment.settled"; did you mean "installment.settled"?`,
		"emit: installment.setled":                               `4:11: unknown IORQ event type "installment.setled"; did you mean "installment.settled"?`,
		"emit: {typ: charge.issued}":                             `4:12: unknown key "typ" in emit; did you mean "type"?`,
		"expect: {event: payd, status: 2xx}":                     `4:21: unknown event "payd"; did you mean "paid"?`,
		"fault: {to: mee, outage: 1}":                            `4:17: unknown destination "mee"; did you mean "me"?`,
		"advance: 5":                                             `4:14: advance: "5" is not a duration`,
		"advance: -1h":                                           `4:14: advance: -1h is negative`,
		"expect: {status: ok}":                                   `4:22: status: "ok" is not a status`,
		"expect: {event: paid}":                                  `4:13: this expects nothing`,
		"expect: {effects: }":                                    `4:23: effects has no value`,
		"fault: {to: me}":                                        `4:12: this fault does nothing`,
		"fault: {with: 503, hang_up: 1}":                         `4:19: with says how an outage shows`,
		"forge: alg_none":                                        `4:12: unknown kind of forgery "alg_none" for iorq`,
		"resend: {}":                                             `4:5: resend is a step for qidtvm`,
		"update: {max_attempts: 31}":                             `4:28: max_attempts is 31; use a number from 1 to 30`,
		"update: {event_types: [lone.*]}":                        `4:28: event_types: unknown pattern "lone.*"; did you mean "loan.*"?`,
		"update: {headers: {X-IORQ-A: b}}":                       `4:23: header "X-IORQ-A" cannot be added`,
		"emit: {type: charge.issued, as: paid}":                  `4:37: the name "paid" is already taken`,
		"emit: {type: charge.issued, remove: data.lone}":         `4:41: cannot remove data.lone: data has no field "lone" to remove; did you mean "loan"?`,
		`emit: {type: charge.issued, ref: "${paid.reff}"}`:       `4:38: an event has no ${paid.reff}; did you mean "ref"?`,
		`emit: {type: charge.issued, data: {a: "${loan}"}}`:      `4:39: unknown variable ${loan}; define it under vars`,
		`emit: {type: charge.issued, ref: ${loan}}`:              `4:38: not valid YAML: did not find expected ',' or '}'; inside { } or [ ], put a variable in quotes`,
		"emit: {type: charge.issued, count: 100001}":             `4:40: count is 100001; use a number from 1 to 100000`,
		"emit: {body_file: none.json}":                           `4:23: none.json: cannot be read`,
		"emit: charge.issued\n    as: x":                         `5:5: "as" is beside emit, and a step has one key`,
		"advance: 1h\n\t- advance: 1h":                           `5:1: not valid YAML`,
		"advance: *wait":                                         `4:14: not valid YAML: unknown anchor 'wait' referenced; define it above with &wait`,
		"expect: {status: 200, status: 204}":                     `4:27: key "status" is already given on line 4`,
		"register: {name: x, url: 'https://api.example.test/a'}": `4:30: hooksim does not connect to api.example.test unless told to; pass --allow-host`,
		"register: {name: x, probe_cmd: 'true'}":                 `4:36: a command cannot come from a scenario`,
		"emit: {type: charge.issued, data: {amount: 10,50}}":     `4:51: "50" has no value; put a space after each colon, write 10.50`,
		"emit: {type: charge.issued, set: {data.a:1}}":           `4:39: "data.a:1" has no value`,
		"cutover: [loan.*]":                                      `4:14: sandbox already publishes every type as v2`,
	} {
		if got := problems(head + step); !strings.HasPrefix(got, "pay.yaml:"+want) || strings.Contains(got, "\n") {
			t.Errorf("%s\n got: %s\nwant: pay.yaml:%s", step, got, want)
		}
	}
}

func TestAllProblemsAreFoundInOnePass(t *testing.T) {
	got := problems("provider: qidtvm\nenvironment: production\nsteps:\n  - emit: x\n  - wait: 1s\n---\nprovider: qi\n")
	var places []string
	for line := range strings.Lines(got) {
		places = append(places, strings.Fields(line)[0])
	}
	testkit.Equal(t, got, places, []string{"pay.yaml:2:14:", "pay.yaml:4:11:", "pay.yaml:5:5:", "pay.yaml:7:1:", "pay.yaml:7:11:"})
}

func TestInputPastALimitIsRefused(t *testing.T) {
	aliases, variables := "x-0: &a0 [a, a, a, a, a, a, a, a, a, a]\n", "vars:\n  v0: aaaaaaaaaa\n"
	for i := 1; i < 12; i++ {
		aliases += fmt.Sprintf("x-%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 10))
		variables += fmt.Sprintf("  v%d: %q\n", i, strings.Repeat(fmt.Sprintf("${v%d}", i-1), 10))
	}
	emit := func(value string) string {
		return "provider: iorq\nsteps: [emit: {type: charge.issued, data: {x: " + value + "}}]"
	}
	for name, tc := range map[string][2]string{
		"aliases":             {aliases + emit("*a11"), "expands to more than"},
		"variables":           {variables + emit(`"${v11}"`), "expands to more than"},
		"nesting":             {emit(strings.Repeat("[", 200) + strings.Repeat("]", 200)), "nested more than 100"},
		"an alias in itself":  {emit("&a [*a]"), "in terms of itself"},
		"a merge into itself": {emit("&a {<<: *a}"), "in terms of itself"},
		"variables in a ring": {`vars: {a: "${b}", b: "x${a}"}` + "\n" + emit(`"${a}"`), "in terms of itself"},
		"bytes in one step":   {"provider: iorq\nsteps: [emit: {type: charge.issued, count: 100000, padding: 1000000}]", "more than 1024 MiB"},
	} {
		t.Run(name, func(t *testing.T) { testkit.Contains(t, problems(tc[0]), tc[1]) })
	}
	huge := filepath.Join(t.TempDir(), "huge.yaml")
	if err := errors.Join(os.WriteFile(huge, nil, 0o600), os.Truncate(huge, 1<<32)); err != nil {
		t.Fatal(err)
	}
	_, err := loader().Load(huge)
	testkit.Contains(t, fmt.Sprint(err), "larger than the limit of 16 MiB")
}

func TestAFileAsPeopleSaveItGivesTheSameBodies(t *testing.T) {
	const clean = "name: cessão\nprovider: qidtvm\nagents: [{name: a, responds: [200]}]\nsteps:\n" +
		"  - emit: {sample: amostra nº 1.json, extra_fields: true, data: {cnpj: \"00123456000199\", day: \"2026-10-07\"}}\n"
	const sample = `{"webhook_type": "x.y", "data": {"external_id": "a", "nome": "Concei\u00e7\u00e3o", "valor": 10.50}}`
	body := func(name, text, sample string) string {
		folder := filepath.Join(t.TempDir(), "Área de Trabalho")
		if err := errors.Join(os.Mkdir(folder, 0o700), os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600), os.WriteFile(filepath.Join(folder, "amostra nº 1.json"), []byte(sample), 0o600)); err != nil {
			t.Fatal(err)
		}
		scenarios, err := loader().Load(folder)
		if err != nil {
			return err.Error()
		}
		return scenarios[0].Run(t.Context(), engine.Config{}).Attempts()[0].Body
	}
	want := body("a.yaml", clean, sample)
	testkit.Contains(t, want, `"valor": 10.50`, `"cnpj": "00123456000199"`)
	windows := func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") + "\r\n" }
	wide := func(text string) string {
		return testkit.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text))
	}
	for name, got := range map[string]string{
		"CRLF and a BOM":     body("a.yml", windows(clean), windows(sample)),
		"UTF-16":             body("A.YAML", wide(clean), wide(sample)),
		"an indented sample": body("a.yaml", clean, windows(strings.ReplaceAll(sample, ", ", ",\n\t"))),
		"no quotes, and yes": body("a.yaml", strings.NewReplacer(`"`, "", "true", "yes").Replace(clean), sample),
		"anchors, markers":   body("a.yaml", "# a comment\n---\nx-base: &base {extra_fields: on}\n"+strings.Replace(clean, "extra_fields: true", "<<: *base", 1)+"---\n", sample),
	} {
		testkit.Equal(t, name, got, want)
	}
	testkit.Contains(t, body("a.yaml", strings.Replace(clean, "ã", "\xe3", 1), sample), "a.yaml:1:11: this text is not UTF-8")
	testkit.Contains(t, body("a.yaml", clean, sample[:len(sample)-1]+",}"), "1.json:1:101: not valid JSON", "trailing commas")
}

func TestVariablesComeFromFlagsThenTheEnvironmentThenTheFile(t *testing.T) {
	l := loader()
	l.Vars = scenario.Vars{"a": strict.Scalar("flag"), "unused": strict.Scalar("x")}
	l.Env = func(name string) (string, bool) {
		value, set := map[string]string{"HOOKSIM_VAR_A": "env", "HOOKSIM_VAR_B": "env", "RAW": "${a}"}[name]
		return value, set
	}
	scenarios := testkit.Must(l.Parse("a.yaml", []byte(`
provider: iorq
vars: {a: file, b: file, c: file, n: 2, price: 10.50, loan: "L-${run_id}"}
webhooks: [{name: w, responds: [200]}]
steps: [emit: {type: charge.issued, count: "${n}", ref: "${loan}", data: {x: ["${a} ${b} ${c} ${env.RAW} $${a}", "${price}", "${index}"]}}]`)))
	attempts := scenarios[0].Run(t.Context(), engine.Config{RunID: "r1"}).Attempts()
	testkit.Contains(t, attempts[1].Body, `"x":["flag env file ${a} ${a}",10.50,2]`, `"originator_code":"L-r1"`)
	testkit.Equal(t, "unused", l.Unused(), []string{"unused"})
}

// Whatever is accepted must also run, and be written as a scenario that is accepted again.
func FuzzAScenarioIsRefusedOrRuns(f *testing.F) {
	for _, name := range scenario.Library() {
		f.Add(testkit.Must(scenario.Bundled(name)))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		l := loader()
		l.Config.Client = &delivery.Client{
			Dial:   func(context.Context, string, string) (net.Conn, error) { return nil, net.ErrClosed },
			Lookup: func(context.Context, string) ([]netip.Addr, error) { return nil, net.ErrClosed },
		}
		l.Config.KeepGoing = true
		if strings.Contains(string(text), "sample") || strings.Contains(string(text), "body_file") {
			t.Skip("it would read a file of the fuzzer's choosing")
		}
		scenarios, err := l.Parse("fuzz.yaml", text)
		if err != nil {
			testkit.Contains(t, err.Error(), "fuzz.yaml")
			return
		}
		ctx, stop := context.WithTimeout(t.Context(), 200*time.Millisecond)
		defer stop()
		scenarios[0].Run(ctx, l.Config)
		written, err := scenarios[0].Write(scenario.Notes{})
		if err == nil {
			_, err = l.Parse("again.yaml", written)
		}
		if err != nil {
			t.Errorf("%v\n%s", err, written)
		}
	})
}
