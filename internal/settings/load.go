package settings

import (
	"cmp"
	"errors"
	"os"
	"reflect"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/hooksim/hooksim/internal/qidtvm"
	"github.com/hooksim/hooksim/internal/strict"
)

// Flag is a setting as the command line has it.
type Flag struct {
	strict.Field
	Name, Variable, Shorthand, Argument string
	Only                                string // the one provider that it is for, if any
	Repeatable                          bool
}

// Flags returns the settings that can be given as flags.
func Flags() (flags []Flag) {
	for _, f := range strict.Fields(reflect.TypeFor[Settings]()) {
		if f.Tag.Get("arg") != "" || f.Type.Kind() == reflect.Bool {
			flags = append(flags, Flag{
				f, strings.ReplaceAll(f.Key, "_", "-"), "HOOKSIM_" + strings.ToUpper(f.Key), f.Tag.Get("short"), f.Tag.Get("arg"),
				f.Tag.Get("only"), f.Type.Kind() == reflect.Slice,
			})
		}
	}
	return flags
}

// Sources is where settings come from: flags first, then the environment, then the file.
type Sources struct {
	Takes  []string            // the flags that the command has
	Given  map[string][]string // by flag name
	Env    strict.LookupEnv
	Config string // "" looks for hooksim.yaml in the working folder
}

// Load reads the settings that a command takes. Its error joins every problem.
func Load(from Sources) (*Settings, error) {
	s := &Settings{File: configFile(from), origins: map[string]strict.Place{}}
	s.Decoder = &strict.Decoder{File: s.File, Variable: strict.Environment(from.Env)}
	if s.File != "" {
		if err := s.Decoder.DecodeFile(s, "the configuration"); err != nil {
			return nil, err
		}
	}
	problems := []error{s.Decoder.Err()}
	all, sections := reflect.ValueOf(s).Elem(), []reflect.Value{reflect.ValueOf(&s.QIDTVM).Elem(), reflect.ValueOf(&s.IORQ).Elem()}
	for _, flag := range Flags() {
		field := all.FieldByIndex(flag.Index)
		s.origins[flag.Name] = s.Decoder.PlaceOf(field.Addr().Interface())
		texts, origin := flag.given(from)
		taken := slices.Contains(from.Takes, flag.Name)
		if !taken || texts != nil {
			field.SetZero()
			s.origins[flag.Name] = strict.Place{}
		}
		if taken && texts != nil {
			s.origins[flag.Name] = strict.Place{File: origin}
			problems = append(problems, flag.decode(field, texts, origin))
		}
		for i := 0; i < len(sections) && len(flag.Index) > 1; i++ { // it belongs to Receiver
			own := sections[i].Field(flag.Index[1])
			if own.IsZero() || !taken || texts != nil {
				own.Set(field)
			}
		}
	}
	for _, r := range []*Receiver{&s.QIDTVM, &s.IORQ} {
		problems = append(problems, either(s, "probe", &r.Probe, &r.ProbeCmd), either(s, "prepare", &r.Prepare, &r.PrepareCmd))
	}
	return s, errors.Join(slices.CompactFunc(slices.DeleteFunc(problems, func(err error) bool { return err == nil }),
		func(a, b error) bool { return a.Error() == b.Error() })...)
}

func configFile(from Sources) string {
	fromEnv, _ := from.Env("HOOKSIM_CONFIG")
	if named := cmp.Or(from.Config, fromEnv); named != "" {
		return named
	}
	for _, name := range []string{"hooksim.yaml", "hooksim.yml"} {
		if _, err := os.Stat(name); err == nil {
			return name
		}
	}
	return ""
}

// given returns a flag's texts from the command line or else the environment, and which.
func (f Flag) given(from Sources) (texts []string, origin string) {
	if texts, origin = from.Given[f.Name], "--"+f.Name; texts == nil {
		text, _ := from.Env(f.Variable)
		if text == "" {
			return nil, ""
		}
		if texts, origin = []string{text}, f.Variable; f.Repeatable {
			texts = strings.Split(strings.TrimSpace(text), "\n")
		}
	}
	if separator := f.Tag.Get("split"); separator != "" {
		texts = strings.Split(strings.ReplaceAll(strings.Join(texts, separator), " ", ""), separator)
	}
	return texts, origin
}

// decode reads texts by the same rules as the file, but with no variables in them.
func (f Flag) decode(field reflect.Value, texts []string, origin string) error {
	d := strict.Decoder{File: origin}
	if slices.Contains(texts, "") {
		return strict.Problem{Place: strict.Place{File: origin}, Message: "the value is empty; if it comes from a variable, is that set?"}
	}
	node := strict.Quoted(texts[len(texts)-1])
	if f.Repeatable {
		node = &yaml.Node{Kind: yaml.SequenceNode}
		for _, text := range texts {
			node.Content = append(node.Content, strict.Quoted(text))
		}
	}
	d.DecodeField(node, field, f.Field)
	return d.Err()
}

// either keeps, of a setting's URL and its command, the one from the stronger source.
func either[U, C ~string](s *Settings, name string, url *U, command *C) error {
	strength := func(name string) int {
		switch origin := s.origins[name]; {
		case strings.HasPrefix(origin.File, "--") && origin.Line == 0:
			return 3
		case origin.File == "":
			return 1 // a provider's section
		case origin.Line == 0:
			return 2
		}
		return 0
	}
	switch order := strength(name) - strength(name+"-cmd"); {
	case *url == "" || *command == "":
	case order > 0:
		*command = ""
	case order < 0:
		*url = ""
	default:
		return s.Problem(name+"-cmd", "both "+name+" and "+name+"-cmd are set; keep one of them")
	}
	return nil
}

// Problem places a message where a setting was given.
func (s *Settings) Problem(flag, message string) error {
	return strict.Problem{Place: cmp.Or(s.origins[flag], strict.Place{File: s.File}), Message: message}
}

// OnCommandLine reports whether a setting was given as a flag.
func (s *Settings) OnCommandLine(flag string) bool {
	return s.origins[flag] == strict.Place{File: "--" + flag}
}

// For returns the settings of one provider's receiver.
func (s *Settings) For(provider string) *Receiver {
	if provider == qidtvm.Name {
		return &s.QIDTVM
	}
	return &s.IORQ
}
