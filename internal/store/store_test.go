package store_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	bolt "go.etcd.io/bbolt"

	"github.com/hooksim/hooksim/internal/control"
	"github.com/hooksim/hooksim/internal/courier"
	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/store"
	"github.com/hooksim/hooksim/internal/testkit"
)

func write(t *testing.T, path string, content []byte) {
	if err := os.WriteFile(path, content, 0o644); err != nil {
		t.Fatal(err)
	}
}

// format1 returns a copy of a file that was written with format 1. That file never changes:
// every later hooksim has to open it whole. It holds two QI agents and two IORQ webhooks, all
// stand-ins, with a rotation, a suspension, a replay, and a retry pending for each provider.
func format1(t *testing.T) string {
	packed := testkit.Must(os.ReadFile(filepath.Join(testkit.Root(), "testdata", "state", "format-1.db.gz")))
	path := filepath.Join(t.TempDir(), "state.db")
	write(t, path, testkit.Must(io.ReadAll(testkit.Must(gzip.NewReader(bytes.NewReader(packed))))))
	return path
}

func serve(t *testing.T, path string, config engine.Config) (base string, stop func()) {
	file := testkit.Must(store.Open(path))
	config.Store = file
	server := testkit.Must(control.New(control.Options{Engine: func() engine.Config { return config }}))
	listening := httptest.NewServer(server)
	return listening.URL, func() {
		listening.Close()
		if err := errors.Join(server.Close(), file.Close()); err != nil {
			t.Error(err)
		}
	}
}

func standIn(name string, answers ...courier.Answer) engine.Endpoint {
	return engine.Endpoint{Name: name, Responds: answers}
}

func TestAFileOfFormat1OpensWhole(t *testing.T) {
	var config engine.Config
	config.Setup.Agents = []engine.Agent{{Endpoint: standIn("a", 200)}, {Endpoint: standIn("b", 500, 200)}}
	base, stop := serve(t, format1(t), config)
	defer stop()
	testkit.Equal(t, "the clock", testkit.Call(t, "GET", base+"/_sim/health", "").At("now"), "2027-01-04T12:00:03Z")
	testkit.Steps(t, base, "iorq", `[
		{"expect": {"to": "down", "event": "first", "attempts": 11, "outcome": "failed", "request": {"data.amount": 10.50, "data.status": "settled"},
			"webhook": {"status": "SUSPENDED", "suspension_reason": "agenda de reentrega esgotada sem entrega bem-sucedida (71 h)"}}},
		{"expect": {"to": "up", "event": "first", "statuses": [500, 200], "differs": "header.webhook-id"}},
		{"advance": "idle"},
		{"expect": {"to": "up", "event": "second", "statuses": ["none", 200], "signatures": 2, "request": {"header.X-My-Auth": "***", "header.X-IORQ-Event-Type": "charge.issued"}}},
		{"reactivate": "down"}, {"replay": {"to": "down", "date_from": "-1h"}},
		{"expect": {"to": "down", "event": "first", "attempts": 12}}, {"expect": {"to": "down", "event": "second", "attempts": 1}}]`)
	testkit.Steps(t, base, "qidtvm", `[{"expect": {"to": "b", "event": "batch", "statuses": [500, 200], "same": "body"}}]`)
}

func TestAChangedDeclarationReachesItsStoredWebhook(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state.db")
	var config engine.Config
	config.Setup.Webhooks = engine.Webhooks{{Endpoint: standIn("w", 200)}}
	var seen []string
	for _, steps := range []string{`[{"emit": "charge.issued"}, {"update": {"contract_version": "v1"}}]`, `[]`, `[]`} {
		if len(seen) == 2 {
			config.Setup.Webhooks[0].MaxAttempts = 3
		}
		base, stop := serve(t, path, config)
		testkit.Steps(t, base, iorq.Name, steps)
		state := testkit.Call(t, "GET", base+"/_sim/state", "")
		seen = append(seen, state.At("events")+state.At("destinations[0].contract_version")+state.At("destinations[1]"))
		stop()
	}
	testkit.Equal(t, "events, contract and a second webhook, at each start", seen, []string{"1v1absent", "1v1absent", "1v2absent"})
	if mode := testkit.Must(os.Stat(path)).Mode().Perm(); mode != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("the file's mode is %o", mode)
	}
}

func TestAResetEmptiesTheFile(t *testing.T) {
	path := format1(t)
	base, stop := serve(t, path, engine.Config{})
	testkit.Call(t, "POST", base+"/_sim/reset", "")
	stop()
	base, stop = serve(t, path, engine.Config{})
	defer stop()
	state := testkit.Call(t, "GET", base+"/_sim/state", "")
	testkit.Equal(t, "events and destinations", state.At("events")+state.At("destinations"), "0[]")
}

func TestAFileThatCannotBeUsedIsRefusedAndLeftAlone(t *testing.T) {
	rewrite := func(change func([]byte) []byte) func(*testing.T, string) {
		return func(t *testing.T, path string) { write(t, path, change(testkit.Must(os.ReadFile(path)))) }
	}
	edit := func(change func(*bolt.Tx) error) func(*testing.T, string) {
		return func(t *testing.T, path string) {
			db := testkit.Must(bolt.Open(path, 0o600, nil))
			if err := errors.Join(db.Update(change), db.Close()); err != nil {
				t.Fatal(err)
			}
		}
	}
	for name, tc := range map[string]struct {
		spoil func(*testing.T, string)
		says  string
	}{
		"newer":            {edit(func(tx *bolt.Tx) error { return tx.Bucket([]byte("hooksim")).Put([]byte("format"), []byte("2")) }), "from a newer hooksim"},
		"another database": {edit(func(tx *bolt.Tx) error { return tx.DeleteBucket([]byte("hooksim")) }), "not a hooksim state file"},
		"a text file":      {rewrite(func([]byte) []byte { return []byte("to: builtin\n") }), "damaged"},
		"cut short":        {rewrite(func(file []byte) []byte { return file[:3*4096] }), "damaged"},
		"a changed record": {rewrite(func(file []byte) []byte { return bytes.ReplaceAll(file, []byte("10.50"), []byte("99.50")) }), "checksum"},
		"overwritten": {rewrite(func(file []byte) []byte {
			return append(file[:2*4096], bytes.Repeat([]byte{0xa5}, len(file)-2*4096)...)
		}), "damaged"},
		"a bad first page": {rewrite(func(file []byte) []byte { return append(make([]byte, 100), file[100:]...) }), "damaged"},
		"locked": {func(t *testing.T, path string) {
			held := testkit.Must(store.Open(path))
			t.Cleanup(func() { _ = held.Close() })
		}, "locked by another hooksim"},
	} {
		t.Run(name, func(t *testing.T) {
			path := format1(t)
			tc.spoil(t, path)
			before := testkit.Must(os.ReadFile(path))
			_, err := store.Open(path)
			testkit.Contains(t, fmt.Sprint(err), path, tc.says)
			testkit.Equal(t, "untouched", bytes.Equal(testkit.Must(os.ReadFile(path)), before), true)
		})
	}
}
