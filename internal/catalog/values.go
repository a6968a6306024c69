package catalog

import (
	"strconv"
	"strings"
	"time"

	"github.com/hooksim/hooksim/internal/clock"
	"github.com/hooksim/hooksim/internal/ident"
	"github.com/hooksim/hooksim/internal/payload"
)

// Values generates what ${kind.label} stands for. One label always gives one value.
type Values struct {
	IDs     ident.Source // identities: follow the run id
	Choices ident.Source // sample values: follow the seed
	Ref     string
	Fresh   bool // hooksim chose Ref, so ${ref.uuid} may put a UUID in its place
	Fund    string
	At      time.Time
}

// Generators lists the placeholders that Values knows, each with an example label.
func Generators() []string {
	return []string{
		"ref", "ref.uuid", "uuid.label", "code.label", "money.label", "cnpj.label", "cpf.label", "person.label", "company.label",
		"street.label", "digits.8.label", "date", "date.+30d", "datetime", "fund.key", "fund.cnpj", "fund.name",
	}
}

// Get returns the value of a placeholder, which is absent if there is no such generator.
func (v Values) Get(name string) payload.Value {
	kind, label, _ := strings.Cut(name, ".")
	text := ""
	switch kind {
	case "ref":
		if label == "uuid" && v.Fresh {
			return payload.Str(v.IDs.With(name).UUID())
		}
		return payload.Str(v.Ref)
	case "money":
		// It never ends in 0, or one seed in ten would trip a receiver that re-encodes, wherever it fell.
		source := v.Choices.With(name)
		cents := strconv.Itoa(10*(1000+source.Intn(99_000)) + 1 + int(source[31])%9)
		return payload.Num(cents[:len(cents)-2] + "." + cents[len(cents)-2:])
	case "uuid":
		text = v.IDs.With(name).UUID()
	case "code":
		text = Code(v.IDs.With(name))
	case "digits":
		length, _, _ := strings.Cut(label, ".")
		if n, _ := strconv.Atoi(length); n > 0 && n <= 100 {
			text = v.Choices.With(name).Text(ident.Digits, n)
		}
	case "date", "datetime":
		text = v.date(kind, label)
	case "fund":
		if label == "key" {
			return payload.Str(v.Fund)
		}
		text = v.fund(label)
	default:
		text = brazilian(kind, v.Choices.With(name))
	}
	if text == "" {
		return payload.Value{}
	}
	return payload.Str(text)
}

// Code returns a business reference: short, and safe in a URL, a file name or SQL.
func Code(source ident.Source) string { return "HS-" + source.Text(ident.Upper, 12) }

func (v Values) date(kind, offset string) string {
	at := v.At
	if offset != "" {
		d, err := clock.ParseDuration(offset)
		if err != nil {
			return ""
		}
		at = at.Add(d)
	}
	if kind == "date" {
		return at.In(clock.SaoPaulo()).Format(time.RFC3339)[:len(time.DateOnly)] // package time's fast path
	}
	return at.UTC().Format("2006-01-02T15:04:05-07:00")
}

// fund depends on neither the seed nor the run: a receiver knows its funds beforehand.
func (v Values) fund(label string) string {
	switch label {
	case "cnpj":
		return cnpj(ident.New(v.Fund))
	case "name":
		return "Ipê Crédito Fundo de Investimento em Direitos Creditórios"
	}
	return ""
}
