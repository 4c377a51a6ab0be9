package engine

import (
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/stdlib/cellib"
)

// An event has this long, apart from the time that its judges take.
const (
	timePerEvent = time.Second
	timePerMiB   = time.Second / 2
)

var (
	errGivenUp = errors.New("the time allowed for a verdict ran out")
	errBusy    = errors.New("an earlier event of this session is taking too long")
)

func (e *Engine) newDeadline(ctx context.Context, event *wire.Event) runtime.Deadline {
	size := sizeOf(event.Input) + sizeOf(event.Output) + len(event.Text) + len(event.Prompt)
	return runtime.NewDeadline(ctx, timePerEvent+timePerMiB*time.Duration(size)>>20, e.options.Frozen || e.options.Repeatable)
}

// late reports whether any of the turn has run out of time.
func (t *turn) late() bool { return t.frame.Deadline.Misses() > 0 }

// read applies a function that parses or searches so many bytes, unless time runs out first.
// It may outlive the turn, and must be given all that it uses.
func read[With, In, Out any](t *turn, bytes int, function func(With, In) Out, with With, in In) (out Out, err error) {
	work := cellib.ReadingWork(bytes)
	if work >= runtime.Long {
		return runtime.Await(t.frame.Deadline, work, func() Out { return function(with, in) })
	}
	// It is too quick to be worth failing: an ask that names its place still needs its reason masked and its record.
	return function(with, in), nil
}

// mask masks the secrets in decoded JSON. If time runs out, none of its text is returned.
func (t *turn) mask(v any) (_ any, changed bool) {
	type masked struct {
		value   any
		changed bool
	}
	m, err := read(t, sizeOf(v), func(policy *compiler.Policy, v any) (m masked) {
		m.value, m.changed = policy.Secrets.MaskJSON(v)
		return m
	}, t.policy, v)
	if err != nil {
		return Withhold(v, "it could not be checked for secrets in time"), true
	}
	return m.value, m.changed
}

// Withhold returns decoded JSON in its own shape, which hosts insist on, with a notice in place of its text.
// A list keeps one item, and an object the fields that have plain names.
func Withhold(v any, why string) any {
	switch v := v.(type) {
	case string:
		if v != "" {
			return "[withheld: " + why + "]"
		}
	case float64:
		return 0.0
	case []any:
		if len(v) > 0 {
			return []any{Withhold(v[0], why)}
		}
	case map[string]any:
		kept := map[string]any{}
		for _, key := range slices.Sorted(maps.Keys(v)) {
			if tag, _ := v[key].(string); key == "type" && isPlainName(tag) {
				kept[key] = tag
			} else if isPlainName(key) && len(kept) < maxFieldsKept {
				kept[key] = Withhold(v[key], why)
			}
		}
		return kept
	}
	return v
}

const maxFieldsKept = 64

// isPlainName reports whether a key or a tag is part of a shape, and cannot be data.
func isPlainName(s string) bool { return plainName().MatchString(s) }

var plainName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z][a-z]{0,15}([A-Z_][a-z]{1,15}){0,4}$`) })
