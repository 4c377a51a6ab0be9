package engine

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// maxExamples bounds the scripts that are tried for one rule.
const maxExamples = 200

// CheckRules warns of each rule that would let calls through, but always loses to a stricter one.
// That is certain if its condition implies the other's. Otherwise it is tried on calls that are
// made from its own strings, and must lose on all of those that it matches.
func CheckRules(p *policy.Policy) (found lang.Diagnostics) {
	e := New(p, Options{Governor: testGovernor, Frozen: true, Offline: true})
	for _, rule := range p.Rules {
		if rule.Shipped() || rule.Shadow || rule.Decision.Strictness(rule.Action) > 0 {
			continue
		}
		winners, example := policy.Names(rule.OutrankedBy()), ""
		if len(winners) == 0 && rule.Decision == p.ToolCall {
			winners, example = e.winnersOver(rule)
		}
		if len(winners) > 0 {
			problem := lang.Errorf(rule.Place, "never-wins", "%s never decides%s: %s is stricter and also matches; to make an exception, add :overrides (%s)",
				rule.Name, example, winners[0], strings.Join(winners, " "))
			problem.Warning = true
			found = append(found, problem)
		}
	}
	return found
}

// winnersOver returns the rules that beat one on its examples, or nil if on any of them none does.
func (e *Engine) winnersOver(rule *policy.Rule) (winners []string, example string) {
	calls := examples(rule.Strings)
	for _, text := range slices.Sorted(maps.Keys(calls)) {
		t := e.newTurn(calls[text])
		trace := t.match(rule.Decision, true)
		trace.Matches = slices.Clone(trace.Matches) // they may be in the turn
		t.release()
		if !slices.ContainsFunc(trace.Matches, func(m policy.Match) bool { return m.Rule == rule && m.Fault == nil }) {
			continue
		}
		if trace.Decides.Rule == nil && !trace.Weighs || trace.Decides.Rule != nil && trace.Decides.Action == rule.Action {
			return nil, ""
		}
		if winners == nil {
			example = fmt.Sprintf(" for the likes of %q", strings.TrimSpace(strings.TrimPrefix(text, "Bash ")))
		}
		for _, m := range trace.Matches {
			if m.Action != rule.Action && !m.Overridden && !m.Shadow && m.Fault == nil && !slices.Contains(winners, m.Name) {
				winners = append(winners, m.Name)
			}
		}
	}
	return winners, example
}

// examples makes up calls from strings that may be command patterns, regular expressions, paths or tools.
func examples(texts []string) map[string]*wire.Event {
	calls := map[string]*wire.Event{}
	add := func(tool, key, text string) {
		if len(calls) < maxExamples {
			calls[tool+" "+text] = &wire.Event{Type: wire.Call, Tool: tool, Input: map[string]any{key: text}, Cwd: "/home/dev/app", Home: "/home/dev"}
		}
	}
	for _, text := range texts {
		for _, instance := range instances(text) {
			add("Bash", "command", instance)
			if !strings.Contains(instance, " ") {
				add("Read", "file_path", instance)
				add("Write", "file_path", instance)
				add(instance, "input", "")
			}
		}
	}
	// A condition may spell a command word by word, after naming the tool or its kind.
	for from := range min(len(texts), 2) {
		add("Bash", "command", strings.Join(texts[from:], " "))
	}
	return calls
}

// instances returns texts that a command pattern, a glob or a simple regular expression matches.
func instances(pattern string) []string {
	plain := strings.NewReplacer(`\s+`, " ", `\s*`, " ", `\s`, " ", `\b`, "", `\.`, ".", ".*", " ", "^", "", "$", "", "(?:", "", "(", "", ")", "", "**/", "", "**", "x", "*", "x")
	texts := []string{""}
	for word := range strings.FieldsSeq(plain.Replace(pattern)) {
		if word == "..." || word == "." || word[0] == '!' {
			continue
		}
		var longer []string
		for choice := range strings.SplitSeq(word, "|") {
			for _, text := range texts {
				longer = append(longer, strings.TrimSpace(text+" "+choice))
			}
		}
		texts = longer[:min(len(longer), maxExamples)]
	}
	return texts
}
