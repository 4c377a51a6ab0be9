// Package jsonfile reads JSON that a person may have edited, and says in their terms what is wrong with it.
// The hook uses it, so it imports only the basics.
package jsonfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

// Decode reads an object, and refuses a repeated key.
func Decode(text []byte, into any) error { return decode(text, into, false) }

// DecodeSettings also refuses an unknown key, since a misspelt fail_closed must not pass for false. A blank text sets nothing.
func DecodeSettings(text []byte, into any) error {
	if len(bytes.TrimSpace(text)) == 0 {
		return nil
	}
	return decode(text, into, true)
}

func decode(text []byte, into any, knownOnly bool) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	if knownOnly {
		decoder.DisallowUnknownFields()
	}
	if err := decoder.Decode(into); err != nil {
		return explain(text, err)
	}
	if rest := bytes.TrimLeft(text[decoder.InputOffset():], " \t\r\n"); len(rest) > 0 {
		return fmt.Errorf("line %d has more text after the last brace", lineAt(text, int64(len(text)-len(rest))))
	}
	return checkKeys(text, json.NewDecoder(bytes.NewReader(text)))
}

// checkKeys reads the next value, which is known to be well formed, and refuses an object that has a key twice.
func checkKeys(text []byte, decoder *json.Decoder) error {
	opening, err := decoder.Token()
	if _, nests := opening.(json.Delim); !nests {
		return err
	}
	seen := map[json.Token]bool{}
	for decoder.More() {
		if opening == json.Delim('{') {
			key, _ := decoder.Token()
			if seen[key] {
				return fmt.Errorf("line %d gives %q a second time", lineAt(text, decoder.InputOffset()), key)
			}
			seen[key] = true
		}
		if err := checkKeys(text, decoder); err != nil {
			return err
		}
	}
	_, err = decoder.Token()
	return err
}

func lineAt(text []byte, offset int64) int { return 1 + bytes.Count(text[:offset], []byte("\n")) }

// explain puts the decoder's error in terms of the file.
func explain(text []byte, err error) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		at := max(syntax.Offset-1, 0)
		return fmt.Errorf("line %d is not JSON: %s", lineAt(text, at), slip(text, at, err))
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if wrong.Field == "" {
			return fmt.Errorf("there is a JSON %s in place of an object in braces", wrong.Value)
		}
		return fmt.Errorf("%s cannot be a JSON %s", wrong.Field[strings.LastIndexByte(wrong.Field, '.')+1:], wrong.Value)
	}
	if key, ok := strings.CutPrefix(err.Error(), "json: unknown field "); ok {
		return fmt.Errorf("there is no setting %s", key)
	}
	if errors.Is(err, io.EOF) {
		return errors.New("it is empty")
	} else if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("it ends before all its brackets and quotes are closed")
	}
	return err
}

// slip names the usual causes of a syntax error at an offset.
func slip(text []byte, at int64, err error) string {
	found, _ := utf8.DecodeRune(text[at:])
	switch {
	case bytes.IndexByte(text, 0) >= 0:
		return "save the file as UTF-8"
	case bytes.HasPrefix(text[at:], []byte("<<<<<<<")):
		return "it marks a merge conflict"
	case found == '/' || found == '#':
		return "it can have no comments"
	case strings.ContainsRune("'“”‘’", found):
		return `use plain double quotes (")`
	case (found == '}' || found == ']') && bytes.HasSuffix(bytes.TrimSpace(text[:at]), []byte(",")):
		return fmt.Sprintf("remove the comma before %c", found)
	}
	return err.Error()
}
