// Command go is a correct receiver for both providers, to start from.
//
//	go run ./testdata/examples/go
package main

import (
	"cmp"
	"crypto/md5"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v5"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

// ledger stands in for a database. There, book is one transaction, with a unique index on key.
type ledger struct {
	mu       sync.Mutex
	seen     map[string]bool
	bookings map[string]int
}

func (l *ledger) book(key, ref string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.seen[key] {
		l.seen[key] = true
		l.bookings[ref]++
	}
}

// effects is the probe. Serve it in tests only.
func (l *ledger) effects(w http.ResponseWriter, r *http.Request) {
	l.mu.Lock()
	defer l.mu.Unlock()
	fmt.Fprintln(w, l.bookings[r.URL.Query().Get("ref")])
}

func qidtvm(l *ledger, signatureKey, registeredURL string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, errBody := io.ReadAll(r.Body)
		sum := md5.Sum(body) // of the raw bytes, before any parsing
		digest, claims := hex.EncodeToString(sum[:]), jwt.MapClaims{}
		_, err := jwt.ParseWithClaims(r.Header.Get("SIGNATURE"), claims,
			func(*jwt.Token) (any, error) { return []byte(signatureKey), nil }, jwt.WithValidMethods([]string{"HS256"}))
		if errBody != nil || err != nil || claims["uri"] != registeredURL || claims["payload_md5"] != digest {
			http.Error(w, "invalid signature", http.StatusUnauthorized)
			return
		}
		var event struct {
			Type string `json:"webhook_type"`
			Data struct {
				ExternalID string `json:"external_id"`
			}
		}
		// Other types have other shapes, and get a 200 all the same.
		if json.Unmarshal(body, &event) == nil && event.Type == "settlement.payment_batch_status_change" {
			l.book(digest, event.Data.ExternalID)
		}
	}
}

func iorq(l *ledger, verifier *standardwebhooks.Webhook) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil || verifier.Verify(body, r.Header) != nil {
			http.Error(w, "invalid signature", http.StatusUnauthorized)
			return
		}
		var event struct {
			Type string
			Key  string `json:"idempotency_key"` // the one thing that every copy of a fact shares
			Data struct {
				Loan struct {
					Code string `json:"originator_code"` // the loan's id is null in production
				}
			}
		}
		if json.Unmarshal(body, &event) == nil && event.Type == "installment.settled" {
			l.book(event.Key, event.Data.Loan.Code)
		}
	}
}

func main() {
	listener, err := net.Listen("tcp", "127.0.0.1:"+cmp.Or(os.Getenv("PORT"), "3000"))
	if err != nil {
		log.Fatal(err)
	}
	base := fmt.Sprintf("http://localhost:%d", listener.Addr().(*net.TCPAddr).Port)
	// The defaults are hooksim's development secrets. Remove them before you deploy.
	verifier, err := standardwebhooks.NewWebhook(cmp.Or(os.Getenv("IORQ_SECRET"), "whsec_d2hzZWNfaG9va3NpbURldmVsb3BtZW50U2VjcmV0MDAwMDAwMQ=="))
	if err != nil {
		log.Fatal(err)
	}
	signatureKey := cmp.Or(os.Getenv("QI_SIGNATURE_KEY"), "hooksim-development-signature-key")

	l, mux := &ledger{seen: map[string]bool{}, bookings: map[string]int{}}, http.NewServeMux()
	mux.Handle("POST /webhooks/qidtvm", qidtvm(l, signatureKey, cmp.Or(os.Getenv("QI_URL"), base+"/webhooks/qidtvm")))
	mux.Handle("POST /webhooks/iorq", iorq(l, verifier))
	mux.HandleFunc("GET /effects", l.effects)
	fmt.Println("listening on", base)
	log.Fatal((&http.Server{Handler: http.MaxBytesHandler(mux, 10<<20), ReadTimeout: time.Minute}).Serve(listener))
}
