package compiler

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// A Slot is a place where a name is written as data, so that compiling it records no [Reference]:
// the profile of a test, say, or the 'tickets' of f.source == 'tickets'.
type Slot struct {
	lang.Span        // without quotes
	Space     string // the namespace that it names a definition in; "" for a value such as a feature's
	Choices   func() []string
}

// Slots returns the slots in a top-level form.
func (a *Analysis) Slots(form *lang.Node) []Slot {
	s := slotFinder{Analysis: a}
	if form.Head() == "define" && len(form.Items) == 3 && form.Items[1].Text == "default-profile" {
		value := form.Items[2]
		if value.Head() == "quote" {
			value = value.Items[len(value.Items)-1]
		}
		s.name(unquoted(value), "profile")
	}
	if form.Head() == "test" {
		s.test(form)
	}
	walk(form, func(n *lang.Node) {
		if n.Kind == lang.CEL {
			s.comparisons(n)
		} else if n != form && n.Head() == "feature" && len(n.Items) > 1 {
			s.name(unquoted(n.Items[1]), "feature")
		}
	})
	return s.slots
}

type slotFinder struct {
	*Analysis
	slots []Slot
}

func (s *slotFinder) add(at lang.Span, space string, choices func() []string) {
	s.slots = append(s.slots, Slot{at, space, choices})
}

func (s *slotFinder) name(at lang.Span, space string) {
	s.add(at, space, func() (names []string) {
		for _, d := range s.Definitions {
			if d.Space == space {
				names = append(names, d.Name)
			}
		}
		return names
	})
}

func (s *slotFinder) value(at lang.Span, feature string) {
	s.add(at, "", func() []string {
		if f := policy.Find(s.Policy.Features, feature); f != nil {
			return f.Values
		}
		return nil
	})
}

func (s *slotFinder) actions() []string {
	actions := []string{policy.Stop}
	for _, decision := range s.Policy.Decisions {
		actions = append(actions, decision.Order...)
	}
	return actions
}

// test finds the slots of a test form or of one of its steps.
func (s *slotFinder) test(n *lang.Node) {
	for i := 1; i < len(n.Items); i++ {
		item, option := n.Items[i], ""
		if n.Items[i-1].Keyword {
			option = n.Items[i-1].Text
		}
		switch {
		case option == "profile", option == "rule":
			s.name(unquoted(item), option)
		case option == "belief":
			s.add(unquoted(item), ValueSpace, func() []string { return policy.Names(s.Policy.Beliefs) })
		case option == "dials":
			for _, key := range quotedIn(item.Span) {
				if strings.HasPrefix(strings.TrimSpace(item.File.Text[key.End+1:item.End]), ":") {
					s.add(key, ValueSpace, func() []string { return policy.Names(s.Policy.Dials) })
				}
			}
		case option == "features":
			s.featureValues(item)
		case item.Kind == lang.List:
			s.test(item)
		case i == 1 && !item.Keyword && strings.HasPrefix(n.Head(), "want"):
			s.add(unquoted(item), "", s.actions)
		}
	}
}

func (s *slotFinder) featureValues(pairs *lang.Node) {
	for _, pair := range several(pairs) {
		if len(pair.Items) > 0 {
			s.name(unquoted(pair.Items[0]), "feature")
		}
		if len(pair.Items) > 1 {
			s.value(unquoted(pair.Items[1]), pair.Items[0].Text)
		}
	}
}

// comparedSpaces gives the namespace of the strings that CEL compares each of these with.
var comparedSpaces = map[string]string{
	"profile": "profile", ".source": "taint-source", ".sink": "taint-sink", "taint.sources": "taint-source",
}

const quotedName = `(?:'[^'\n]*'|"[^"\n]*")`

var (
	quotedPattern     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(quotedName) })
	comparisonPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?P<subject>features\[` + quotedName + `\]|\.source|\.sink|(?:^|[\s(!])profile)\s*(?:[=!]=|in)\s*` +
			`(?P<names>` + quotedName + `|\[[^\]]*\])|(?P<names>` + quotedName + `)\s+in\s+(?P<subject>taint\.sources)`)
	})
)

func (s *slotFinder) comparisons(cel *lang.Node) {
	for _, match := range comparisonPattern().FindAllStringSubmatchIndex(cel.Text, -1) {
		subject, names := match[2:4], match[4:6]
		if subject[0] < 0 {
			subject, names = match[8:10], match[6:8]
		}
		compared := strings.TrimLeft(cel.Text[subject[0]:subject[1]], " \t\n(!")
		for _, at := range quotedIn(lang.Span{File: cel.File, Start: cel.Start + 1 + names[0], End: cel.Start + 1 + names[1]}) {
			if space := comparedSpaces[compared]; space != "" {
				s.name(at, space)
			} else {
				s.value(at, strings.Trim(strings.TrimPrefix(compared, "features"), `['"]`))
			}
		}
	}
}

func quotedIn(at lang.Span) (contents []lang.Span) {
	for _, match := range quotedPattern().FindAllStringIndex(at.Source(), -1) {
		contents = append(contents, lang.Span{File: at.File, Start: at.Start + match[0] + 1, End: at.Start + match[1] - 1})
	}
	return contents
}

func unquoted(n *lang.Node) lang.Span {
	if n.Kind == lang.String {
		return lang.Span{File: n.File, Start: n.Start + 1, End: n.End - 1}
	}
	return n.Span
}

// Mentions returns each place in a file that names a definition, in order and without its quotes:
// the references, the slots, and the definitions' own names.
func (a *Analysis) Mentions(file *lang.File) []Reference {
	var found []Reference
	add := func(at lang.Span, space, name string) {
		if at.File == file {
			if written := at.Source(); len(written) > 2 && written[0] == '"' {
				at.Start, at.End = at.Start+1, at.End-1
			}
			found = append(found, Reference{at, space, name})
		}
	}
	for _, r := range a.References {
		add(r.Span, r.Space, r.Name)
	}
	for _, d := range a.Definitions {
		if d.Space != "" && d.Space != "prior" { // a prior starts with its belief's name
			add(d.Place, d.Space, d.Name)
			add(d.Replaces, d.Space, d.Name)
		}
	}
	for _, form := range file.Forms {
		for _, slot := range a.Slots(form) {
			if slot.Space != "" {
				add(slot.Span, slot.Space, slot.Source())
			}
		}
	}
	slices.SortStableFunc(found, func(a, b Reference) int { return a.Start - b.Start })
	return slices.CompactFunc(found, func(a, b Reference) bool { return a.Start == b.Start })
}
