package control

import (
	"embed"
	"net/http"
	"strings"

	"github.com/gorilla/mux"

	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/ident"
	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/iorq/manager"
)

type eventType struct {
	Type    string `json:"type"`
	Summary string `json:"summary"`
	Assumed string `json:"assumed,omitempty"`
}

type catalogAnswer struct {
	Default   string      `json:"default"`
	Types     []eventType `json:"types"`
	Forgeries []string    `json:"forgeries"`
}

func (s *Server) catalog(r *http.Request) (any, error) {
	provider, err := providerOf(r)
	if err != nil {
		return nil, err
	}
	answer := catalogAnswer{Default: engine.DefaultEvent(provider), Forgeries: engine.ForgeryKinds(provider)}
	for _, entry := range s.Engine().Config().Catalog.Entries(provider) {
		answer.Types = append(answer.Types, eventType{entry.Type, entry.Summary, entry.Assumed})
	}
	return answer, nil
}

type exampleAnswer struct {
	Body string `json:"body"`
}

// example shows a body as an emit's edits see it, which for IORQ is native v2. It is text,
// since a client's JSON parser would respell its numbers.
func (s *Server) example(r *http.Request) (any, error) {
	provider, err := providerOf(r)
	if err != nil {
		return nil, err
	}
	config := s.Engine().Config()
	config.RunID, config.Start = ident.Fresh(), s.Engine().Now()
	config.IORQ.Environment, config.IORQ.Contract = iorq.Sandbox, iorq.V2
	body, err := engine.Example(config, provider, mux.Vars(r)["type"])
	if err != nil {
		return nil, refuse(http.StatusNotFound, "not_found", "%v", err)
	}
	return exampleAnswer{body}, nil
}

//go:embed openapi/*.yaml
var documents embed.FS

func (s *Server) openAPI(r *http.Request) (any, error) {
	text, err := documents.ReadFile("openapi/" + mux.Vars(r)["api"] + ".yaml")
	if err != nil {
		return nil, refuse(http.StatusNotFound, "not_found", "the documents are /_sim/openapi/iorq.yaml and /_sim/openapi/control.yaml")
	}
	document, assumed := string(text), s.Engine().Config().Catalog.IORQ.Assume
	for usual, given := range map[string]string{manager.DefaultRotatePath: assumed.RotatePath, manager.DefaultReplayRangePath: assumed.ReplayRangePath} {
		if given != "" {
			document = strings.Replace(document, usual+":", given+":", 1)
		}
	}
	return yamlText(document), nil
}
