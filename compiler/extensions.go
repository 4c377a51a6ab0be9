package compiler

import (
	"slices"

	"github.com/bdsl-lang/bdsl/compiler/partial"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// attachExtensions gives each extend form of a layer to its table, as that layer leaves it.
func (c *compiler) attachExtensions(layer policy.Layer) {
	for _, d := range c.definitions {
		if !d.is("extend") || d.Layer != layer || d.failed {
			continue
		}
		switch table := c.find(ValueSpace, d.Name, d.Place); {
		case table == nil && c.helper(d.Name) != nil:
			d.reject(d.Place, "private-name", "%s is private to the shipped policy; bdsl rules lists the tables that can be extended", d.Name)
		case table == nil:
			var tables []string
			for _, other := range c.definitions {
				if other.is("define") && !other.private {
					tables = append(tables, other.Name)
				}
			}
			d.check(lang.Errorf(d.Place, "unknown-name", "unknown table %q", d.Name).Suggest(d.Name, tables))
		case !table.is("define"):
			d.reject(d.Place, "type", "%s is not a list, so it cannot be extended", d.Name)
		default:
			c.refer(table, d.Place)
			table.extensions = append(table.extensions, d)
		}
	}
}

type extension struct{ items partial.List }

func compileExtension(d *definition) any {
	var items partial.List
	for _, arg := range d.args {
		items = append(items, d.eval(arg))
	}
	return extension{items}
}

// extended returns the value of the define d, with all that extend forms add to it.
func (d *definition) extended(v partial.Value) partial.Value {
	if v == nil || d.extensions == nil {
		return v
	}
	table, isList := v.(partial.List)
	for _, e := range d.extensions {
		added, err := d.compiler.force(e, e.Place)
		if err != nil {
			continue // it has failed the policy, and the table's readers need not fail too
		}
		if !isList {
			e.reject(e.Place, "type", "%s is %s, and only a list can be extended", d.Name, partial.Describe(v))
			continue
		}
		ofStrings := len(table) > 0 && allStrings(table)
		for i, item := range added.(extension).items {
			switch more, isList := item.(partial.List); {
			case !ofStrings || allStrings(partial.List{item}):
				table = append(slices.Clip(table), item)
			case isList && allStrings(more):
				table = slices.Concat(table, more)
			default:
				e.reject(e.args[i].Span, "type", "%s holds strings, and this is %s", d.Name, describeUnknown(item))
			}
		}
		v = table
	}
	return v
}

func allStrings(list partial.List) bool {
	return !slices.ContainsFunc(list, func(item partial.Value) bool { _, is := item.(string); return !is })
}
