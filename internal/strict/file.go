package strict

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"gopkg.in/yaml.v3"
)

// MaxFileSize is the largest file that hooksim reads.
const MaxFileSize = 16 << 20

// ReadFile returns a text file as UTF-8 without a byte-order mark.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, unreadable(path, err)
	}
	defer file.Close()
	return ReadText(path, file)
}

// ReadText is ReadFile for a stream called name.
func ReadText(name string, r io.Reader) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), MaxFileSize+1))
	switch {
	case err != nil:
		return nil, unreadable(name, err)
	case len(text) > MaxFileSize:
		return nil, Problem{Place{File: name}, fmt.Sprintf("larger than the limit of %d MiB; split it", MaxFileSize>>20)}
	case !utf8.Valid(text):
		at := bytes.IndexRune(text, utf8.RuneError)
		return nil, Problem{PlaceOf(name, text, at), "this text is not UTF-8; save the file as UTF-8"}
	}
	return text, nil
}

// Beside resolves a path that a file names, which is relative to that file's folder.
func Beside(file, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(file), path)
}

func unreadable(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return Problem{Place{File: path}, "cannot be read: " + err.Error()}
}

// PlaceOf returns the place of a byte offset in text.
func PlaceOf(file string, text []byte, offset int) Place {
	before := text[:max(0, min(offset, len(text)))]
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	return Place{file, 1 + bytes.Count(before, []byte("\n")), 1 + utf8.RuneCount(line)}
}

// Documents parses YAML text and returns the documents that are not empty.
func Documents(file string, text []byte) ([]*yaml.Node, error) {
	var documents []*yaml.Node
	parser := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var document yaml.Node
		if err := parser.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return documents, syntaxProblem(file, text, err)
		}
		if root := document.Content[0]; !IsNull(root) {
			documents = append(documents, root)
		}
	}
}

// DecodeFile reads d.File into a struct. Each of several documents adds its keys, and may
// not repeat one. It returns the problems that keep it from reading at all; the rest are in d.
func (d *Decoder) DecodeFile(into any, what string) error {
	text, err := ReadFile(d.File)
	if err != nil {
		return err
	}
	documents, err := Documents(d.File, text)
	if err != nil {
		return err
	}
	all := &yaml.Node{Kind: yaml.MappingNode, Line: 1, Column: 1}
	for _, document := range documents {
		if d.IsMapping(document, what) {
			all.Content = append(all.Content, document.Content...)
		}
	}
	d.Decode(all, into, what)
	return nil
}

// syntaxProblem gives yaml's complaint a place and, for the usual slips, a cure.
func syntaxProblem(file string, text []byte, err error) Problem {
	parts := regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`).FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1])
	problem := Problem{Place{file, max(line, 1), 1}, "not valid YAML: " + parts[2]}
	// yaml names the line where the enclosing block starts, or the one before it.
	lines := strings.Split(string(text), "\n")
	for _, slip := range []struct{ complaint, pattern, cure string }{
		{"", `^ *(\t)`, "indent with spaces, not tabs"},
		{"", "^(```)", "remove the Markdown fence around it"},
		{"", `^[^#]*[:,\[-] *(\x{a0}|[“”‘’])`, "replace this typographic character with a plain space or quote"},
		{"',' or", `^[^#]*[{\[][^#"']*(\$\{)`, `inside { } or [ ], put a variable in quotes: "${name}"`},
		{"", `^[^#"']*[:,\[-] *(\*)[ ,\]\r]*$`, `put * in quotes: "*"`},
		{"mapping values", `^[ -]*\w+: [^"'{\[#][^#]*(: )`, `put text that holds ": " in quotes`},
	} {
		if !strings.Contains(parts[2], slip.complaint) {
			continue
		}
		pattern := regexp.MustCompile(slip.pattern)
		for n := max(line-2, 0); n < len(lines) && (line == 0 || n <= line+1); n++ {
			if at := pattern.FindStringSubmatchIndex(lines[n]); at != nil {
				return Problem{Place{file, n + 1, 1 + utf8.RuneCountInString(lines[n][:at[2]])}, problem.Message + "; " + slip.cure}
			}
		}
	}
	if _, anchor, found := strings.Cut(parts[2], "unknown anchor '"); found {
		anchor, _, _ = strings.Cut(anchor, "'")
		problem.Place = PlaceOf(file, text, bytes.Index(text, []byte("*"+anchor)))
		problem.Message += "; define it above with &" + anchor
		return problem
	}
	problem.Message += "; check the indentation, quotes and brackets from this line on"
	return problem
}
