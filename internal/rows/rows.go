// Package rows reads the JSON files in which people keep captions, regions and prompts.
package rows

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxBytes is the largest file accepted: 2 GiB.
const MaxBytes = 1 << 31

// Place is where a row starts.
type Place struct {
	Path string
	Line int
}

// Errorf returns an error that names the place.
func (p Place) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s, line %d: %w", p.Path, p.Line, fmt.Errorf(format, args...))
}

// Row is one JSON object of a file.
type Row[T any] struct {
	Place
	Value T
}

// Read decodes each object of a file, which may be JSON Lines or one array, laid out in any way. Names match in any
// case, and those that T lacks are ignored. A malformed row is an error that names its line.
func Read[T any](path string) ([]Row[T], error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), json.MatchCaseInsensitiveNames(true))
	place, counted := Place{path, 1}, 0
	moveTo := func(offset int64) {
		start := len(text) - len(bytes.TrimLeft(text[max(int(offset), counted):], ", \t\r\n"))
		place.Line, counted = place.Line+bytes.Count(text[counted:start], []byte("\n")), start
	}
	var rows []Row[T]
	for {
		moveTo(decoder.InputOffset())
		switch kind := decoder.PeekKind(); {
		case kind == '{':
			rows = append(rows, Row[T]{Place: place})
			err = json.UnmarshalDecode(decoder, &rows[len(rows)-1].Value)
		case kind == 0, kind == ']', kind == '[' && decoder.StackDepth() == 0:
			_, err = decoder.ReadToken()
		default:
			err = errors.New("a row must be a JSON object, in { }")
		}
		if errors.Is(err, io.EOF) {
			return rows, nil
		}
		if err != nil {
			return nil, place.Errorf("%w", explain(err))
		}
	}
}

func readText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	if info.Size() <= MaxBytes { // a pipe has no size, so the reader has a limit too
		text.Grow(int(info.Size()) + bytes.MinRead)
		_, err = text.ReadFrom(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), MaxBytes+1))
	}
	if max(info.Size(), int64(text.Len())) > MaxBytes {
		return nil, fmt.Errorf("%s is larger than the limit of %d GiB: split it", path, MaxBytes>>30)
	}
	return text.Bytes(), err
}

// explain words a decoder's error without Go's types.
func explain(err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("not valid JSON: %w", syntax.Err)
	}
	if meaning, ok := errors.AsType[*json.SemanticError](err); ok {
		if meaning.Err == nil {
			return fmt.Errorf("%s has the wrong type of value (%v)", meaning.JSONPointer, meaning.JSONKind)
		}
		return fmt.Errorf("%s: %w", meaning.JSONPointer, meaning.Err)
	}
	return err
}
