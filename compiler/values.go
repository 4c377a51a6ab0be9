package compiler

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/cel-go/common/types"

	"github.com/bdsl-lang/bdsl/compiler/internal/celgraph"
	"github.com/bdsl-lang/bdsl/compiler/partial"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

func valueForms() []Form {
	return []Form{
		{
			Name: "define", Usage: "(define NAME VALUE)", Space: ValueSpace, least: 1, most: 1, compile: compileDefine,
			Doc: "Names a value, or sets a dial. CEL sees it with _ for -, and it is computed at most once an event.",
		},
		{
			Name: "fragment", Usage: "(fragment NAME ((PARAMETER TYPE) ...) `CEL`)", Space: ValueSpace, least: 2, most: 2, compile: compileFragment,
			Doc: "Names a CEL function. CEL calls it with _ for -.",
		},
	}
}

func compileDefine(d *definition) any {
	if d.is("dial") {
		return compileDialSetting(d)
	}
	if cellib.Inputs()[d.Name] != nil && strings.Contains(d.Name, ".") {
		d.compiler.warn(d.Place, "hides-field", "this hides the event's own %s from your definitions, and changes nothing for the shipped ones", d.Name)
	}
	return d.extended(d.eval(d.args[0]))
}

func compileFragment(d *definition) any {
	if celgraph.Reserved(CELName(d.Name)) {
		d.reject(d.Place, "duplicate", "CEL already has a function %s", CELName(d.Name))
	}
	params, body := d.args[0], d.args[1]
	if len(params.Items) == 0 || body.Kind != lang.CEL {
		return d.reject(d.node.Span, "syntax", "fragment is written %s; without parameters, use define", d.form.Usage)
	}
	known := parameterTypes()
	var declared []celgraph.Param
	for _, param := range params.Items {
		if len(param.Items) != 2 {
			return d.reject(param.Span, "syntax", "a parameter is written (NAME TYPE)")
		}
		typ := known[d.oneOf(param.Items[1], slices.Sorted(maps.Keys(known))...)]
		declared = append(declared, celgraph.Param{Name: CELName(d.word(param.Items[0])), Type: typ})
	}
	if d.failed {
		return nil
	}
	fragment, err := d.compiler.cel.Fragment(d.Name, declared, body)
	d.check(err)
	return fragment
}

func parameterTypes() map[string]*types.Type {
	known := map[string]*types.Type{
		"string": types.StringType, "strings": cellib.StringsType, "int": types.IntType,
		"double": types.DoubleType, "bool": types.BoolType, "dyn": types.DynType,
	}
	for name, object := range cellib.Objects() {
		known[name], known[name+"s"] = object.Type, types.NewListType(object.Type)
	}
	return known
}

// global resolves a name for the evaluator.
func (c *compiler) global(name *lang.Node) (partial.Value, bool, error) {
	d, err := c.lookup(ValueSpace, name.Text, name.Span)
	if d == nil && c.evaluator.library[name.Text] == nil && c.evaluator.forms[name.Text] == nil && c.helper(name.Text) != nil {
		err = c.privateUse(name.Text, name.Span, "(shipped "+name.Text+")")
	}
	if d == nil || err != nil {
		return nil, d != nil, err
	}
	if _, ok := d.value.(*celgraph.Fragment); ok {
		return nil, true, lang.Errorf(name.Span, "type", "%s is a fragment: call it from CEL, as `%s(...)`", d.Name, CELName(d.Name))
	}
	return d.asValue(), true, nil
}

// asValue returns what the name of a definition stands for in an expression.
func (d *definition) asValue() partial.Value {
	switch v := d.value.(type) {
	case *policy.Dial:
		return v.Node
	case *policy.Belief:
		return d.compiler.measures[v]
	}
	return d.value
}

// shippedForm evaluates (shipped NAME): what the earlier layers make of a value, or of the condition of the rule that is being redefined.
func (c *compiler) shippedForm(n *lang.Node, _ *scope) (partial.Value, error) {
	if len(n.Items) != 2 || n.Items[1].Kind != lang.Symbol {
		return nil, lang.Errorf(n.Span, "syntax", "shipped is written (shipped NAME)")
	}
	name := n.Items[1]
	space := ValueSpace
	if last := len(c.evaluating) - 1; last >= 0 && c.evaluating[last].is("rule") && c.evaluating[last].Name == name.Text {
		space = "rule"
	}
	d := c.below(space, name.Text, name.Span)
	if d == nil || !d.is("define") && !d.is("dial") && !d.is("rule") {
		return nil, lang.Errorf(name.Span, "unknown-name", "the shipped policy has no value %q", name.Text).Suggest(name.Text, c.valueNames(name.Text))
	}
	c.refer(d, name.Span)
	v, err := c.force(d, name.Span)
	switch v := v.(type) {
	case *policy.Dial:
		return v.Plain(v.Default), nil
	case *policy.Rule:
		return v.When, nil
	}
	return v, err
}

// embedded evaluates CEL for the evaluator. What is known becomes an ordinary value.
func (c *compiler) embedded(n *lang.Node) (partial.Value, error) {
	node := c.lowered[n]
	if node == nil {
		var err error
		if node, err = c.cel.Expression(n); err != nil {
			return nil, c.report(err)
		}
		c.lowered[n] = node
	}
	v, known := node.Constant()
	if !known {
		return node, nil
	}
	switch held := v.CEL().Value().(type) {
	case int64, float64, bool, string:
		return held, nil
	}
	texts, ok := cellib.StringsOf(v.CEL())
	if !ok {
		return node, nil
	}
	list := make(partial.List, len(texts))
	for i, text := range texts {
		list[i] = text
	}
	return list, nil
}

// nodeOf returns a value as CEL can hold it, or nil if it cannot.
func (c *compiler) nodeOf(v partial.Value) *runtime.Node {
	switch v := v.(type) {
	case int64:
		return c.graph.Known(fmt.Sprint("int ", v), types.IntType, runtime.FromCEL(types.Int(v)))
	case partial.List:
		plain, known := plainValue(v)
		if !known {
			return nil
		}
		if texts, ok := cellib.StringsOf(cellib.Value(plain)); ok {
			return c.graph.Known(fmt.Sprintf("%q", texts), cellib.StringsType, runtime.FromCEL(cellib.Set(texts)))
		}
		return c.graph.Known(fmt.Sprintf("%#v", plain), types.NewListType(types.DynType), runtime.FromCEL(cellib.Value(plain)))
	}
	node, _ := partial.Lift(c.graph, v)
	return node
}

// CELName returns a name as CEL spells it.
func CELName(name string) string { return strings.ReplaceAll(name, "-", "_") }
