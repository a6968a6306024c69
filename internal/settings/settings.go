// Package settings is everything that the command line can be told: each setting is a flag,
// a HOOKSIM_ variable and a key of hooksim.yaml, defined once, here.
package settings

import (
	"errors"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/hooksim/hooksim/internal/clock"
	"github.com/hooksim/hooksim/internal/control"
	"github.com/hooksim/hooksim/internal/delivery"
	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/payload"
	"github.com/hooksim/hooksim/internal/probe"
	"github.com/hooksim/hooksim/internal/scenario"
	"github.com/hooksim/hooksim/internal/strict"
)

// Settings is the configuration file. A setting with an arg tag, or of type bool, is also a flag.
type Settings struct {
	Receiver `yaml:",inline"`
	QIDTVM   Receiver `yaml:"qidtvm" doc:"Settings for QI DTVM alone, in place of those above."`
	IORQ     Receiver `yaml:"iorq" doc:"Settings for IORQ alone, in place of those above."`

	Env                iorq.Environment `yaml:"env" only:"iorq" arg:"ENV" enum:"sandbox,production" doc:"IORQ's environment: sandbox (the default) or production"`
	Contract           iorq.Contract    `yaml:"contract" only:"iorq" arg:"VERSION" enum:"v1,v2" doc:"IORQ's contract: v2 (the default) or v1"`
	NativeTypes        []engine.Pattern `yaml:"native_types" only:"iorq" arg:"TYPES" split:"," doc:"IORQ's types that production already publishes as v2"`
	SignCmd            probe.Command    `yaml:"sign_cmd" only:"iorq" arg:"CMD" doc:"a command that reads a body and prints more headers, for IORQ's legacy signature"`
	AgentKey           string           `yaml:"agent_key" only:"qidtvm" arg:"KEY" doc:"the value of QI's AGENT-KEY header"`
	StopAtFirstFailure bool             `yaml:"stop_at_first_failure" only:"qidtvm" doc:"QI skips the later agents of an attempt once one has failed"`

	Sample  []Path `yaml:"sample" arg:"FILE" doc:"a captured body, used as the template of its type; repeatable"`
	Catalog Path   `yaml:"catalog" arg:"FILE" doc:"event types and assumed values to add or replace"`
	Var     []Var  `yaml:"var" arg:"NAME=VALUE" doc:"a value for ${NAME} in scenarios; repeatable"`

	ProbeTimeout *clock.Duration `yaml:"probe_timeout" arg:"D" doc:"how long an effect may take to show (default 10s)"`
	Settle       *clock.Duration `yaml:"settle" arg:"D" doc:"how long to watch for an effect too many (default 300ms)"`

	Seed    *int64         `yaml:"seed" arg:"N" doc:"fixes the choices: faults, order and sample values (default random)"`
	RunID   string         `yaml:"run_id" arg:"ID" doc:"fixes the identities: ids, keys and references (default fresh)"`
	Start   clock.Instant  `yaml:"start" arg:"TIME" doc:"the simulated date: RFC 3339, a date, or an offset such as -71h (default now)"`
	Timeout clock.Duration `yaml:"timeout" arg:"D" doc:"replaces the provider's deadline, for a debugger"`
	Wait    clock.Duration `yaml:"wait" arg:"D" doc:"wait this long for the receiver to start"`

	Forward   []delivery.Forward `yaml:"forward" arg:"FROM=TO" doc:"deliver a registered URL prefix to another; repeatable"`
	AllowHost []Host             `yaml:"allow_host" arg:"HOST" split:"," doc:"a host that hooksim may connect to, or be called by; repeatable"`
	CA        Path               `yaml:"ca" arg:"FILE" doc:"PEM certificates to trust for HTTPS"`
	Insecure  bool               `yaml:"insecure" doc:"do not verify HTTPS certificates"`

	JUnit    Path `yaml:"junit" arg:"FILE" doc:"write a JUnit report; - is standard output"`
	JSON     Path `yaml:"json" arg:"FILE" doc:"write a JSON report; - is standard output"`
	Markdown Path `yaml:"markdown" arg:"FILE" doc:"write a Markdown report; - is standard output"`
	HTML     Path `yaml:"html" arg:"FILE" doc:"write a self-contained HTML report; - is standard output"`
	Quiet    bool `yaml:"quiet" short:"q" doc:"print only what went wrong, and the summary"`
	Verbose  bool `yaml:"verbose" short:"v" doc:"print everything: each request and answer, or each check"`

	Ref    string     `yaml:"ref" arg:"REF" doc:"the business reference (default a new one)"`
	Body   Path       `yaml:"body" arg:"FILE" doc:"a whole body, with its own ids; - is standard input"`
	Print  string     `yaml:"print" arg:"FORMAT" enum:"curl,body" doc:"print the signed request as curl, or its body, and send nothing"`
	Server engine.URL `yaml:"server" arg:"URL" doc:"a running hooksim serve"`

	Event  string   `yaml:"event" arg:"TYPE" doc:"the event type to send (default: the sample's, or the provider's usual one)"`
	Only   []string `yaml:"only" arg:"IDS" split:"," doc:"run only these checks: ids, groups or patterns with *"`
	Skip   []string `yaml:"skip" arg:"IDS" split:"," doc:"leave out these checks"`
	Strict bool     `yaml:"strict" doc:"warnings fail too"`
	Export string   `yaml:"export" arg:"ID" doc:"print one check as a scenario, and send nothing"`

	Headers Path `yaml:"headers" arg:"FILE" doc:"captured headers: one a line, or a JSON object"`
	Request Path `yaml:"request" arg:"FILE" doc:"a captured HTTP request, headers and body; - is standard input"`

	Runs        int            `yaml:"runs" arg:"N" range:"1..100000000" doc:"how many runs to try (default 200)"`
	Out         Path           `yaml:"out" arg:"FILE" doc:"where to write the shrunk scenario (default: a new file in this folder)"`
	Duration    clock.Duration `yaml:"duration" arg:"D" doc:"stop after this long"`
	Concurrency int            `yaml:"concurrency" arg:"N" range:"1..4096" doc:"how many at once"`
	Count       int64          `yaml:"count" arg:"N" range:"1..1000000000000" doc:"how many requests to send (default 1000)"`
	Rate        float64        `yaml:"rate" arg:"N" range:"0..10000000" doc:"requests a second (default: as fast as they are answered)"`
	Duplicates  Share          `yaml:"duplicates" arg:"SHARE" doc:"the share of requests that repeat an event, such as 5% or 0.05"`

	Listen     string   `yaml:"listen" arg:"ADDRESS" doc:"where to listen; port 0 picks a free one (default 127.0.0.1:8780)"`
	Speed      *float64 `yaml:"speed" arg:"N" range:"0..1000000" doc:"simulated seconds per real second; 0 moves the clock only by steps (default 1)"`
	State      Path     `yaml:"state" arg:"FILE" doc:"keep state in this file"`
	History    int      `yaml:"history" arg:"N" range:"100..1000000000" doc:"how many attempts to keep (default 200000)"`
	StrictURLs bool     `yaml:"strict_urls" doc:"refuse to register local and http:// URLs, as IORQ does"`

	Vars        scenario.Vars            `yaml:"vars" doc:"Values for ${name} in every scenario."`
	Hooks       map[string]probe.Command `yaml:"hooks" doc:"Commands that a hook step can run, by name."`
	Funds       []engine.Fund            `yaml:"funds" doc:"serve: the IORQ funds that exist. Default: any."`
	Credentials []control.Credential     `yaml:"credentials" doc:"serve: IORQ credentials."`
	Agents      []engine.Agent           `yaml:"agents" doc:"serve: QI's agents."`
	Webhooks    []engine.Webhook         `yaml:"webhooks" doc:"serve: IORQ's webhooks."`

	// File is the configuration file, or "".
	File string `yaml:"-"`
	// Decoder read it, and knows where each of its settings is.
	Decoder *strict.Decoder `yaml:"-"`
	origins map[string]strict.Place
}

// Receiver is the settings that may differ between the providers.
type Receiver struct {
	To         To               `yaml:"to" arg:"URL" doc:"the receiver under test; builtin and builtin:naive are hooksim's own"`
	Secret     string           `yaml:"secret" arg:"SECRET" doc:"QI's Signature Key, or IORQ's standard_webhooks_secret (default: a development one)"`
	PublicURL  engine.URL       `yaml:"public_url" arg:"URL" doc:"the URL as registered with the provider, if it differs from --to"`
	Header     delivery.Headers `yaml:"header" arg:"'NAME: VALUE'" short:"H" doc:"a request header; repeatable"`
	Fund       engine.Fund      `yaml:"fund" arg:"UUID" doc:"the fund that events belong to"`
	Set        payload.Edits    `yaml:"set" arg:"PATH=VALUE" doc:"change a field of each body, such as data.status=paid; repeatable"`
	Probe      engine.ProbeURL  `yaml:"probe" arg:"URL" doc:"a URL with {ref} that answers how many times the receiver acted on it"`
	ProbeCmd   probe.Command    `yaml:"probe_cmd" arg:"CMD" doc:"a command that prints the same for $HOOKSIM_REF"`
	Prepare    engine.URL       `yaml:"prepare" arg:"URL" doc:"a URL that is posted each body before it is first sent"`
	PrepareCmd probe.Command    `yaml:"prepare_cmd" arg:"CMD" doc:"a command that reads each body before it is first sent"`
}

// The receivers that hooksim has within it.
const (
	Builtin      To = "builtin"
	BuiltinNaive To = "builtin:naive"
)

// To is a URL, or a built-in receiver.
type To string

// UnmarshalText checks the URL.
func (t *To) UnmarshalText(text []byte) (err error) {
	if *t = To(text); !t.IsBuiltin() {
		_, err = delivery.ParseURL(string(text))
	}
	return err
}

// IsBuiltin reports whether the receiver is hooksim's own.
func (t To) IsBuiltin() bool { return t == Builtin || t == BuiltinNaive }

// Stdio is the Path of standard input or output.
const Stdio Path = "-"

// Path names a file. In the configuration file it is relative to that file.
type Path string

// UnmarshalNode resolves the path.
func (p *Path) UnmarshalNode(d *strict.Decoder, n *yaml.Node) {
	var text string
	if d.Decode(n, &text, "the path"); text == "" || Path(text) == Stdio || n.Line == 0 {
		*p = Path(text)
		return
	}
	*p = Path(strict.Beside(d.File, text))
}

// Schema describes a path.
func (Path) Schema() string { return `{"type":"string"}` }

// Host is a host name or address, without a scheme or port.
type Host string

// UnmarshalText checks the host.
func (h *Host) UnmarshalText(text []byte) error {
	if *h = Host(text); strings.ContainsAny(string(text), "/* ") || strings.Count(string(text), ":") == 1 {
		return errors.New("give one host's name alone, such as app or api.example.test, with no scheme, port or *")
	}
	return nil
}

// Var is NAME=VALUE.
type Var struct{ Name, Value string }

// UnmarshalText splits the text.
func (v *Var) UnmarshalText(text []byte) error {
	var found bool
	if v.Name, v.Value, found = strings.Cut(string(text), "="); !found || v.Name == "" {
		return errors.New("write NAME=VALUE, such as loan=CCB-001")
	}
	return nil
}

// Share is a fraction below 1, which may be written as a percentage.
type Share float64

// UnmarshalText reads "5%" or "0.05".
func (s *Share) UnmarshalText(text []byte) error {
	number, percent := strings.CutSuffix(string(text), "%")
	value, err := strconv.ParseFloat(number, 64)
	if percent {
		value /= 100
	}
	if *s = Share(value); err != nil || !(value >= 0 && value <= 0.99) {
		return errors.New("write a share from 0 to 99%, such as 5% or 0.05")
	}
	return nil
}
