package store

import (
	"bytes"
	"fmt"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/internal/wire/wirejson"
	"github.com/bdsl-lang/bdsl/runtime/engine"
)

// A body is the part of a record that is stored as JSON.
type body struct {
	Event    *wire.Event        `json:"event"`
	Reply    *wire.Reply        `json:"reply"`
	Evidence *[]engine.Evidence `json:"evidence,omitzero"`
}

func encodeBody(r *engine.Record) ([]byte, error) {
	b := body{Event: &r.Event, Reply: &r.Reply}
	if len(r.Evidence) > 0 {
		b.Evidence = &r.Evidence
	}
	return wirejson.Marshal(&b)
}

func decodeBody(data []byte, r *engine.Record) error {
	if err := wirejson.Unmarshal(data, &body{&r.Event, &r.Reply, &r.Evidence}); err != nil {
		return fmt.Errorf("%w: record %d cannot be read", ErrDamaged, r.Seq)
	}
	// An input may hold the same text, so finding it only means that the flag must be looked for.
	if bytes.Contains(data, []byte(`"features_only":true`)) {
		var sealed struct {
			Event struct {
				Secondhand bool `json:"features_only"`
			} `json:"event"`
		}
		_ = wirejson.Unmarshal(data, &sealed) // it has just been read
		r.Event.Secondhand = wire.Sealed(sealed.Event.Secondhand)
	}
	return nil
}

// encodeContext gives equal contexts equal text.
func encodeContext(context map[string]string) (string, error) {
	text, err := wirejson.Marshal(context)
	return string(text), err
}

func decodeContext(text []byte) (context map[string]string, err error) {
	err = wirejson.Unmarshal(text, &context)
	return context, err
}
