package control

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/gorilla/mux"
	"gopkg.in/yaml.v3"

	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/payload"
	"github.com/hooksim/hooksim/internal/strict"
)

// bodyName stands for a request's body in the place of a problem.
const bodyName = "body"

// problem is an error answer.
type problem struct {
	status  int
	Code    string `json:"code"`
	Message string `json:"message"`
	// Ran is what the steps did before one of them stopped the rest.
	*Ran
}

func (p *problem) Error() string { return p.Message }

func refuse(status int, code, format string, args ...any) *problem {
	return &problem{status: status, Code: code, Message: fmt.Sprintf(format, args...)}
}

func invalid(err error) *problem { return refuse(http.StatusBadRequest, "invalid_request", "%v", err) }

// yamlText is an answer that is not JSON.
type yamlText []byte

// endpoint is a route's handler.
type endpoint func(*http.Request) (any, error)

func (handle endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	answer, err := handle(r)
	if err != nil {
		refused, known := errors.AsType[*problem](err)
		if !known {
			refused = refuse(http.StatusInternalServerError, "internal_error", "%v", err)
		}
		writeJSON(w, refused.status, refused)
		return
	}
	if text, isYAML := answer.(yamlText); isYAML {
		w.Header().Set("Content-Type", "application/yaml")
		_, _ = w.Write(text) // the client has gone
		return
	}
	writeJSON(w, http.StatusOK, answer)
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client has gone
}

// bodyOf parses a JSON body. An empty one is null.
func bodyOf(r *http.Request) (*yaml.Node, error) {
	text, err := strict.ReadText(bodyName, io.LimitReader(r.Body, 2*strict.MaxFileSize))
	if err != nil {
		return nil, invalid(err)
	}
	if len(text) == 0 {
		text = []byte("null")
	}
	node, err := payload.ParseNode(bodyName, text)
	if err != nil {
		return nil, invalid(err)
	}
	return node, nil
}

// readQuery decodes a query string into a struct, as strictly as a file.
func readQuery(r *http.Request, into any) error {
	mapping := &yaml.Node{Kind: yaml.MappingNode}
	for key, values := range r.URL.Query() {
		for _, value := range values {
			if value != "" {
				mapping.Content = append(mapping.Content, strict.Quoted(key), strict.Quoted(value))
			}
		}
	}
	d := strict.Decoder{File: "query"}
	if d.Decode(mapping, into, "the query"); d.Err() != nil {
		return invalid(d.Err())
	}
	return nil
}

func providerOf(r *http.Request) (string, error) {
	provider := mux.Vars(r)["provider"]
	if err := engine.CheckProvider(provider); err != nil {
		return "", refuse(http.StatusNotFound, "not_found", "%v", err)
	}
	return provider, nil
}
