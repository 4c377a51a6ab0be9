package shell

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A Manual says how programs take their arguments, in synopses like those of manual pages:
//
//	cp -t|--target-directory=INTO READ... INTO
//	sudo -u=USER COMMAND
//	git -C=DIR
//	git ABBREVIATES
//	g* = cp|sed
//
// Words in capitals give the role of an option's value or of an operand, and "..." repeats one.
// A single operand is left out when an option has filled its role, as with cp -t. The other words
// are a pattern (see [Patterns]), and the first synopsis whose pattern matches is used. The options
// of a synopsis that has nothing else apply to all of that program's synopses. A line may instead
// end in a trait, or in RUNS and the names of package scripts, or give programs other names.
type Manual struct {
	programs map[string]*entry
	aliases  map[string]string
	implied  map[string][]*implied // by program
	traits   [len(traitNames)]Patterns
}

type synopsis struct {
	pattern
	options   map[string]slot // those that take a value, or are named so that they can be abbreviated
	slots     []slot
	fullNames []string // of the options that can be abbreviated, sorted
}

// An entry holds one program's synopses. The last matches every command.
type entry struct {
	shared     map[string]slot
	synopses   []*synopsis
	wrapping   *synopsis // the one without conditions, if it ends in something that is run
	bundles    bool
	readsFiles bool // it may run a package's scripts, a makefile or a file of statements
}

// NewManual returns a manual of the given synopses.
func NewManual(synopses []string) (*Manual, error) {
	m := &Manual{programs: map[string]*entry{}, aliases: map[string]string{}, implied: map[string][]*implied{}}
	for _, line := range synopses {
		if err := m.add(strings.Fields(line)); err != nil {
			return nil, fmt.Errorf("synopsis %q: %w", line, err)
		}
	}
	for name, e := range m.programs {
		e.bundles = m.has(traitBundles, name)
		e.readsFiles = m.implied[name] != nil || m.has(traitClient, name) || slices.ContainsFunc(e.synopses, func(s *synopsis) bool {
			return slices.ContainsFunc(s.slots, func(p slot) bool { return p.role == roleTask || p.role == roleGoal })
		})
		e.complete(m.has(traitAbbreviates, name))
	}
	return m, nil
}

// complete gives each synopsis what it shares with the others.
func (e *entry) complete(abbreviates bool) {
	e.synopses = append(e.synopses, &undocumented)
	for i, s := range e.synopses {
		if len(e.shared) > 0 || abbreviates {
			merged := *s
			if len(s.options) == 0 {
				merged.options = e.shared
			} else if len(e.shared) > 0 {
				merged.options = maps.Clone(e.shared)
				maps.Copy(merged.options, s.options)
			}
			if abbreviates {
				merged.fullNames = slices.Sorted(maps.Keys(merged.options))
			}
			s, e.synopses[i] = &merged, &merged
		}
		if e.wrapping == nil && s.final() >= 0 && len(s.words)+len(s.required) == 0 {
			e.wrapping = s
		}
	}
}

func (m *Manual) add(tokens []string) error {
	last := len(tokens) - 1
	if last == 2 && tokens[1] == "=" {
		for alias := range strings.SplitSeq(tokens[0], "|") {
			for name := range strings.SplitSeq(tokens[2], "|") {
				m.aliases[strings.Replace(alias, "*", name, 1)] = name
			}
		}
		return nil
	}
	if at := slices.Index(tokens, "RUNS"); at > 0 {
		rule := &implied{scripts: tokens[at+1:]}
		for name := range strings.SplitSeq(tokens[0], "|") {
			m.implied[name] = append(m.implied[name], rule)
		}
		return rule.when.add(tokens[:at])
	}
	if last > 0 {
		if t := slices.Index(traitNames[:], tokens[last]); t >= 0 {
			return m.traits[t].add(tokens[:last])
		}
	}
	return m.addSynopsis(tokens)
}

func (m *Manual) addSynopsis(tokens []string) error {
	s := &synopsis{}
	var conditions []string
	for i, token := range tokens {
		names, value, isOption := strings.Cut(token, "=")
		if !isOption {
			value = token
		}
		place, ok := parseSlot(value)
		switch {
		case !ok || i == 0:
			conditions = append(conditions, token)
		case isOption:
			if s.options == nil {
				s.options = map[string]slot{}
			}
			for name := range strings.SplitSeq(names, "|") {
				s.options[name] = place
			}
		default:
			s.slots = append(s.slots, place)
		}
	}
	programs, p, err := parsePattern(conditions)
	if err != nil {
		return err
	}
	s.pattern = p
	for _, name := range programs {
		e := m.programs[name]
		if e == nil {
			e = &entry{}
			m.programs[name] = e
		}
		switch {
		case len(conditions) > 1 || len(s.slots) > 0:
			e.synopses = append(e.synopses, s)
		case e.shared == nil:
			e.shared = maps.Clone(s.options)
		default:
			maps.Copy(e.shared, s.options)
		}
	}
	return nil
}

// final returns the index of the slot that ends the program's own arguments, or -1.
func (s *synopsis) final() int {
	return slices.IndexFunc(s.slots, func(p slot) bool { return p.role.final() })
}

func (m *Manual) lookup(name string) *entry {
	if e := m.programs[name]; e != nil {
		return e
	}
	return m.programs[m.usualName(name)]
}

func (m *Manual) has(t trait, name string) bool {
	return m.traits[t].Match(&Command{Name: name, usual: m.usualName(name)})
}

// usualName turns gsed into sed, npm.cmd into npm, python3.12 into python, and wrangler@latest into wrangler.
func (m *Manual) usualName(name string) string {
	name, _, _ = strings.Cut(name, "@")
	name = strings.TrimSuffix(strings.TrimSuffix(name, ".cmd"), ".bat")
	if usual, ok := m.aliases[name]; ok {
		return usual
	}
	bare := name
	for len(bare) > 1 && (bare[len(bare)-1] == '.' || bare[len(bare)-1]-'0' < 10) {
		bare = bare[:len(bare)-1]
	}
	if bare == name || bare == "base" || m.programs[name] != nil { // base64 is no version
		return name
	}
	return cmp.Or(m.aliases[bare], bare)
}
