package daemon

import (
	"bytes"
	"errors"
	"io"
	"net/http"

	"github.com/bdsl-lang/bdsl/internal/skim"
	"github.com/bdsl-lang/bdsl/internal/wire/wirejson"
)

// Limits on a request's body, besides an event's.
const (
	maxSkimmed = 256 << 20 // of an oversize body, in search of whose it is
	largeBody  = 1 << 20   // decoding may take many times a body's size, so larger ones take turns
)

// A limitError is a body that was not decoded.
type limitError struct {
	requestError
	scalars []byte // what could be read of it: see [skim.Scalars]
}

func (e *limitError) Unwrap() error { return &e.requestError }

// readJSON decodes a request's body, whatever type it is said to have. A body past a limit gives a *limitError.
func (d *Daemon) readJSON(r *http.Request, into any) error {
	body, err := readBody(r, wirejson.MaxSize)
	if err != nil {
		return err
	}
	defer d.takeTurn(len(body))()
	err = wirejson.Read(body, into)
	if limit, ok := errors.AsType[wirejson.LimitError](err); ok {
		whole := io.MultiReader(bytes.NewReader(body), io.LimitReader(r.Body, maxSkimmed))
		return &limitError{requestError{http.StatusRequestEntityTooLarge, limit.Error()}, skim.Scalars(whole)}
	} else if err != nil {
		return badRequest(err.Error())
	}
	return nil
}

// readBody reads at most one byte more than limit.
func readBody(r *http.Request, limit int64) ([]byte, error) {
	body := bytes.NewBuffer(make([]byte, 0, min(max(r.ContentLength, 0), largeBody)+bytes.MinRead))
	if _, err := body.ReadFrom(io.LimitReader(r.Body, limit+1)); err != nil {
		return nil, badRequest("the body was cut short")
	}
	return body.Bytes(), nil
}

func (d *Daemon) takeTurn(size int) (done func()) {
	if size <= largeBody {
		return func() {}
	}
	d.largeBodies <- struct{}{}
	return func() { <-d.largeBodies }
}
