package makefile

import (
	"maps"
	"slices"
	"strings"
)

// maxUses is for how many targets a pattern's recipe is given. It is much the same for the rest.
const maxUses = 24

// A build is one run of make.
type build struct {
	*Makefile
	run  func(script string)
	made map[string]bool
	uses map[*rule]int
}

// make gives the recipes for a target. Unless it is named, a pattern that matches anything does not make it.
func (b *build) make(target string, named bool) {
	defer b.leave()
	if target = strings.TrimPrefix(target, "./"); !b.enter() || b.made[target] {
		return
	}
	b.made[target] = true
	rules, stem := b.rulesFor(target, named)
	outer := b.variables
	defer func() { b.variables = outer }()
	var needs []string
	for _, r := range rules {
		if r.setting != "" && b.host.Spend(stepCost*len(outer)) {
			b.variables = maps.Clone(b.variables)
			b.set(r.setting, false)
		}
		if r.pattern != "" {
			stem, _ = match(r.pattern, target)
		}
		for _, name := range r.prerequisites {
			needs = append(needs, strings.Replace(name, "%", stem, 1))
		}
	}
	for _, name := range needs {
		b.make(name, stem == "" && slices.ContainsFunc(b.rules[".PHONY"], func(r *rule) bool { return slices.Contains(r.prerequisites, name) }))
	}
	all := strings.Join(needs, " ")
	first, _, _ := strings.Cut(all, " ")
	for name, text := range map[string]string{"@": target, "*": stem, "<": first, "^": all, "+": all, "?": all} {
		b.variables[name] = variable{text: text, expanded: true}
	}
	for _, r := range rules {
		if b.uses[r]++; b.uses[r] <= maxUses || named {
			b.give(r.recipe)
		}
	}
}

// rulesFor returns a target's own rules and, if none has a recipe, those of the pattern that fits it best.
func (b *build) rulesFor(target string, named bool) (rules []*rule, stem string) {
	rules = b.rules[target]
	if slices.ContainsFunc(rules, func(r *rule) bool { return len(r.recipe) > 0 }) || !b.host.Spend(len(b.patterns)) {
		return rules, ""
	}
	best := ""
	for _, pattern := range b.patterns {
		// A pattern is not followed into itself, as %.c: %.c.c would be without end.
		if s, ok := match(pattern, target); ok && (named || pattern != "%" && b.depth < maxDepth/4) && len(pattern) > len(best) {
			best, stem = pattern, s
		}
	}
	if best == "" && named && rules == nil {
		best = ".DEFAULT"
	}
	return slices.Concat(b.rules[best], rules), stem
}

func (b *build) give(recipe []string) {
	var scripts []string
	for _, written := range recipe {
		for _, line := range logicalLines(b.expand(written)) {
			if line = strings.TrimLeft(line, "@-+ \t"); line != "" {
				scripts = append(scripts, line)
			}
		}
	}
	if b.rules[".ONESHELL"] != nil {
		scripts = []string{strings.Join(scripts, "\n")}
	}
	for _, script := range scripts {
		b.run(script)
	}
}

// match returns what a pattern's % stands for in a word.
func match(pattern, word string) (stem string, ok bool) {
	before, after, wild := strings.Cut(pattern, "%")
	if !wild {
		return "", pattern == word
	}
	if stem, ok = strings.CutPrefix(word, before); !ok {
		return "", false
	}
	return strings.CutSuffix(stem, after)
}
