package settings

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

// decodeStrictly refuses unknown and repeated keys, since a misspelt or overwritten fail_closed must not pass for false.
func decodeStrictly(text []byte, into any) error {
	if len(bytes.TrimSpace(text)) == 0 {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return explain(text, err)
	}
	if decoder.More() {
		return errors.New("more text follows the settings")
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
			return fmt.Errorf("the settings must be an object in braces, not a JSON %s", wrong.Value)
		}
		return fmt.Errorf("%s cannot be a JSON %s", strings.TrimPrefix(strings.TrimPrefix(wrong.Field, "Settings."), "Daemon."), wrong.Value)
	}
	if key, ok := strings.CutPrefix(err.Error(), "json: unknown field "); ok {
		return fmt.Errorf("there is no setting %s", key)
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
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
	case found == '/' || found == '#':
		return "it can have no comments"
	case strings.ContainsRune("'“”‘’", found):
		return `use plain double quotes (")`
	case (found == '}' || found == ']') && bytes.HasSuffix(bytes.TrimSpace(text[:at]), []byte(",")):
		return fmt.Sprintf("remove the comma before %c", found)
	}
	return err.Error()
}
