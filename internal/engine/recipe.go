package engine

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/hooksim/hooksim/internal/catalog"
	"github.com/hooksim/hooksim/internal/courier"
	"github.com/hooksim/hooksim/internal/delivery"
	"github.com/hooksim/hooksim/internal/iorq"
	"github.com/hooksim/hooksim/internal/journal"
	"github.com/hooksim/hooksim/internal/payload"
	"github.com/hooksim/hooksim/internal/strict"
)

// Recipe says what an event's body is made of.
type Recipe struct {
	Type        string          `yaml:"type,omitempty" is:"short" doc:"The event type. Default: that of the sample or body."`
	Ref         payload.Value   `yaml:"ref,omitempty" doc:"The business reference. Default: a new one."`
	Data        payload.Value   `yaml:"data,omitempty" doc:"Fields merged over the template's data."`
	Set         payload.Edits   `yaml:"set,omitempty" doc:"Values by path, such as data.loan.id: null."`
	Remove      []payload.Path  `yaml:"remove,omitempty" doc:"Paths of fields to leave out."`
	Sample      string          `yaml:"sample,omitempty" doc:"A file with a captured body, used as the template with new ids."`
	Template    payload.Value   `yaml:"template,omitempty" doc:"Like sample, but written here."`
	BodyFile    string          `yaml:"body_file,omitempty" doc:"A file with a whole body, sent with its own ids and freshly signed."`
	Body        payload.Value   `yaml:"body,omitempty" doc:"Like body_file, but written here: a mapping, or text to send byte for byte."`
	MessageID   string          `yaml:"message_id,omitempty" doc:"IORQ: the webhook-id to send it under."`
	Style       []payload.Tweak `yaml:"style,omitempty" doc:"How the JSON is spelled."`
	ExtraFields bool            `yaml:"extra_fields,omitempty" doc:"Add a new field of every JSON type to the envelope and to data."`
	Padding     int             `yaml:"padding,omitempty" range:"1..16000000" doc:"Add a text field of about this many bytes."`
	FundID      Fund            `yaml:"fund_id,omitempty" doc:"The fund. Default: --fund."`

	file *catalog.Sample // Sample or BodyFile, read by check
}

// maxBytesPerStep bounds the bodies that one emit may make, since the journal keeps them.
const maxBytesPerStep = 1 << 30

// check makes the body once, so that whatever can go wrong with it does so now.
func (s *Recipe) check(c *checker) (size int) {
	c.onlyIORQ(s.MessageID != "", &s.MessageID, "message_id")
	if err := (delivery.Header{Name: iorq.IDHeader, Value: s.MessageID}).Check(); err != nil {
		c.refuse(&s.MessageID, "%v", err)
	}
	sources := slices.DeleteFunc([]bool{s.Sample != "", s.BodyFile != "", !s.Template.IsZero(), !s.Body.IsZero()}, func(given bool) bool { return !given })
	if len(sources) > 1 {
		c.refuse(c.step, "give only one of sample, template, body_file and body")
		return 0
	}
	if !s.load(c, &s.Sample) || !s.load(c, &s.BodyFile) {
		return 0
	}
	var field any = &s.Type
	order, err := s.order(c.config.Catalog.Of(c.provider), *c.config.Target(c.provider), func(at any) func(string) payload.Value { return c.resolver(at, true) })
	if err == nil {
		order.Values = func(string) catalog.Values { return catalog.Values{} }
		var content journal.Content
		content, _, err = c.config.Catalog.Of(c.provider).Compose(order)
		size, c.types[order.Type] = len(content.Body), true
	}
	if edit, isEdit := errors.AsType[*payload.EditError](err); isEdit {
		if field = &s.Set; edit.Removal {
			field = &s.Remove
		}
	}
	if err != nil && (s.Type != "" || !c.Unread(c.action)) {
		c.refuse(field, "%v", err)
	}
	return size
}

func (s *Recipe) load(c *checker, path *string) bool {
	if *path == "" {
		return true
	}
	if c.source.ReadFile == nil {
		c.refuse(path, "these steps cannot read files; put the JSON itself in template or body")
		return false
	}
	if s.file = c.samples[*path]; s.file != nil {
		return true
	}
	name, text, err := c.source.ReadFile(*path)
	if err == nil {
		s.file, err = catalog.ParseSample(name, text)
	}
	if c.samples[*path] = s.file; err != nil {
		c.refuse(path, "%v", err)
	}
	return err == nil
}

// given reports whether any key is set.
func (s Recipe) given() bool { return !reflect.ValueOf(s).IsZero() }

// inline puts the file's content in place of its name.
func (s *Recipe) inline() {
	switch {
	case s.file == nil:
	case s.Sample != "":
		s.Template = payload.Str(strict.Escape(string(s.file.Text)))
	default:
		s.Body = payload.Str(strict.Escape(string(s.file.Text)))
	}
	s.Sample, s.BodyFile, s.file = "", "", nil
}

// order fills in the recipe's variables, by the resolver for each field, and adds the target's sample and edits.
func (s *Recipe) order(composer Composer, target Target, resolver func(field any) func(string) payload.Value) (order catalog.Order, err error) {
	fill := func(v *payload.Value, field any) payload.Value {
		if v.IsZero() {
			return *v
		}
		return v.Fill(resolver(field))
	}
	order = catalog.Order{
		Type: s.Type, Data: fill(&s.Data, &s.Data), Remove: s.Remove, Sample: s.file, Verbatim: s.BodyFile != "" || !s.Body.IsZero(),
		Style: s.Style, ExtraFields: s.ExtraFields, Padding: s.Padding, Ref: fill(&s.Ref, &s.Ref).Plain(), Fund: cmp.Or(string(s.FundID), target.Fund),
	}
	if s.Data.Kind != payload.Absent && order.Data.Kind < payload.Object && order.Data.Text != "" && !isVariable(s.Data) {
		return order, errors.New("data takes fields, such as {status: paid}; to replace it whole, use set")
	}
	if s.Ref.Kind >= payload.Object {
		return order, errors.New("ref takes one value, such as a contract number")
	}
	for _, edit := range slices.Concat(s.Set, target.Edits) {
		order.Edits = append(order.Edits, payload.Edit{Path: edit.Path, Value: fill(&edit.Value, &s.Set)})
	}
	if inline := fill(&s.Template, &s.Template).Merge(fill(&s.Body, &s.Body)); !inline.IsZero() {
		if order.Sample, err = catalog.ParseSample("the body", []byte(inline.Plain())); err != nil {
			return order, err
		}
		if inline.Kind != payload.String {
			order.Sample.Text = nil // written as fields, it has no spelling of its own
		}
	}
	if order.Sample == nil {
		order.Sample = SampleFor(composer, target.Samples, s.Type)
	}
	if order.Sample == nil {
		if s.Type == "" {
			return order, errors.New(`this event needs the key "type"; hooksim list events shows them`)
		}
		return order, nil
	}
	switch own := composer.TypeOf(order.Sample.Body); {
	case own == "":
		return order, fmt.Errorf("%s is not a body of this provider, since it names no event type", order.Sample.File)
	case s.Type != "" && s.Type != own && !iorq.IsLegacy(order.Sample.Body):
		return order, fmt.Errorf("%s holds an event of type %s, not %s; leave the type out", order.Sample.File, own, s.Type)
	default:
		order.Type = cmp.Or(s.Type, own)
	}
	return order, nil
}

func isVariable(v payload.Value) bool {
	_, whole := strict.Whole(v.Text)
	return whole
}

// SampleFor returns the sample that is the template of an event type, or nil.
func SampleFor(composer Composer, samples []*catalog.Sample, eventType string) *catalog.Sample {
	for _, sample := range samples {
		if composer.TypeOf(sample.Body) == eventType {
			return sample
		}
	}
	return nil
}

// compose fills in a new fact. Facts about one reference share their generated values with
// the first of them, which firstAbout finds.
func (r *run) compose(fact *journal.Fact, recipe *Recipe, audience []*courier.Endpoint, index int, firstAbout func(ref string) *journal.Fact) error {
	ids := r.courier.IDs.Nth(fact.Seq)
	fresh, target := catalog.Code(ids), r.side.target
	target.Fund = cmp.Or(string(recipe.FundID), fact.Fund, target.Fund)
	var vars *variables
	order, err := recipe.order(r.side, target, func(any) func(string) payload.Value {
		if vars == nil {
			vars = r.variables(fact.At)
			vars.index, vars.values.Ref, vars.values.Fund = index, fresh, target.Fund
		}
		return vars.get
	})
	if vars != nil {
		err = cmp.Or(vars.err, err)
	}
	if err != nil {
		return err
	}
	for _, endpoint := range audience {
		order.Style, order.ExtraFields = slices.Concat(endpoint.Faults.Style, order.Style), order.ExtraFields || endpoint.Faults.ExtraFields
	}
	order.Ref, order.IDs, order.At = cmp.Or(order.Ref, fresh), ids, fact.At
	order.Values = func(ref string) catalog.Values {
		seq := cmp.Or(firstAbout(ref), fact).Seq
		return catalog.Values{IDs: r.courier.IDs.Nth(seq), Choices: r.choices.Nth(seq), Ref: ref, Fresh: ref == fresh, Fund: order.Fund, At: fact.At}
	}
	fact.Type, fact.Fund = order.Type, order.Fund
	fact.Content, fact.Ref, err = r.side.Compose(order)
	fact.Content.MessageID = recipe.MessageID
	return err
}
