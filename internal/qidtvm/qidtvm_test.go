package qidtvm_test

import (
	"context"
	"crypto/hmac"
	"crypto/md5"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/payload"
	"github.com/hooksim/hooksim/internal/qidtvm"
	"github.com/hooksim/hooksim/internal/testkit"
	"github.com/hooksim/hooksim/internal/testkit/play"
)

func TestEachAgentGetsItsOwnTokenOverTheSameBytes(t *testing.T) {
	got := play.Letters(t, engine.Config{}, `provider: qidtvm
		agents:
		- {name: a, secret: key-a, agent_key: agent-a, public_url: "https://A.example.test:443/qi/?x=%20"}
		- {name: b, secret: key-b, agent_key: agent-b, public_url: "https://b.example.test", role: assignor}
		steps: [fault: {to: b, lose_response: 1}, emit: transaction_reversal.transaction_reversal_status_change, advance: idle]`)
	testkit.Equal(t, "requests", len(got), 4)
	for i, letter := range got {
		agent := "ab"[i%2 : i%2+1]
		parts := strings.Split(letter.Header.Get("SIGNATURE"), ".")
		text := func(part string) string { return string(testkit.Must(base64.RawURLEncoding.DecodeString(part))) }
		mac := hmac.New(sha256.New, []byte("key-"+agent))
		mac.Write([]byte(parts[0] + "." + parts[1]))
		timestamp := payload.Typed(text(parts[1])).Field("timestamp").Text
		uri := []string{"https://A.example.test:443/qi/?x=%20", "https://b.example.test"}[i%2]
		testkit.Equal(t, "the token", []string{text(parts[0]), text(parts[1]), text(parts[2])}, []string{
			`{"alg":"HS256","typ":"JWT"}`,
			fmt.Sprintf(`{"payload_md5":"%x","timestamp":%q,"method":"POST","uri":%q}`, md5.Sum([]byte(letter.Body)), timestamp, uri), string(mac.Sum(nil)),
		})
		if signed, err := time.Parse("2006-01-02T15:04:05", timestamp); err != nil || len(timestamp) != 19 || time.Since(signed).Abs() > time.Minute {
			t.Errorf("timestamp %q: %v", timestamp, err)
		}
		testkit.Equal(t, "AGENT-KEY and body", []string{letter.Header.Get("AGENT-KEY"), letter.Body}, []string{"agent-" + agent, got[0].Body})
	}
	if got[0].Header.Get("SIGNATURE") == got[2].Header.Get("SIGNATURE") {
		t.Error("the retry has the same token")
	}
}

func TestAnyAnswersFollowTheFanOutRule(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		answer := rapid.SampledFrom(strings.Fields("200 204 299 300 404 500 timeout refused"))
		scripts, stop := rapid.SliceOfN(rapid.SliceOfN(answer, 1, 5), 1, 3).Draw(t, "agents"), rapid.Bool().Draw(t, "stop")
		var agents, want, got []string
		for i, script := range scripts {
			agents = append(agents, fmt.Sprintf("{name: a%d, responds: [%s]}", i, strings.Join(script, ", ")))
		}
		asked := make([]int, len(scripts))
		for attempt, failed := 1, true; attempt <= 4 && failed; attempt++ {
			failed = false
			for i := 0; i < len(scripts) && (!stop || !failed); i++ {
				want = append(want, fmt.Sprintf("a%d #%d +%dm", i, attempt, 5*(attempt-1)))
				failed = failed || scripts[i][min(asked[i], len(scripts[i])-1)][0] != '2'
				asked[i]++
			}
		}
		text := fmt.Sprintf("provider: qidtvm\nstop_at_first_failure: %t\nagents: [%s]\nsteps: [emit: %s, advance: 30d]", stop, strings.Join(agents, ", "), qidtvm.DefaultEvent)
		for _, a := range play.Parse(t, engine.Config{}, text).Run(context.Background(), engine.Config{}).Attempts() {
			got = append(got, fmt.Sprintf("%s #%d +%.0fm", a.ToName, a.Number, a.At.Sub(a.Fact.At).Minutes()))
		}
		if fmt.Sprint(got) != fmt.Sprint(want) {
			t.Fatalf("got  %v\nwant %v", got, want)
		}
	})
}

func keys(v payload.Value) string {
	var names []string
	for _, m := range v.Members {
		names = append(names, m.Key)
	}
	return strings.Join(names, " ")
}

// The expected fields, orders and date formats are those of QI's pages.
func TestTheCatalogueFollowsEachEventsPage(t *testing.T) {
	const last, first = "webhook_type webhook_datetime data", "data webhook_type webhook_datetime"
	const seconds, millis, micros = "2027-01-05T10:00:00Z", "2027-01-05T10:00:00.000Z", "2027-01-05T10:00:00.000000+00:00"
	const asset = "assignment_external_id asset_external_id asset_new_status fund_class_key"
	pages := map[string][3]string{
		"trade_receivables.assignment_status_change":              {first, seconds, "assignment_external_id assignment_new_status fund_class_key"},
		"trade_receivables.asset_status_change":                   {first, seconds, asset},
		"trade_receivables.asset_creation":                        {first, seconds, asset + " asset_payload"},
		"settlement.payment_batch_status_change":                  {first, seconds, "external_id status fund_class_document_number"},
		"settlement.settlement_status_change":                     {first, seconds, "payment_batch_external_id settlement_external_id settlement_status settlement_type total_value fund_class_document_number asset_key asset_external_id installment_number"},
		"assignor_registry.analysis_status_change":                {first, millis, "assignor_registry_key analysis_key status reproval_reason reproval_details"},
		"assignor_registry.assignor_registry_status_change":       {first, millis, "assignor_registry_key status"},
		"assignment_contract.assignment_contract_status_change":   {first, millis, "assignment_contract_key external_id status"},
		"assignment_contract.product_status_change":               {first, millis, "product_key assignment_configuration_key status"},
		"composition.status_change":                               {last, micros, "composition_key composition_date composition_type status fund_class_key"},
		"quota_lock.quota_lock_status_change":                     {last, seconds, "status quota_lock_key"},
		"transaction_reversal.transaction_reversal_status_change": {first, seconds, "transaction_reversal_key amount status description reference_date fund_class_document_number fund_class_key source_account target_account external_key"},
		"bankslip_collection.bankslip_status_change":              {last, seconds, "bankslip_key bankslip_configuration_key bankslip_profile_key status fund_class external_participant_control_number participant_control_number face_value due_date borrower assignor"},
	}
	testkit.Equal(t, "types", len(qidtvm.Catalog{}.All()), len(pages))
	for eventType, want := range pages {
		text := testkit.Must(engine.Example(engine.Config{Start: time.Date(2027, 1, 5, 10, 0, 0, 0, time.UTC)}, qidtvm.Name, eventType))
		body := payload.Typed(text)
		data := body.Field("data")
		if eventType == "settlement.settlement_status_change" {
			data = data.Get(payload.Path{{Index: 0}})
		}
		testkit.Equal(t, eventType, [3]string{keys(body), body.Field("webhook_datetime").Text, keys(data)}, want)
		if !regexp.MustCompile(`^\{"\w+": [ -~]+$`).MatchString(text) {
			t.Errorf("not spaced ASCII: %s", text)
		}
	}
}

func TestSomeStatusesChangeTheFields(t *testing.T) {
	got := play.Letters(t, engine.Config{}, `provider: qidtvm
		steps:
		- emit: {type: trade_receivables.assignment_status_change, data: {assignment_new_status: pending_payment}}
		- emit: {type: assignor_registry.analysis_status_change, set: {data.status: reproved}}
		- emit: {type: assignor_registry.analysis_status_change, data: {analysis_status: pending_internal_validation}}`)
	testkit.Contains(t, got[0].Body+got[1].Body, "signed_term_url", "insuficient_documents")
	testkit.Equal(t, "the two status keys", got[2].At("data.status")+got[2].At("data.analysis_status"), `absent"pending_internal_validation"`)
}

// checkDigit is the Receita Federal's rule, with its published weights.
func checkDigit(digits string, weights ...int) byte {
	sum := 0
	for i, weight := range weights {
		sum += int(digits[i]-'0') * weight
	}
	if sum%11 < 2 {
		return '0'
	}
	return byte('0' + 11 - sum%11)
}

func TestGeneratedValuesAreValidInBrazil(t *testing.T) {
	for seed := range int64(200) {
		text := testkit.Must(engine.Example(engine.Config{Seed: seed}, qidtvm.Name, "bankslip_collection.bankslip_status_change"))
		data := payload.Typed(text).Field("data")
		bare := func(party string) string {
			return regexp.MustCompile(`\D`).ReplaceAllString(data.Field(party).Field("document_number").Text, "")
		}
		cnpj, cpf := bare("assignor"), bare("borrower")
		if cnpj[12] != checkDigit(cnpj, 5, 4, 3, 2, 9, 8, 7, 6, 5, 4, 3, 2) || cnpj[13] != checkDigit(cnpj, 6, 5, 4, 3, 2, 9, 8, 7, 6, 5, 4, 3, 2) ||
			cpf[9] != checkDigit(cpf, 10, 9, 8, 7, 6, 5, 4, 3, 2) || cpf[10] != checkDigit(cpf, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2) ||
			!regexp.MustCompile(`"face_value": \d+\.\d\d,.*"borrower": \{"name": "[^"]*\\u00`).MatchString(text) {
			t.Fatalf("seed %d: %s", seed, text)
		}
	}
}

func TestTheDeadlinesAreThoseOfThePages(t *testing.T) {
	testkit.Equal(t, "deadlines", []time.Duration{engine.Deadline("qidtvm"), engine.Deadline("iorq")}, []time.Duration{30 * time.Second, 10 * time.Second})
}
