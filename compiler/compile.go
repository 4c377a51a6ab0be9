// Package compiler turns BDSL into a decision graph.
//
// The language has no recursion, so the compiler is a partial evaluator (eval.go): it computes
// whatever is known now, and what depends on an event, a dial or a belief becomes a node. A script
// is the case with no unknowns.
//
// A policy is compiled in three steps. Each layer's definitions are laid over those before it
// (overlay.go, names.go). Each is then evaluated when it is first needed, by its form's own file
// (forms.go lists them), which gives dependency order and finds cycles. Last, the results are
// linked into a [policy.Policy]. A definition that fails reports its error and silently fails those that
// need it, so one run reports every error once.
package compiler

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"github.com/bdsl-lang/bdsl/compiler/internal/celgraph"
	"github.com/bdsl-lang/bdsl/compiler/partial"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// Options adjust a compilation.
type Options struct {
	Cache *Cache // may be nil
	Naive bool   // leaves the graph unoptimised

	// Base is what the layers below a project compile to, if that is at hand. An untrusted one's tests are then left out.
	Base *policy.Policy
	// Deadline, if set, is when an untrusted project's remaining definitions fail.
	Deadline time.Time
	// TestsOf, if set, is the pack whose tests are compiled in place of its folder's own.
	TestsOf string
}

// Compile lays folders over the shipped policy. The policy is nil if there is any error.
func Compile(sources Sources, options Options) (*policy.Policy, lang.Diagnostics) {
	analysis := Analyze(sources, options)
	if analysis.Diagnostics.Failed() {
		return nil, analysis.Diagnostics
	}
	return analysis.Policy, analysis.Diagnostics
}

type compiler struct {
	*Analysis
	sources   Sources
	options   Options
	bound     *policy.Bound         // nil unless the top layer is being compiled as one
	parsed    map[string]*lang.File // by place
	authors   map[*lang.File]author
	packs     map[author]*laidPack
	cache     *Cache
	graph     *runtime.Graph
	evaluator *evaluator
	cel       *celgraph.Compiler

	shapesRead *policy.Shapes // see shapes

	definitions []*definition // those in force, shipped ones first
	byName      map[qualifiedName]*definition
	private     map[privateName]*definition
	ignored     []*definition // in an untrusted layer
	evaluating  []*definition
	settings    []profileFile
	profiles    map[*policy.Profile]*dialSettings
	measures    map[*policy.Belief]partial.Value // what each one's name stands for

	variables map[string]*runtime.Node     // the inputs that CEL has asked for so far
	lowered   map[*lang.Node]*runtime.Node // the CEL that has been compiled
	celNames  map[string][]string          // BDSL names by their spelling in CEL
	inputs    map[*runtime.Node]*cellib.Input
	occasions []cellib.Occasion // by node
	supplied  []*policy.Feature
	judged    map[string]bool // the beliefs that a judged form has weighed classifiers for
	reported  map[lang.Diagnostic]bool
	referred  map[Reference]bool
	suggested int
	late      bool
}

// Analyze compiles as much as it can of a policy that may be half written.
func Analyze(sources Sources, options Options) *Analysis {
	if options.Cache == nil {
		options.Cache = &Cache{}
	}
	options.Cache.mu.Lock()
	defer options.Cache.mu.Unlock()
	if sources.Layer != policy.Project || !sources.Untrusted {
		return analyzeTrusted(sources, options)
	}
	base := options.Base
	if base == nil {
		base = analyzeTrusted(*cmp.Or(sources.Below, &Sources{}), options).Policy
	}
	bound, analysis := compileBound(sources, options)
	analysis.Policy = new(*base)
	analysis.Policy.Hash, analysis.Policy.Tests, analysis.Policy.Untrusted = bound.Hash, bound.Tests, bound
	return analysis
}

func analyzeTrusted(sources Sources, options Options) *Analysis {
	c := newCompiler(sources, options)
	var problems lang.Diagnostics
	c.Policy.Managed, problems = managedBound(&sources, options)
	if c.compile(); !c.Diagnostics.Failed() {
		c.Diagnostics = append(c.Diagnostics, problems...)
	}
	return c.Analysis
}

func newCompiler(sources Sources, options Options) *compiler {
	cache := options.Cache
	graph := &runtime.Graph{Naive: options.Naive}
	c := &compiler{
		Analysis: &Analysis{Policy: &policy.Policy{Graph: graph}},
		sources:  sources, options: options, cache: cache, graph: graph, evaluator: newEvaluator(graph),
		parsed: map[string]*lang.File{}, authors: map[*lang.File]author{}, packs: map[author]*laidPack{},
		byName: map[qualifiedName]*definition{}, private: map[privateName]*definition{},
		profiles: map[*policy.Profile]*dialSettings{}, measures: map[*policy.Belief]partial.Value{},
		lowered: map[*lang.Node]*runtime.Node{}, variables: map[string]*runtime.Node{}, inputs: map[*runtime.Node]*cellib.Input{},
		reported: map[lang.Diagnostic]bool{}, referred: map[Reference]bool{},
	}
	c.cel = celgraph.New(graph, resolver{c}, &cache.cel)
	c.evaluator.global, c.evaluator.cel = c.global, c.embedded
	c.evaluator.names = c.valueNames
	forms := c.evaluator.forms
	forms["untaught"] = c.untaughtForm
	forms["shipped"], forms["stakes"], forms["judged"] = c.shippedForm, c.stakesForm, c.judgedForm
	forms["basis"], forms["chance"] = c.basisForm, c.chanceForm
	return c
}

func (c *compiler) compile() {
	c.read()
	for _, d := range c.definitions {
		if c.wanted(d) {
			_, _ = c.force(d, d.Place) // it has reported its own errors
		}
	}
	c.link()
	c.index()
	c.Diagnostics.Sort()
}

func (c *compiler) read() {
	c.cache.files.begin()
	c.cache.counts.begin()
	_ = c.report(shippedPolicy().problems)
	for _, file := range shippedPolicy().parsed {
		c.gather(file.Forms, shippedAuthor)
	}
	c.attachExtensions(policy.Shipped)
	c.Files = slices.Clone(shippedPolicy().parsed)
	for _, folder := range c.sources.stack() {
		c.readFolder(folder)
		c.attachExtensions(folder.Layer)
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
	go shippedCounts() // while the definitions are evaluated, which takes only one core
}

func (c *compiler) readFolder(folder Sources) {
	lock := c.readPacks(folder)
	for _, name := range folder.names() {
		if meant := MeantName(name); meant != "" {
			c.warn(lang.Span{}, NotLoaded, "%s is not read because of its name; if it should be, call it %s", filepath.Join(folder.Dir, name), meant)
		}
		if !isBDSL(name) || lock.PackOf(name) != "" {
			continue
		}
		by := author{layer: folder.Layer}
		file := c.parse(folder, name, by)
		if profile, ok := profileOfFile(name); ok && !c.untrusted(folder.Layer) {
			c.gatherProfileFile(profile, file.Forms, folder.Layer)
		} else {
			c.gather(file.Forms, by)
		}
	}
}

func (c *compiler) parse(folder Sources, name string, by author) *lang.File {
	place, text := filepath.Join(folder.Dir, name), folder.Files[name]
	parsed := c.cache.files.get(place, text, func() parsedFile {
		file, problems := lang.Parse(place, text)
		return parsedFile{file, problems}
	})
	_ = c.report(parsed.problems)
	c.Files, c.parsed[place], c.authors[parsed.file] = append(c.Files, parsed.file), parsed.file, by
	return parsed.file
}

func (c *compiler) link() {
	p := c.Policy
	p.Hash = c.hash()
	c.linkDials()
	c.linkSession()
	p.ReadOnly = c.required("call.read_only", cellib.AtCall, runtime.BoolType)
	p.Features = append(valuesOf[*policy.Feature](c), c.supplied...)
	c.linkBeliefs()
	c.linkDecisions()
	p.Routing, p.Judges, p.Results = c.linkRouting(), c.linkJudges(), c.linkResults()
	c.linkSecrets()
	p.Saving = c.linkSaving()
	p.SavingsCause, p.SweptDial = c.requiredText("savings-cause"), c.requiredText("swept-dial")
	for _, tests := range valuesOf[[]*policy.Test](c) {
		p.Tests = append(p.Tests, tests...)
	}
	c.checkEnumerations()
	c.checkUnused()
	c.checkReplacements()
	c.checkManaged()
	c.checkUntrusted()
	c.cel.Finish()
	p.Origins = c.cel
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
