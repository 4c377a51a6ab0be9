package wirejson

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/bdsl-lang/bdsl/internal/skim"
)

// Limits on what a client sends.
const (
	MaxSize  = 16 << 20
	maxDepth = 200
)

// A LimitError names the limit that some JSON is past.
type LimitError string

func (e LimitError) Error() string { return string(e) }

// Read is [Unmarshal] for what a client sent. Its errors quote no value, since that may be a secret.
func Read(text []byte, into any) error {
	if len(text) > MaxSize {
		return LimitError(fmt.Sprintf("the request is over the size limit of %d MiB", MaxSize>>20))
	}
	if skim.DeeperThan(text, maxDepth) {
		return LimitError(fmt.Sprintf("the request's JSON is over the nesting limit of %d levels", maxDepth))
	}
	return Explain(Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), into))
}

// Explain rewords an error of [Unmarshal] so that it quotes no value.
func Explain(err error) error {
	if err == nil {
		return nil
	}
	if meaning, ok := errors.AsType[*json.SemanticError](err); ok {
		field, _, _ := strings.Cut(strings.TrimPrefix(string(meaning.JSONPointer), "/"), "/")
		switch {
		case meaning.JSONKind == '0' && errors.Is(err, strconv.ErrRange):
			return LimitError("a number in the request is over the limit of 64 bits")
		case field == "":
			return errors.New("the body is the wrong kind of JSON")
		}
		return fmt.Errorf("%q has the wrong type or form", field)
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok && !errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("the body is not one JSON value: see byte %d", syntax.ByteOffset+1)
	}
	return errors.New("the body's JSON is missing or cut short")
}
