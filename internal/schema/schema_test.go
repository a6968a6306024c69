package schema_test

import (
	"bytes"
	"fmt"
	"reflect"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"gopkg.in/yaml.v3"

	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/payload"
	"github.com/hooksim/hooksim/internal/scenario"
	"github.com/hooksim/hooksim/internal/schema"
	"github.com/hooksim/hooksim/internal/settings"
	"github.com/hooksim/hooksim/internal/strict"
	"github.com/hooksim/hooksim/internal/testkit"
)

// verdicts returns what the schema and the parser each make of a file.
func verdicts(t *testing.T, kind, text string) (bySchema, byParser error) {
	t.Helper()
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("schema.json", testkit.Must(jsonschema.UnmarshalJSON(bytes.NewReader(testkit.Must(schema.For(kind)))))); err != nil {
		t.Fatal(err)
	}
	var document yaml.Node
	var value payload.Value
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		t.Fatal(err)
	}
	value.UnmarshalNode(&strict.Decoder{}, document.Content[0])
	bySchema = compiler.MustCompile("schema.json").Validate(testkit.Must(jsonschema.UnmarshalJSON(bytes.NewReader(value.Render(payload.Style{})))))
	if kind == "scenario" {
		var config engine.Config
		config.QIDTVM.URL, config.IORQ.URL = "http://localhost", "http://localhost"
		_, byParser = (&scenario.Loader{Config: config}).Parse("test", []byte(text))
		return bySchema, byParser
	}
	d := strict.Decoder{File: "test"}
	d.Decode(document.Content[0], map[string]any{"config": &settings.Settings{}, "catalog": &engine.Catalog{}}[kind], kind)
	return bySchema, d.Err()
}

func TestTheSchemaAndTheParserAgree(t *testing.T) {
	type file struct {
		kind, text string
		valid      bool
	}
	steps := func(text string, valid bool) file {
		return file{"scenario", "provider: iorq\nvars: {n: 2}\nsteps: [emit: charge.issued, " + text + "]", valid}
	}
	files := []file{
		steps(`emit: {type: charge.issued, count: "${n}", hold: yes, style: pretty, remove: id, to: [me]}`, true), steps("reactivate, {pause: 1s}, {rotate: me}", true),
		steps("emmit: x", false), steps("expect: {delivers: 1}", false), steps("{advance: 1h, pause: 1s}", false), steps("update: {max_attempts: 31}", false),
		steps("update: {status: SUSPENDED}", false), steps("emit: {type: charge.issued, style: ugly}", false), steps("forge: {to: me}", false),
		{"scenario", "steps: [advance: 1h]", false}, {"scenario", "provider: iorq\nagent: []\nsteps: [advance: 1h]", false},
		{"config", "to: builtin\nspeed: 0.5\nallow_host: app\niorq: {header: {A: b}}\ncredentials: [{client_id: a, permissions: [wsm_replay_event]}]\nhooks: {a: b}", true},
		{"config", "too: builtin", false}, {"config", "env: staging", false},
		{"catalog", "iorq: {assume: {retry_waits: [1s]}, events: [{type: loan.x, data: {}}]}", true}, {"catalog", "iorq: {events: [{type: loan.x}]}", false},
	}
	for _, name := range scenario.Library() {
		files = append(files, file{"scenario", string(testkit.Must(scenario.Bundled(name))), true})
	}
	for _, f := range files {
		if bySchema, byParser := verdicts(t, f.kind, f.text); (bySchema == nil) != f.valid || (byParser == nil) != f.valid {
			t.Errorf("%s\nschema: %v\nparser: %v", f.text, bySchema, byParser)
		}
	}
}

func TestEveryKeyHasADescription(t *testing.T) {
	var visit func(reflect.Type, string)
	visit = func(typ reflect.Type, path string) {
		for typ.Kind() == reflect.Pointer || typ.Kind() == reflect.Slice {
			typ = typ.Elem()
		}
		for i := 0; typ.Kind() == reflect.Struct && i < len(strict.Fields(typ)); i++ {
			field := strict.Fields(typ)[i]
			if visit(field.Type, fmt.Sprint(path, ".", field.Key)); field.Doc == "" {
				t.Errorf("%s.%s has none", path, field.Key)
			}
		}
	}
	visit(reflect.TypeFor[scenario.Scenario](), "scenario")
	visit(reflect.TypeFor[settings.Settings](), "config")
	visit(reflect.TypeFor[engine.Catalog](), "catalog")
}
