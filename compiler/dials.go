package compiler

import (
	"math"

	"github.com/google/cel-go/common/types"

	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

func dialForms() []Form {
	return []Form{
		{
			Name: "dial", Usage: "(dial NAME DEFAULT :min LEAST :max MOST)", Space: ValueSpace, least: 1, most: 1, compile: compileDial,
			Doc: "Declares a setting that each profile may give its own value.",
			Options: []Option{
				{Name: "min", Doc: "The least value allowed."},
				{Name: "max", Doc: "The greatest value allowed."},
				{Name: "one-of", Doc: "The words allowed, such as (ask block)."},
				{Name: "stricter", Doc: "Which way never loosens a verdict, higher or lower. bdsl check tests this."},
			},
		},
		{
			Name: "profile", Usage: "(profile NAME :extends PROFILE (DIAL VALUE) ...)", Space: "profile", most: unlimited, compile: compileProfile,
			Doc:     "Names a set of dial values. It inherits what it does not set.",
			Options: []Option{{Name: "extends", Doc: "The profile that it inherits from; by default, the dials' own values."}},
		},
	}
}

func compileDial(d *definition) any {
	dial := &policy.Dial{
		Named:    d.Named,
		Min:      knownAs(d, d.options["min"], math.Inf(-1)),
		Max:      knownAs(d, d.options["max"], math.Inf(1)),
		Stricter: d.oneOf(d.options["stricter"], "higher", "lower"),
	}
	for _, word := range several(d.options["one-of"]) {
		dial.OneOf = append(dial.OneOf, d.word(word))
	}
	initial := d.known(d.args[0])
	var typ *types.Type
	switch initial.(type) {
	case nil:
		return nil
	case float64:
		typ = runtime.NumberType
	case string:
		typ = runtime.TextType
	case bool:
		typ = runtime.BoolType
	default:
		return d.reject(d.args[0].Span, "type", "a dial is a number, a string or a boolean; a list cannot differ by profile")
	}
	dial.AddNode(d.compiler.graph, typ)
	dial.Default = d.setting(dial, initial, d.args[0].Span)
	return dial
}

// compileDialSetting handles a user's define of a shipped dial.
func compileDialSetting(d *definition) any {
	shipped, err := d.compiler.force(d.replaced, d.Place)
	if !d.check(err) {
		return nil
	}
	dial := *shipped.(*policy.Dial)
	d.Doc = dial.Doc
	dial.Named = d.Named
	dial.AddNode(d.compiler.graph, dial.Node.Type)
	dial.Default = d.setting(&dial, d.known(d.args[0]), d.args[0].Span)
	return &dial
}
