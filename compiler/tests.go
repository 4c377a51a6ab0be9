package compiler

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

func testForms() []Form {
	return []Form{{
		Name: "test", Usage: "(test \"WHAT IT SHOWS\" (call \"TOOL\" `{...}`) (want ACTION) ...)", least: 1, most: unlimited, compile: compileTest,
		Doc: "A short session and the verdicts that it must get. A policy whose tests fail does not go live.",
		Options: []Option{
			{Name: "profile", Doc: "The profile to test."},
			{Name: "dials", Doc: "Dials to override, as a CEL map."},
			{Name: "cwd", Doc: "The working directory; by default /home/dev/app."},
			{Name: "world", Doc: "Facts about the machine, as a CEL map. Any other is unknown."},
			{Name: "home", Doc: "The home directory; by default /home/dev."},
		},
	}}
}

// Steps returns the forms that a test is made of.
func Steps() []Form {
	wants := []Option{
		{Name: "cause", Doc: "The verdict's cause."},
		{Name: "rule", Doc: "The rule that settles it."},
		{Name: "reason", Doc: "Text that the reason holds."},
		{Name: "features", Doc: "Values of features, as ((FEATURE VALUE) ...)."},
		{Name: "saves", Doc: "Text that one of the paths to be saved holds."},
		{Name: "failure", Doc: "A result's class of failure."},
		{Name: "advice", Doc: "Text that a result's advice holds."},
		{Name: "output", Doc: "Text that a masked result holds."},
		{Name: "model", Doc: "The model that a route picks."},
	}
	return []Form{
		{Name: "call", Usage: "(call \"TOOL\" `{...}`)", Doc: "The agent proposes a call.", least: 1, most: 2,
			Options: []Option{{Name: "features", Doc: "Values that the event supplies, as ((FEATURE VALUE) ...)."}}},
		{Name: "user", Usage: "(user \"TEXT\")", Doc: "The user writes a prompt.", least: 1, most: 1},
		{Name: "result", Usage: "(result OUTPUT :error false)", Doc: "The latest call returns.", least: 1, most: 1,
			Options: []Option{{Name: "error", Doc: "Whether it failed."}}},
		{Name: "answer", Usage: "(answer true)", Doc: "The user approves or refuses the latest call or decision, or gives its outcome or an amount.", least: 1, most: 1,
			Options: []Option{{Name: "belief", Doc: "The belief to teach."}}},
		{Name: "wait", Usage: "(wait \"30d\")", Doc: "Time passes.", least: 1, most: 1},
		{Name: "compact", Usage: "(compact)", Doc: "The agent's context is compacted."},
		{Name: "decide", Usage: "(decide DECISION `{...}`)", Doc: "A named decision is asked for.", least: 2, most: 2},
		{Name: "event", Usage: "(event `{'type': 'usage', 'usd': 1.5}`)", Doc: "Any event, as the daemon takes it.", least: 1, most: 1},
		{Name: "want", Usage: "(want ACTION :cause CAUSE)", Doc: "Checks the latest reply. The action stop means ask or block.", most: 1, Options: wants},
		{Name: "want-each", Usage: "(want-each ACTION \"TOOL\" \"FIELD\" VALUE ...)", least: 4, most: unlimited, Options: wants,
			Doc: "For each value on its own, after the steps so far: calls the tool with that field, and checks the reply."},
	}
}

// A testBuilder gathers the steps of one test form. Each value of a want-each forks a test of its own.
type testBuilder struct {
	*definition
	common wire.Event
	main   *policy.Test
	forks  []*policy.Test
	id     string // of the latest event that has one
	wants  bool
}

func compileTest(d *definition) any {
	t := &testBuilder{definition: d, main: &policy.Test{Named: d.Named}, common: wire.Event{
		Session: "test",
		Profile: d.word(d.options["profile"]),
		Cwd:     knownAs(d, d.options["cwd"], "/home/dev/app"),
		Home:    knownAs(d, d.options["home"], "/home/dev"),
	}}
	if dials := d.options["dials"]; dials != nil {
		t.decode(dials, &t.common.Dials)
	}
	if facts := d.options["world"]; facts != nil {
		t.decode(facts, &t.common.World)
	}
	if slices.ContainsFunc(d.args, func(n *lang.Node) bool { return n.Head() == "wait" }) {
		t.common.Time = time.Date(2024, time.January, 1, 9, 0, 0, 0, time.UTC)
	}
	steps := Steps()
	for _, n := range d.args {
		form := FormAmong(steps, n.Head())
		if form == nil {
			d.check(unknownForm(n, steps, "a step of a test"))
		} else if step := d.parseClause(form, n, n.Items[1:]); len(step.args) >= form.least {
			t.add(form.Name, step)
		}
	}
	if !t.wants && t.forks == nil && !d.failed {
		d.reject(d.Place, "syntax", "this test checks nothing; end it with a step such as (want block)")
	}
	if t.wants {
		return append(t.forks, t.main)
	}
	return t.forks
}

func (t *testBuilder) add(kind string, step clause) {
	event := t.common
	event.Type, event.ID = kind, t.id
	switch kind {
	case "user":
		event.ID, event.Text = "", knownAs(t.definition, step.args[0], "")
	case "call":
		event.ID, event.Tool, event.Features = t.nextID(), knownAs(t.definition, step.args[0], ""), t.pairs(step.options["features"])
		if len(step.args) > 1 {
			event.Input = t.known(step.args[1])
		}
	case "result":
		event.Output, event.Error = t.known(step.args[0]), knownAs(t.definition, step.options["error"], false)
	case "answer":
		t.answer(step, &event)
	case "wait":
		t.common.Time = t.common.Time.Add(t.duration(step.args[0]))
		return
	case "compact":
		event.Type, event.ID, event.AfterCompaction = wire.Usage, "", true
	case "decide":
		t.mention("decision", step.args[0])
		event.ID, event.Decision, event.Input = t.nextID(), step.args[0].Text, t.known(step.args[1])
	case "event":
		event.Type, event.ID, event.Dials = "", t.nextID(), maps.Clone(event.Dials)
		event.World = maps.Clone(event.World)
		t.decode(step.args[0], &event)
	case "want":
		t.wants = true
		t.main.Steps = append(t.main.Steps, policy.Step{Place: step.node.Span, Want: t.want(step)})
		return
	case "want-each":
		t.fork(step)
		return
	}
	t.main.Steps = append(t.main.Steps, policy.Step{Place: step.node.Span, Event: event})
}

// answer takes a bare word for an outcome, unless the policy defines it.
func (t *testBuilder) answer(step clause, event *wire.Event) {
	n := step.args[0]
	event.Belief = t.word(step.options["belief"])
	if n.Kind == lang.Symbol && n.Text != "true" && n.Text != "false" && t.compiler.byName[qualifiedName{ValueSpace, n.Text}] == nil {
		event.Outcome = n.Text
		return
	}
	switch v := t.known(n).(type) {
	case nil:
	case bool:
		event.Approve = &v
	case float64:
		event.Amount = &v
	case string:
		event.Outcome = v
	default:
		t.reject(n.Span, "type", "an answer is true, false, an outcome or an amount")
	}
}

func (t *testBuilder) fork(step clause) {
	want, call := t.want(step), t.common
	call.Type, call.ID, call.Tool = wire.Call, "each", knownAs(t.definition, step.args[1], "")
	field := knownAs(t.definition, step.args[2], "")
	before := slices.DeleteFunc(slices.Clone(t.main.Steps), func(s policy.Step) bool { return s.Want != nil })
	for _, value := range step.args[3:] {
		call.Input = map[string]any{field: t.known(value)}
		steps := []policy.Step{{Place: value.Span, Event: call}, {Place: value.Span, Want: want}}
		t.forks = append(t.forks, &policy.Test{Named: t.Named, Steps: slices.Concat(before, steps)})
	}
}

func (t *testBuilder) nextID() string {
	t.id = fmt.Sprint("c", len(t.main.Steps)+1)
	return t.id
}

func (t *testBuilder) want(step clause) *policy.Want {
	want := &policy.Want{Fields: map[string]string{}, Features: t.pairs(step.options["features"])}
	if len(step.args) > 0 {
		want.Action = t.word(step.args[0])
	} else if len(step.options) == 0 {
		t.reject(step.node.Span, "syntax", "want what? Name an action, as in (want block)")
	}
	for name, value := range step.options {
		if name == "rule" {
			t.mention("rule", value)
		}
		if name != "features" {
			want.Fields[name] = t.word(value)
		}
	}
	return want
}

func (t *testBuilder) pairs(n *lang.Node) map[string]string {
	if n == nil {
		return nil
	}
	values := map[string]string{}
	for _, pair := range several(n) {
		if len(pair.Items) != 2 {
			t.reject(n.Span, "syntax", "features are written ((FEATURE VALUE) ...)")
			return nil
		}
		values[t.word(pair.Items[0])] = t.word(pair.Items[1])
	}
	return values
}

// decode reads a CEL value as the daemon would read its JSON.
func (t *testBuilder) decode(n *lang.Node, into any) {
	text, err := json.Marshal(t.known(n))
	if err == nil {
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.DisallowUnknownFields()
		err = decoder.Decode(into)
	}
	if err != nil {
		t.reject(n.Span, "type", "%s", strings.TrimPrefix(err.Error(), "json: "))
	}
}
