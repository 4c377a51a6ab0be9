// Package wirejson reads and writes events and replies as encoding/json would, in a fraction of the time.
// It is apart from package wire, which the hook needs to be light.
package wirejson

import (
	"errors"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/bdsl-lang/bdsl/internal/wire"
)

var options = sync.OnceValue(func() json.Options {
	return json.JoinOptions(
		jsontext.AllowInvalidUTF8(true), // hosts cut text in the middle of characters
		jsontext.AllowDuplicateNames(true),
		jsonv1.OmitEmptyWithLegacySemantics(true),
		json.Deterministic(true),
		json.WithMarshalers(json.MarshalToFunc(marshalFeatures)),
		json.WithUnmarshalers(json.UnmarshalFromFunc(unmarshalFeatures)),
	)
})

// Marshal gives equal values equal text.
func Marshal(value any) ([]byte, error) { return json.Marshal(value, options()) }

// Unmarshal matches names exactly, and ignores those that it does not know.
func Unmarshal(text []byte, into any) error { return json.Unmarshal(text, into, options()) }

func marshalFeatures(out *jsontext.Encoder, features wire.Features) error {
	text := append(out.AvailableBuffer(), '{')
	for i, feature := range features {
		if i > 0 {
			text = append(text, ',')
		}
		// The only error is for invalid UTF-8, which is replaced.
		text, _ = jsontext.AppendQuote(text, feature.Name)
		text, _ = jsontext.AppendQuote(append(text, ':'), feature.Value)
	}
	return out.WriteValue(append(text, '}'))
}

// unmarshalFeatures keeps their order.
func unmarshalFeatures(in *jsontext.Decoder, features *wire.Features) error {
	if in.PeekKind() != '{' {
		return errors.ErrUnsupported // leaves it to the type's own method
	}
	read := make(wire.Features, 0, 32)
	_, err := in.ReadToken()
	for err == nil && in.PeekKind() != '}' {
		var feature wire.Feature
		if feature.Name, err = readString(in); err == nil {
			feature.Value, err = readString(in)
		}
		read = append(read, feature)
	}
	if err == nil {
		_, err = in.ReadToken()
	}
	*features = slices.Clone(read)
	return err
}

func readString(in *jsontext.Decoder) (string, error) {
	token, err := in.ReadToken()
	if err == nil && token.Kind() != '"' {
		err = errors.New("a feature's value is a string")
	}
	return token.String(), err
}
