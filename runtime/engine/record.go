package engine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/bdsl-lang/bdsl/internal/safetext"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/internal/wire/wirejson"
)

// Limits on what is stored of one event, in characters.
const (
	maxStoredInput = 16 << 10
	maxStoredName  = 1 << 10
)

func (e *Engine) recording() bool { return e.options.Journal != nil || e.options.Observe != nil }

// record stores the turn. Deciding goes on without the store, but evidence that cannot be kept is refused.
func (t *turn) record() error {
	stopped := t.event.Type == wire.Call && t.reply.Action != wire.Proceed && t.options.Journal != nil
	if stopped {
		t.reply.Lift = t.lift()
	}
	t.change.Private = (t.event.Input != nil || t.reply.Reason != "") && t.event.Type != wire.Result && t.private()
	record := &Record{Time: time.Now().UTC(), Event: t.storableEvent(), Reply: t.reply, Evidence: t.change.Taught}
	record.Reply.Output, record.Reply.Save, record.Reply.Notice = nil, nil, ""
	if t.options.OmitInputs {
		record.Reply.Reason, record.Reply.Advice = "", "" // they may quote them
		record.Reply.Managed, record.Reply.Would = t.reply.Managed.Unreasoned(), t.reply.Would.Unreasoned()
	}
	if journal := t.options.Journal; journal != nil {
		change := t.change
		if change.Prompt != nil && t.options.OmitInputs {
			change.Prompt = new("")
		}
		if t.options.OmitInputs {
			change.Consent = unquoted(change.Consent)
		}
		if change.Managed != nil { // the user's own secrets have not been masked in it
			change.Managed = new(*change.Managed)
			change.Managed.Prompt, change.Managed.Fault = nil, t.sentence(change.Managed.Fault)
		}
		var err error
		if record.Change, err = wirejson.Marshal(&change); err == nil {
			err = journal.Append(record)
		}
		if err != nil && (t.event.Type == wire.Answer || t.event.Type == wire.Outcome) {
			return fmt.Errorf("%w: %w", ErrNotKept, err)
		}
		if err != nil {
			t.reply.Lift = "" // there is no record to lift it by
		} else if stopped {
			t.reply.Number = record.Seq
		} else if t.change.Told != 0 && record.Seq != 0 {
			t.reply.Notice += " " + strconv.FormatInt(record.Seq, 10) // it ends in the command that takes the number
		}
		if err != nil && t.past != nil {
			t.past.unsaved = true
			t.change.Taught, t.withdrawn = nil, nil // so that beliefs are the same after a restart
		}
	}
	if t.options.Observe != nil {
		t.options.Observe(record)
	}
	return nil
}

// storableEvent returns the event with no result, no secret in any field, and a bounded size.
func (t *turn) storableEvent() wire.Event {
	e := *t.event
	e.Output, e.Trimmed = nil, e.Trimmed || e.Exceeded != ""
	e.Unsaved = cmp.Or(t.unsaved, e.Unsaved)
	if e.Client != nil {
		e.Host = cmp.Or(e.Client.Host, e.Host)
	}
	for _, name := range []*string{&e.Host, &e.Unsaved, &e.Masks, &e.Parent, &e.Origin, &e.Cwd, &e.Root, &e.Home, &e.Profile, &e.Tool, &e.Agent, &e.Decision, &e.Belief, &e.Outcome, &e.Model} {
		*name = t.storable(*name)
	}
	e.Tried, e.Hints, e.Models = slices.Clone(e.Tried), slices.Clone(e.Hints), slices.Clone(e.Models)
	for _, names := range [][]string{e.Tried, e.Hints} {
		for i := range names {
			names[i] = t.storable(names[i])
		}
	}
	for i := range e.Models {
		e.Models[i].Provider, e.Models[i].Model = t.storable(e.Models[i].Provider), t.storable(e.Models[i].Model)
	}
	if t.unusable != nil {
		e.Dials = nil
	} else if e.Dials != nil {
		e.Dials = t.trim(&e, e.Dials, false).(map[string]any)
	}
	// Only values that the policy knows reach the reply, so those are free of secrets.
	e.Features = maps.Clone(e.Features)
	maps.DeleteFunc(e.Features, func(name, value string) bool { return t.reply.Features.Get(name) != value || value == "" })
	t.recordFacts(&e)
	if t.options.OmitInputs {
		e.Input, e.Text, e.Prompt, e.Trimmed = nil, "", "", true
		return e
	}
	clean := t.clean()
	e.Input = t.trim(&e, e.Input, clean)
	for _, text := range []*string{&e.Text, &e.Prompt} {
		if *text != "" {
			*text = t.trim(&e, *text, clean).(string)
		}
	}
	return e
}

// trim masks and then shortens one field of e. The other order could cut a secret into something unrecognisable.
func (t *turn) trim(e *wire.Event, field any, clean bool) any {
	if !clean {
		var masked bool
		field, masked = t.mask(field)
		e.Trimmed = e.Trimmed || masked
	}
	if sizeOf(field) <= maxStoredInput {
		return field
	}
	e.Trimmed = true
	return shorten(field, maxStoredInput)
}

const itemOverhead = 8

func sizeOf(v any) int {
	size := itemOverhead
	switch v := v.(type) {
	case string:
		size += len(v)
	case []any:
		for _, item := range v {
			size += sizeOf(item)
		}
	case map[string]any:
		for key, item := range v {
			size += len(key) + sizeOf(item)
		}
	}
	return size
}

// shorten cuts decoded JSON down to about budget. An object keeps its small fields whole: a file's
// path says more than its content.
func shorten(v any, budget int) any {
	switch v := v.(type) {
	case string:
		return safetext.Cut(v, max(budget, 1))
	case []any:
		var kept []any
		for _, item := range v {
			if budget <= 0 {
				break
			}
			kept = append(kept, shorten(item, budget))
			budget -= sizeOf(item)
		}
		return kept
	case map[string]any:
		sizes, kept := map[string]int{}, map[string]any{}
		for key, item := range v {
			sizes[key] = len(key) + sizeOf(item)
		}
		for i, key := range slices.SortedFunc(maps.Keys(v), func(a, b string) int { return sizes[a] - sizes[b] }) {
			if share := budget / (len(v) - i); len(key)+itemOverhead < share {
				kept[key] = shorten(v[key], share-len(key))
				budget -= min(share, sizes[key])
			}
		}
		return kept
	}
	return v
}

// storable returns a name, such as a tool's or a folder's, as it may be stored.
func (t *turn) storable(name string) string {
	if name == "" || !t.recording() {
		return name
	}
	name, _ = t.policy.Secrets.Mask(name)
	return safetext.Cut(name, maxStoredName)
}

// storableID is storable for an id, which must stay distinct from others.
func (t *turn) storableID(id string) string {
	if t.storable(id) == id {
		return id
	}
	return "masked-" + strconv.FormatUint(t.hasher.Hash(id), 36)
}
