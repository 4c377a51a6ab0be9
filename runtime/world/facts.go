package world

import (
	"encoding/json"
	"errors"
	"fmt"
)

// ErrUnknown is the failure of a fact that was not supplied, where nothing may be looked at.
var ErrUnknown = errors.New("is unknown here")

// A Key names a fact by its place in an event's world, such as ["files", "/a", "text"]. Unused parts are empty.
type Key [3]string

func (k Key) String() string {
	name := "world." + k[0]
	if k[1] != "" {
		name += fmt.Sprintf("[%q]", k[1])
	}
	if k[2] != "" {
		name += "." + k[2]
	}
	return name
}

// Facts are what one event has learned from outside itself. Each is fetched at most once, and
// given [Facts.Record] as Supplied, another event learns exactly the same.
type Facts struct {
	Supplied map[string]any // decoded JSON
	fetched  map[Key]any    // a value, or a failure
}

type failure struct {
	Message string `json:"error"`
}

// Fact returns the fact that was supplied, or else what its provider fetches.
func Fact[T any](f *Facts, key Key, fetch func() (T, error)) (value T, err error) {
	if f == nil {
		return value, unknown(key)
	}
	switch earlier := f.fetched[key].(type) {
	case failure:
		return value, errors.New(earlier.Message)
	case T:
		return earlier, nil
	}
	if supplied, ok := lookup(f.Supplied, key); ok {
		return decode[T](key, supplied)
	}
	if value, err = fetch(); errors.Is(err, ErrUnknown) {
		return value, unknown(key)
	}
	if f.fetched == nil {
		f.fetched = map[Key]any{}
	}
	if f.fetched[key] = value; err != nil {
		f.fetched[key] = failure{err.Error()}
	}
	return value, err
}

type unknown Key

func (u unknown) Error() string { return Key(u).String() + " " + ErrUnknown.Error() }
func (u unknown) Unwrap() error { return ErrUnknown }

func lookup(table map[string]any, key Key) (value any, ok bool) {
	for i := 0; i < len(key) && key[i] != ""; i++ {
		value, ok = table[key[i]]
		table, _ = value.(map[string]any)
	}
	return value, ok
}

func decode[T any](key Key, supplied any) (value T, _ error) {
	if fields, _ := supplied.(map[string]any); fields["error"] != nil {
		return value, errors.New(fmt.Sprint(fields["error"]))
	}
	if convert(supplied, &value) != nil {
		return value, fmt.Errorf("the %v that was supplied is of the wrong type", key)
	}
	return value, nil
}

// Record returns all that was supplied or fetched, as decoded JSON of its own.
func (f *Facts) Record() map[string]any {
	if len(f.Supplied)+len(f.fetched) == 0 {
		return nil
	}
	record := map[string]any{}
	if f.Supplied != nil {
		_ = convert(f.Supplied, &record) // what is not JSON failed when it was read
	}
	for key, fact := range f.fetched {
		table, last := record, 0
		for ; last+1 < len(key) && key[last+1] != ""; last++ {
			inner, ok := table[key[last]].(map[string]any)
			if !ok {
				inner = map[string]any{}
				table[key[last]] = inner
			}
			table = inner
		}
		var value any
		_ = convert(fact, &value) // facts are plain data
		table[key[last]] = value
	}
	return record
}

func convert(from, to any) error {
	text, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, to)
}
