// Package prompts tells what a person typed from what a host, a timer or another agent wrote in the user's place.
//
// A policy trusts a prompt, so only the first may become one. The rest becomes a notice: a result that taints,
// excuses nothing and leaves the person's request standing. Live hooks and transcript readers both call [Split].
package prompts

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/internal/wire"
)

// Subagent is the origin of a task that another agent set, where the host has no word for it.
const Subagent = "subagent"

// The hosts' words for a person. A word that is not known here is not taken for one.
var personal = []string{
	"", "user",
	"sdk", "human", "typed", "queued", // Claude Code
	"interactive", "rpc", // pi
	"external_user", // OpenClaw
}

// ByPerson reports whether an origin, in a host's word, is a person.
func ByPerson(origin string) bool { return slices.Contains(personal, origin) }

// Split returns the events that stand for a user event: a notice, a prompt, or both in that order.
func Split(event wire.Event) []wire.Event {
	typed, foreign := "", event.Text
	if ByPerson(event.Origin) {
		typed, foreign = separate(event.Text)
	}
	event.Origin = ""
	notice := event
	notice.Type, notice.Notice, notice.Text, notice.Output = wire.Result, true, "", foreign
	event.Text = typed
	switch {
	case strings.TrimSpace(typed) == "":
		return []wire.Event{notice}
	case foreign == "":
		return []wire.Event{event}
	}
	return []wire.Event{notice, event}
}

// A span is part of a text, in bytes.
type span struct{ start, end int }

// separate parts a text into what lies outside every host's marks, and what lies within any.
func separate(text string) (typed, foreign string) {
	spans := marked(text)
	if len(spans) == 0 {
		return text, ""
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var outside, within []string
	keep := func(parts *[]string, part string) {
		if part = strings.TrimSpace(part); part != "" {
			*parts = append(*parts, part)
		}
	}
	at := 0
	for _, s := range spans {
		start, end := max(at, s.start), max(at, s.end)
		keep(&outside, text[at:start])
		keep(&within, text[start:end])
		at = end
	}
	keep(&outside, text[at:])
	return strings.Join(outside, "\n"), strings.Join(within, "\n")
}
