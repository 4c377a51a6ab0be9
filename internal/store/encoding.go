package store

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/bdsl-lang/bdsl/internal/engine"
	"github.com/bdsl-lang/bdsl/internal/wire"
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
	return json.Marshal(&b, jsonv1.OmitEmptyWithLegacySemantics(true), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

func decodeBody(data []byte, r *engine.Record) error {
	return json.Unmarshal(data, &body{&r.Event, &r.Reply, &r.Evidence}, jsontext.AllowDuplicateNames(true))
}

// encodeContext gives equal contexts equal text.
func encodeContext(context map[string]string) (string, error) {
	text, err := json.Marshal(context, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	return string(text), err
}

func decodeContext(text []byte) (context map[string]string, err error) {
	err = json.Unmarshal(text, &context)
	return context, err
}
