// Package compiler turns BDSL into a decision graph.
//
// The language has no recursion, so the compiler is a partial evaluator (eval.go): it computes
// whatever is known now, and what depends on an event, a dial or a belief becomes a node. A script
// is the case with no unknowns.
//
// A policy is compiled in three steps. The user's definitions are laid over the shipped ones
// (definitions.go). Each is then evaluated when it is first needed, by its form's own file
// (forms.go lists them), which gives dependency order and finds cycles. Last, the results are
// linked into a [Policy]. A definition that fails reports its error and silently fails those that
// need it, so one run reports every error once.
package compiler

import (
	"errors"
	"path/filepath"
	"slices"

	"github.com/bdsl-lang/bdsl/compiler/internal/celgraph"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/stdlib"
	"github.com/bdsl-lang/bdsl/stdlib/cellib"
)

// Options adjust a compilation.
type Options struct {
	Cache *Cache // may be nil
	Naive bool   // leaves the graph unoptimised
}

// Compile lays the user's files over the shipped policy. The policy is nil if there is any error.
func Compile(user Sources, options Options) (*Policy, lang.Diagnostics) {
	analysis := Analyze(user, options)
	if analysis.Diagnostics.Failed() {
		return nil, analysis.Diagnostics
	}
	return analysis.Policy, analysis.Diagnostics
}

type compiler struct {
	*Analysis
	user      Sources
	userFiles map[string]*lang.File
	cache     *Cache
	graph     *runtime.Graph
	evaluator *evaluator
	cel       *celgraph.Compiler

	definitions []*definition // those in force, shipped ones first
	byName      map[qualifiedName]*definition
	evaluating  []*definition
	settings    []profileFile

	variables map[string]*runtime.Node     // what CEL has asked for so far
	lowered   map[*lang.Node]*runtime.Node // the CEL that has been compiled
	celNames  map[string]string            // BDSL names by their spelling in CEL
	inputs    map[*runtime.Node]*cellib.Input
	occasions []cellib.Occasion // by node
	supplied  []*Feature
	judged    map[string]bool // the beliefs that a judged form has weighed classifiers for
	reported  map[lang.Diagnostic]bool
	referred  map[Reference]bool
	suggested int
}

// Analyze compiles as much as it can of a policy that may be half written.
func Analyze(user Sources, options Options) *Analysis {
	cache := options.Cache
	if cache == nil {
		cache = &Cache{}
	}
	cache.mu.Lock()
	defer cache.mu.Unlock()

	graph := &runtime.Graph{Naive: options.Naive}
	c := &compiler{
		Analysis: &Analysis{Policy: &Policy{Graph: graph}},
		user:     user, cache: cache, graph: graph, evaluator: newEvaluator(graph),
		userFiles: map[string]*lang.File{}, byName: map[qualifiedName]*definition{},
		lowered: map[*lang.Node]*runtime.Node{}, variables: map[string]*runtime.Node{}, inputs: map[*runtime.Node]*cellib.Input{},
		reported: map[lang.Diagnostic]bool{}, referred: map[Reference]bool{},
	}
	c.cel = celgraph.New(graph, resolver{c}, &cache.cel)
	c.evaluator.global, c.evaluator.cel = c.global, c.embedded
	c.evaluator.names = func(unknown string) []string { return namesIn(c.suggestible(unknown), valueSpace) }
	c.evaluator.forms = map[string]func(*lang.Node, *scope) (stdlib.Value, error){"shipped": c.shippedForm, "stakes": c.stakesForm, "judged": c.judgedForm}

	c.read()
	for _, d := range c.definitions {
		_, _ = c.force(d, d.Place) // it has reported its own errors
	}
	c.link()
	c.index()
	c.Diagnostics.Sort()
	return c.Analysis
}

func (c *compiler) read() {
	c.cache.files.begin()
	c.cache.counts.begin()
	_ = c.report(shippedPolicy().problems)
	for _, file := range shippedPolicy().parsed {
		c.gather(file.Forms, true)
	}
	c.Files = slices.Clone(shippedPolicy().parsed)
	for _, name := range c.user.names() {
		if meant := MeantName(name); meant != "" {
			c.warn(lang.Span{}, NotLoaded, "%s is not read because of its name; if it should be, call it %s", filepath.Join(c.user.Dir, name), meant)
		}
		if !isBDSL(name) {
			continue
		}
		place, text := filepath.Join(c.user.Dir, name), c.user.Files[name]
		parsed := c.cache.files.get(place, text, func() parsedFile {
			file, problems := lang.Parse(place, text)
			return parsedFile{file, problems}
		})
		_ = c.report(parsed.problems)
		c.Files, c.userFiles[name] = append(c.Files, parsed.file), parsed.file
		if profile, ok := profileOfFile(name); ok {
			c.gatherProfileFile(profile, parsed.file.Forms)
		} else {
			c.gather(parsed.file.Forms, false)
		}
	}
	var expressions []string
	for _, file := range c.Files {
		for _, form := range file.Forms {
			walk(form, func(n *lang.Node) {
				if n.Kind == lang.CEL {
					expressions = append(expressions, n.Text)
				}
			})
		}
	}
	c.cache.cel.Begin(expressions)
}

func (c *compiler) link() {
	p := c.Policy
	p.Hash = c.hash()
	c.linkDials()
	c.linkSession()
	p.ReadOnly, _ = resolver{c}.Variable("call.read_only", lang.Span{}) // what it needs has reported its own errors
	p.Features = append(valuesOf[*Feature](c), c.supplied...)
	c.linkBeliefs()
	c.linkDecisions()
	p.Routing, p.Judges, p.Results = c.linkRouting(), c.linkJudges(), c.linkResults()
	c.linkSecrets()
	for _, tests := range valuesOf[[]*Test](c) {
		p.Tests = append(p.Tests, tests...)
	}
	c.checkUnused()
	c.checkReplacements()
	c.cel.Finish()
	p.cel = c.cel
}

// errReported fails whatever needs a definition whose error is already among the diagnostics.
var errReported = errors.New("an error has been reported")

// report records the diagnostics in err, if there are any, and returns [errReported] in their place.
func (c *compiler) report(err error) error {
	var found lang.Diagnostics
	if one, ok := errors.AsType[*lang.Diagnostic](err); ok {
		found = lang.Diagnostics{one}
	} else if !errors.As(err, &found) {
		return err
	}
	for _, d := range found {
		if !c.reported[*d] {
			c.reported[*d] = true
			c.Diagnostics = append(c.Diagnostics, d)
		}
	}
	return errReported
}

func (c *compiler) warn(at lang.Span, code, format string, args ...any) {
	d := lang.Errorf(at, code, format, args...)
	d.Warning = true
	_ = c.report(d)
}

func walk(n *lang.Node, visit func(*lang.Node)) {
	visit(n)
	for _, item := range n.Items {
		walk(item, visit)
	}
}
