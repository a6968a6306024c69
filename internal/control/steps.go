package control

import (
	"errors"
	"net/http"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/hooksim/hooksim/internal/courier"
	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/probe"
	"github.com/hooksim/hooksim/internal/strict"
	"github.com/hooksim/hooksim/internal/view"
)

// Ran is what a list of steps did.
type Ran struct {
	Done   int              `json:"done"`
	Now    time.Time        `json:"now"`
	Events []engine.Emitted `json:"events"`
	Checks []view.Check     `json:"checks"`
	Notes  []string         `json:"notes"`
}

// steps runs a JSON list of steps. They can read neither files nor the environment.
func (s *Server) steps(r *http.Request) (any, error) {
	provider, err := providerOf(r)
	if err != nil {
		return nil, err
	}
	body, err := bodyOf(r)
	if err != nil {
		return nil, err
	}
	if body.Kind != yaml.SequenceNode {
		return nil, invalid(errors.New(`the body must be a list of steps, such as [{"emit": "` + engine.DefaultEvent(provider) + `"}]`))
	}
	var steps []engine.Step
	d, e := &strict.Decoder{File: bodyName}, s.Engine()
	d.Decode(body, &steps, "steps")
	if err := e.Check(provider, steps, engine.Source{Decoder: d}); err != nil {
		return nil, invalid(err)
	}
	report, err := e.Run(r.Context(), provider, steps)
	ran := &Ran{report.Done, e.Now(), append([]engine.Emitted{}, report.Emitted...), view.ChecksOf(report.Verdicts), append([]string{}, report.Notes...)}
	if err == nil {
		return ran, nil
	}
	refused := refuse(http.StatusConflict, "step_failed", "%v", err)
	if _, failed := errors.AsType[*engine.Verdict](err); failed {
		refused.status, refused.Code = http.StatusUnprocessableEntity, "expectation_failed"
	} else if _, probed := errors.AsType[*probe.Error](err); probed {
		refused.status, refused.Code = http.StatusBadGateway, "probe_failed"
	} else if errors.Is(err, courier.ErrClosed) {
		refused.Code = "reset"
	}
	refused.Ran = ran
	return nil, refused
}

// Health says that the server is ready.
type Health struct {
	Status  string    `json:"status"`
	Version string    `json:"version"`
	Now     time.Time `json:"now"`
}

func (s *Server) health(*http.Request) (any, error) {
	return Health{"ok", s.options.Version, s.Engine().Now()}, nil
}

func (s *Server) reset(r *http.Request) (any, error) {
	if err := s.Reset(); err != nil {
		return nil, err
	}
	return s.health(r)
}
