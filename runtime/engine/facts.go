package engine

import (
	"maps"
	"time"

	"github.com/bdsl-lang/bdsl/internal/safetext"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// maxStoredFacts is room for the longest list of files that a fact can have.
const maxStoredFacts = 2 << 20

// managedFacts is where a stored event keeps the facts that managed rules used.
const managedFacts = "managed"

// shareFacts gives a bound's turn its facts. Those that a live sender supplies are claims, which no managed rule takes.
func (t *turn) shareFacts(b *turn, bound *policy.Bound) {
	switch {
	case bound.Untrusted:
		b.scope.Facts, b.scope.Blind = t.scope.Facts, true
		return
	case t.managed != nil:
		b.scope.Facts = t.managed.scope.Facts
	default:
		b.scope.Facts = &b.facts
	}
	if !t.options.Frozen && !t.options.Offline {
		b.event.Time = time.Time{}
	} else if b.facts.Supplied = t.event.World; t.event.World[managedFacts] != nil {
		b.facts.Supplied, _ = t.event.World[managedFacts].(map[string]any)
	}
}

// factsUsed returns the facts with which the event would be decided again just as it was.
func (t *turn) factsUsed() map[string]any {
	facts := t.facts.Record()
	if t.managed != nil {
		if managed := t.managed.facts.Record(); managed != nil || facts != nil {
			put(&facts, managedFacts, any(maps.Collect(maps.All(managed))))
		}
	}
	return facts
}

// recordFacts gives a stored event the facts that its turn used, so that it can be decided again.
func (t *turn) recordFacts(e *wire.Event) {
	e.World, e.Client = t.factsUsed(), nil
	if e.World == nil {
		return
	}
	if t.options.OmitInputs {
		omitInputs(e.World)
	}
	facts, masked := t.mask(e.World)
	size := sizeOf(facts)
	if facts = cutTexts(facts); sizeOf(facts) > maxStoredFacts {
		facts = shorten(facts, maxStoredFacts)
	}
	e.World, _ = facts.(map[string]any)
	e.Trimmed = e.Trimmed || masked || sizeOf(facts) != size
}

// omitInputs drops the facts that are named after parts of the input, or hold a file's text.
func omitInputs(facts map[string]any) {
	for name, fact := range facts {
		if inner, ok := fact.(map[string]any); ok && name == managedFacts {
			omitInputs(inner)
		} else if name != "judges" && cellib.Objects()["World"].Field(name) == nil {
			delete(facts, name)
		}
	}
}

// cutTexts cuts each string in decoded JSON to the size of a stored input, in place.
func cutTexts(v any) any {
	switch v := v.(type) {
	case string:
		return safetext.Cut(v, maxStoredInput)
	case []any:
		for i, item := range v {
			v[i] = cutTexts(item)
		}
	case map[string]any:
		for key, item := range v {
			v[key] = cutTexts(item)
		}
	}
	return v
}
