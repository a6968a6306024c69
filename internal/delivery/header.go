package delivery

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
	"gopkg.in/yaml.v3"

	"github.com/hooksim/hooksim/internal/strict"
)

// Header is one header line, with its name spelled as it goes out.
type Header struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Headers are header lines in order. In YAML they are a mapping, or a list of "Name: value".
type Headers []Header

// Get returns the value of the first header called name, in any case.
func (hs Headers) Get(name string) (string, bool) {
	for _, h := range hs {
		if strings.EqualFold(h.Name, name) {
			return h.Value, true
		}
	}
	return "", false
}

// Without returns the headers that have none of these names.
func (hs Headers) Without(names ...string) Headers {
	return slices.DeleteFunc(slices.Clone(hs), func(h Header) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(h.Name, name) })
	})
}

// With returns the headers with those of more in place of any of the same name.
func (hs Headers) With(more ...Header) Headers {
	hs = slices.Clone(hs)
	for _, h := range more {
		if at := slices.IndexFunc(hs, func(old Header) bool { return strings.EqualFold(old.Name, h.Name) }); at >= 0 {
			hs[at] = h
		} else {
			hs = append(hs, h)
		}
	}
	return hs
}

func headersOf(header http.Header) Headers {
	var hs Headers
	for name, values := range header {
		for _, value := range values {
			hs = append(hs, Header{name, value})
		}
	}
	slices.SortStableFunc(hs, func(a, b Header) int { return strings.Compare(a.Name, b.Name) })
	return hs
}

// ParseHeader reads "Name: value". Its errors never repeat the value.
func ParseHeader(line string) (Header, error) {
	name, value, found := strings.Cut(line, ":")
	if !found {
		return Header{}, fmt.Errorf("a header has no colon; write 'Name: value'")
	}
	h := Header{strings.TrimSpace(name), strings.TrimSpace(value)}
	return h, h.Check()
}

// Check reports whether the header can be sent as it is.
func (h Header) Check() error {
	if !httpguts.ValidHeaderFieldName(h.Name) {
		return fmt.Errorf("%.40q is not a header name; use letters, digits and dashes", h.Name)
	}
	if !httpguts.ValidHeaderFieldValue(h.Value) {
		return fmt.Errorf("the value of header %s holds a line break or control character; remove it", h.Name)
	}
	return nil
}

// Framing reports whether a header name belongs to HTTP's own framing of a request.
func Framing(name string) bool {
	switch strings.ToLower(name) {
	case "content-length", "transfer-encoding", "connection", "keep-alive", "te", "trailer", "upgrade", "content-type":
		return true
	}
	return false
}

// UnmarshalNode reads either form.
func (hs *Headers) UnmarshalNode(d *strict.Decoder, n *yaml.Node) {
	*hs = Headers{}
	add := func(at *yaml.Node, h Header, err error) {
		if *hs = hs.With(h); err != nil {
			d.Errorf(at, "%v", err)
		}
	}
	if n = d.Expand(n); n.Kind == yaml.MappingNode {
		for _, pair := range d.Pairs(n) {
			h := Header{Name: pair.Key.Value}
			d.Decode(pair.Value, &h.Value, "header "+h.Name)
			add(pair.Key, h, h.Check())
		}
		return
	}
	var lines []string
	d.Decode(n, &lines, "header")
	for _, line := range lines {
		h, err := ParseHeader(line)
		add(n, h, err)
	}
}

// MarshalYAML writes the mapping form.
func (hs Headers) MarshalYAML() (any, error) {
	values := map[string]string{}
	for _, h := range hs {
		values[h.Name] = h.Value
	}
	return values, nil
}

// Schema describes both forms.
func (Headers) Schema() string { return `{"type":["object","array","string"]}` }
