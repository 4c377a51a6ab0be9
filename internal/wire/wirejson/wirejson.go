// Package wirejson reads and writes events and replies as encoding/json would, in a fraction of the time.
// It is apart from package wire, which the hook needs to be light.
package wirejson

import (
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
