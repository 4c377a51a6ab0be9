// Package pattern matches regular expressions by looking first for the literals that they need.
// Most text holds none of them, and a search for literals is many times faster than [regexp].
// The answers are always those of [regexp].
package pattern

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
)

// A Pattern is a regular expression. It is safe for concurrent use.
// Its programs are built on first use, since a short-lived process needs few of them.
type Pattern struct {
	tree     *syntax.Regexp
	regexp   func() *regexp.Regexp
	literals func() []string
	folded   func() need // what a set searches for
	matcher  func() func(string) bool
	alone    func() *Set // of just this

	// These match only at the start of a text, and only after its first character.
	// They are nil for an expression that cannot be put in brackets, such as one with an open \Q.
	atStart, afterOne func() *regexp.Regexp
}

// Expressions can come from events, so the cache is emptied when it reaches this size.
const maxCached = 4096

var cache struct {
	sync.RWMutex
	patterns map[string]*Pattern
}

// Compile parses an expression in RE2 syntax. The same text gives the same Pattern.
func Compile(expr string) (*Pattern, error) {
	cache.RLock()
	p := cache.patterns[expr]
	cache.RUnlock()
	if p != nil {
		return p, nil
	}
	tree, err := syntax.Parse(expr, syntax.Perl)
	if err != nil {
		return nil, err
	}
	p = &Pattern{tree: tree}
	p.regexp = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
	p.atStart, p.afterOne = following(`\A`, expr), following(`\A(?s:.)`, expr)
	p.literals = sync.OnceValue(func() []string { return withoutSupersets(caseSensitive.needs(tree).texts) })
	p.folded = sync.OnceValue(func() need {
		n := caseFolded.needs(tree)
		n.texts = withoutExtensions(n.texts)
		return n
	})
	p.matcher = sync.OnceValue(p.newMatcher)
	p.alone = sync.OnceValue(func() *Set { return NewSet(p) })

	cache.Lock()
	defer cache.Unlock()
	if cache.patterns == nil || len(cache.patterns) >= maxCached {
		cache.patterns = map[string]*Pattern{}
	}
	cache.patterns[expr] = p
	return p, nil
}

func following(lead, expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp {
		re, _ := regexp.Compile(lead + "(?:" + expr + ")")
		return re
	})
}

// MatchString reports whether s holds a match.
func (p *Pattern) MatchString(s string) bool { return p.matcher()(s) }

// FindAll returns the successive matches in s, as [regexp.Regexp.FindAllStringSubmatchIndex] does.
func (p *Pattern) FindAll(s string) (all [][]int) {
	if len(s) <= shortText || startsAnchored(p.tree) {
		return p.regexp().FindAllStringSubmatchIndex(s, -1)
	}
	for _, match := range p.alone().FindAll(s) {
		all = append(all, match.Index)
	}
	return all
}

// Groups returns how many capturing groups the expression has.
func (p *Pattern) Groups() int { return p.regexp().NumSubexp() }

// Literals returns case-sensitive strings of which every match holds at least one,
// or nil if there is no such set. The caller must not change them.
func (p *Pattern) Literals() []string { return p.literals() }

// Up to this many substring searches beat one pass of an automaton.
const fewLiterals = 6

// Up to this length, narrowing a text down costs more than it saves.
const shortText = 64

func (p *Pattern) newMatcher() func(string) bool {
	if plain, ok := plainForms(p.tree); ok {
		return func(s string) bool {
			return slices.ContainsFunc(plain, func(f plainForm) bool { return f.matches(s) })
		}
	}
	literals, anchored := p.Literals(), startsAnchored(p.tree)
	return func(s string) bool {
		if 0 < len(literals) && len(literals) <= fewLiterals &&
			!slices.ContainsFunc(literals, func(l string) bool { return strings.Contains(s, l) }) {
			return false
		}
		if anchored || len(s) <= shortText {
			return p.regexp().MatchString(s)
		}
		return p.alone().matches(s)
	}
}

func startsAnchored(re *syntax.Regexp) bool {
	parts := sequence(re)
	return len(parts) > 0 && parts[0].Op == syntax.OpBeginText
}
