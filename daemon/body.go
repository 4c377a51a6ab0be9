package daemon

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/bdsl-lang/bdsl/internal/skim"
	"github.com/bdsl-lang/bdsl/internal/wire/wirejson"
)

// Limits on a request's body.
const (
	maxBody    = 16 << 20
	maxDepth   = 200
	maxSkimmed = 256 << 20 // of an oversize body, in search of whose it is
	largeBody  = 1 << 20   // decoding may take many times a body's size, so larger ones take turns
)

// A limitError is a body that was not decoded.
type limitError struct {
	requestError
	scalars []byte // what could be read of it: see [skim.Scalars]
}

func (e *limitError) Unwrap() error { return &e.requestError }

func overLimit(body io.Reader, format string, args ...any) error {
	return &limitError{requestError{http.StatusRequestEntityTooLarge, fmt.Sprintf(format, args...)}, skim.Scalars(body)}
}

// readJSON decodes a request's body, whatever type it is said to have. A body past a limit gives a *limitError.
func (d *Daemon) readJSON(r *http.Request, into any) error {
	body := bytes.NewBuffer(make([]byte, 0, min(max(r.ContentLength, 0), largeBody)+bytes.MinRead))
	if _, err := body.ReadFrom(io.LimitReader(r.Body, maxBody+1)); err != nil {
		return badRequest("the body was cut short")
	}
	if body.Len() > maxBody {
		return overLimit(io.MultiReader(body, io.LimitReader(r.Body, maxSkimmed)), "the request is over the size limit of %d MiB", maxBody>>20)
	}
	if skim.DeeperThan(body.Bytes(), maxDepth) {
		return overLimit(body, "the request's JSON is over the nesting limit of %d levels", maxDepth)
	}
	if body.Len() > largeBody {
		d.largeBodies <- struct{}{}
		defer func() { <-d.largeBodies }()
	}
	return explainJSON(wirejson.Unmarshal(bytes.TrimPrefix(body.Bytes(), []byte("\ufeff")), into), body)
}

// explainJSON quotes no value from the body, which may be a secret.
func explainJSON(err error, body io.Reader) error {
	if err == nil {
		return nil
	}
	if meaning, ok := errors.AsType[*json.SemanticError](err); ok {
		field, _, _ := strings.Cut(strings.TrimPrefix(string(meaning.JSONPointer), "/"), "/")
		switch {
		case meaning.JSONKind == '0' && errors.Is(err, strconv.ErrRange):
			return overLimit(body, "a number in the request is over the limit of 64 bits")
		case field == "":
			return badRequest("the body is the wrong kind of JSON for this route")
		}
		return badRequest(fmt.Sprintf("%q has the wrong type or form", field))
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok && !errors.Is(err, io.ErrUnexpectedEOF) {
		return badRequest(fmt.Sprintf("the body is not one JSON value: see byte %d", syntax.ByteOffset+1))
	}
	return badRequest("the body's JSON is missing or cut short")
}
