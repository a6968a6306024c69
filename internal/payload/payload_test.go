package payload_test

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"github.com/hooksim/hooksim/internal/payload"
	"github.com/hooksim/hooksim/internal/strict"
	"github.com/hooksim/hooksim/internal/testkit"
)

func fromYAML(t *testing.T, text string) payload.Value {
	t.Helper()
	var v payload.Value
	d := strict.Decoder{File: "test"}
	documents, err := strict.Documents(d.File, []byte("- "+strings.ReplaceAll(text, "\n", "\n  ")))
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	if d.Decode(documents[0].Content[0], &v, "value"); d.Err() != nil {
		t.Fatal(d.Err())
	}
	return v
}

func TestAValueReachesTheWireAsItWasTyped(t *testing.T) {
	for typed, want := range map[string]string{
		"10.50": "10.50", "12345678901234567890": "12345678901234567890", "1e3": "1e3", "-0.0": "-0.0", `"0012"`: `"0012"`, `"12"`: `"12"`, "!!str 12": `"12"`,
		"0012": `"0012"`, "00123456000199": `"00123456000199"`, "0x1F": `"0x1F"`, "1_000": `"1_000"`, "+5": `"+5"`, ".5": `".5"`, "5.": `"5."`, ".inf": `".inf"`, "12:30": `"12:30"`,
		"2026-10-07": `"2026-10-07"`, "2026-10-07T14:32:10Z": `"2026-10-07T14:32:10Z"`, "yes": `"yes"`, "NO": `"NO"`, "True": "true", "~": "null", "''": `""`,
		"{z: 1, a: [2, {}], 10: x}": `{"z":1,"a":[2,{}],"10":"x"}`, "[&a {x: 1, y: 2}, {y: 3, <<: *a}]": `[{"x":1,"y":2},{"y":3,"x":1}]`,
	} {
		testkit.Equal(t, typed, fromYAML(t, typed).String(), want)
	}
}

// The expected texts are what Python's json.dumps and Node's JSON.stringify write.
func TestStylesMatchTheUsualLibraries(t *testing.T) {
	v := payload.Typed(`{"b":["ç/😀\n\u001f\u007f",{}],"a":1}`)
	for want, tweaks := range map[string][]payload.Tweak{
		`{"b": ["\u00e7/\ud83d\ude00\n\u001f\u007f", {}], "a": 1}`:               {"spaced", "escaped"},
		"{\"a\":1,\"b\":[\"ç/😀\\n\\u001f\x7f\",{}]}":                             {"sorted"},
		"{\n  \"b\": [\n    \"ç/😀\\n\\u001f\x7f\",\n    {}\n  ],\n  \"a\": 1\n}": {"pretty"},
	} {
		testkit.Equal(t, "the text", string(v.Render(payload.Style{}.With(tweaks))), want)
	}
}

func TestEditsSetRemoveAndExplain(t *testing.T) {
	body := payload.Typed(`{"data":[{"status":"paid"}],"n":1}`)
	for edit, want := range map[string]string{
		"data[0].status=null": `{"data":[{"status":null}],"n":1}`, `a.b["c.d"]=0012`: `{"data":[{"status":"paid"}],"n":1,"a":{"b":{"c.d":"0012"}}}`,
		`data[1]={"x":10.50}`: `{"data":[{"status":"paid"},{"x":10.50}],"n":1}`, "data.status=x": "cannot set data.status: data is a list; write data[0].status",
		"data[5]=1": "cannot set data[5]: data has 1 item, counted from 0", "n.x=1": "cannot set n.x: n is a single value and has no fields; set it whole",
	} {
		edited, err := payload.Edits{testkit.Must(payload.ParseEdit(edit))}.Apply(body)
		if got := edited.String(); err == nil && got != want || err != nil && err.Error() != want {
			t.Errorf("%s: got %s, %v; want %s", edit, got, err, want)
		}
	}
	_, err := body.Set(testkit.Must(payload.ParsePath("data[0].statu")), payload.Value{})
	testkit.Contains(t, err.Error(), `did you mean "status"`)
	testkit.Equal(t, "the original", body.String(), `{"data":[{"status":"paid"}],"n":1}`)
}

func decoded(text []byte) (v any) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	_ = decoder.Decode(&v) // invalid text stays nil, and differs
	return v
}

func FuzzJSONKeepsItsMeaningInEveryStyle(f *testing.F) {
	for _, seed := range []string{`{"a":[1,10.50,"é\ud83d\ude00\\\""],"b":{"":null}}`, ` true `, `"${x} $${"`, `{"<<":"a: b","null":"~","1":" x\n"}`, `[[[`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		v, err := payload.Parse("fuzz", text)
		if err != nil {
			return
		}
		for _, tweak := range payload.Tweaks() {
			if rendered := v.Render(payload.Style{}.With([]payload.Tweak{payload.Tweak(tweak)})); !reflect.DeepEqual(decoded(rendered), decoded(text)) {
				t.Errorf("%s: %q became %q", tweak, text, rendered)
			}
		}
		testkit.Equal(t, "a literal, filled", v.Literal().Fill(func(string) payload.Value { return payload.Str("FILLED") }).String(), v.String())
	})
}

func FuzzTextSurvivesBeingWrittenAsYAML(f *testing.F) {
	for _, seed := range []string{"", "<<", "12", "null", "a: b\n", " x", "yes", "\x00", "- a", "\n\t"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(text, "")
		v := payload.Obj(payload.M(text, payload.List(payload.Str(text), payload.Num("10.50"), payload.Nil())))
		var node yaml.Node
		var back payload.Value
		if err := yaml.Unmarshal(testkit.Must(yaml.Marshal(v)), &node); err != nil {
			t.Fatal(err)
		}
		back.UnmarshalNode(&strict.Decoder{}, node.Content[0])
		testkit.Equal(t, "read back", back.String(), v.String())
	})
}

func FuzzASetPathFindsWhatItSet(f *testing.F) {
	for _, seed := range []string{"data.status=paid", "data[0].a[0]=1", `["a.b"].c=null`, "a..b=1", "[99999999999]=1", "=", `a["\xff"]=1`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		edit, err := payload.ParseEdit(text)
		if err != nil {
			return
		}
		if again, err := payload.ParsePath(edit.Path.String()); err != nil || !reflect.DeepEqual(again, edit.Path) {
			t.Errorf("%q is written %q, which reads as %v, %v", text, edit.Path, again, err)
		}
		if edited, err := (payload.Edits{edit}).Apply(payload.Typed(`{"data":[{"a":1}]}`)); err == nil {
			testkit.Equal(t, text, edited.Get(edit.Path).String(), edit.Value.String())
		}
	})
}
