// Package schema gives the JSON Schemas of the files that hooksim reads, for editors.
// They are made from the types that the parser fills in.
package schema

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"github.com/hooksim/hooksim/internal/catalog"
	"github.com/hooksim/hooksim/internal/engine"
	"github.com/hooksim/hooksim/internal/scenario"
	"github.com/hooksim/hooksim/internal/settings"
	"github.com/hooksim/hooksim/internal/strict"
	"github.com/hooksim/hooksim/internal/words"
)

// Kinds lists the kinds of file.
func Kinds() []string { return []string{"scenario", "config", "catalog"} }

// For returns the schema of a kind of file.
func For(kind string) ([]byte, error) {
	root, known := map[string]reflect.Type{
		"scenario": reflect.TypeFor[scenario.Scenario](), "config": reflect.TypeFor[settings.Settings](), "catalog": reflect.TypeFor[engine.Catalog](),
	}[kind]
	if !known {
		return nil, fmt.Errorf("there is no schema for %.40q; %s", kind, words.Suggest(kind, Kinds()))
	}
	var types, forgeries []string
	for _, provider := range engine.Providers() {
		types, forgeries = append(types, catalog.Types(engine.Catalog{}.Entries(provider))...), append(forgeries, engine.ForgeryKinds(provider)...)
	}
	slices.Sort(forgeries)
	text, err := json.MarshalIndent(strict.SchemaOf(root, "hooksim "+kind, map[string][]string{
		"Recipe.type": types, "Settings.event": types, "Forge.kind": slices.Compact(forgeries),
		"Step.advance": {"idle", "1h", "3d"}, "Traffic.status": {"2xx", "not 2xx", "4xx"},
	}), "", " ")
	return append(text, '\n'), err
}
