package compiler

import (
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/compiler/partial"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// This file lays one layer's definitions over those before it.

func overlayForms() []Form {
	return []Form{
		{
			Name: "extend", Usage: "(extend TABLE ITEM ...)", least: 1, most: unlimited, compile: compileExtension,
			Doc: "Adds to the end of a list. Any number of files and layers may extend the same one.",
		},
		{
			Name: "public", Usage: "(public NAME ...)",
			Doc: "In a pack, lists the values and fragments that others see. The rest are its own.",
		},
		{
			Name: "replace", Usage: "(replace FORM)",
			Doc: "Says that a definition is meant to take the place of an earlier layer's, and keeps nothing of it.",
		},
	}
}

// gather adds the definitions among a file's forms.
func (c *compiler) gather(nodes []*lang.Node, by author) {
	for _, n := range nodes {
		switch head := n.Head(); {
		case head == "do":
			c.gather(n.Items[1:], by)
		case head == "public":
		case head == "replace" && len(n.Items) == 2 && n.Items[1].Head() != "replace":
			if d := c.parseDefinition(n.Items[1], by); d != nil {
				d.deliberate = true
				c.lay(d)
			}
		case head == "replace":
			_ = c.report(lang.Errorf(n.Span, "syntax", "replace is written (replace FORM), around one definition"))
		default:
			if d := c.parseDefinition(n, by); d != nil {
				c.lay(d)
			}
		}
	}
}

// lay gives d its name. It takes the place of an earlier layer's definition, unless that is private.
func (c *compiler) lay(d *definition) {
	if d.Pack != "" && c.keptInPack(d) {
		return
	}
	if c.untrusted(d.Layer) {
		c.layUntrusted(d)
		return
	}
	if d.form.Space == "" {
		c.definitions = append(c.definitions, d)
		return
	}
	key := qualifiedName{d.form.Space, d.Name}
	hidden := privateName{shippedAuthor, key}
	earlier := c.byName[key]
	if earlier == nil && (d.Shipped() || d.deliberate || d.mentionsShipped()) {
		earlier = c.private[hidden]
	}
	if earlier != nil && earlier.Shipped() && d.merelySharesName(earlier) {
		c.private[hidden], earlier = earlier, nil
	}
	d.private = d.Shipped() && (d.is("define") || d.is("fragment")) && !shippedPolicy().public[d.Name]
	switch {
	case earlier == nil:
		c.definitions = append(c.definitions, d)
	case earlier.author().before(d.author()):
		d.replaced, d.private = earlier, earlier.private
		c.definitions[slices.Index(c.definitions, earlier)] = d
	default:
		_ = c.report(duplicate(d, earlier))
		return
	}
	if d.private {
		c.private[hidden] = d
	}
	if !d.private || !d.Shipped() {
		c.byName[key] = d
	}
}

// merelySharesName reports whether d could not stand where a shipped value is used, and so is its author's own.
func (d *definition) merelySharesName(shipped *definition) bool {
	if d.Shipped() || d.deliberate || d.failed || d.mentionsShipped() {
		return false
	}
	if d.is("fragment") && shipped.is("fragment") {
		return len(d.args[0].Items) != len(shipped.args[0].Items)
	}
	return d.is("fragment") != shipped.is("fragment")
}

func duplicate(d, earlier *definition) error {
	return lang.Errorf(d.Place, "duplicate", "%s is already defined at %v", d.Name, earlier.Place)
}

// mentionsShipped reports whether d's text holds (shipped NAME) of its own name.
func (d *definition) mentionsShipped() (found bool) {
	walk(d.node, func(n *lang.Node) {
		found = found || n.Head() == "shipped" && len(n.Items) == 2 && n.Items[1].Text == d.Name
	})
	return found
}

// attachExtensions gives each extend form of a layer to its table, as that layer leaves it.
func (c *compiler) attachExtensions(layer policy.Layer) {
	for _, d := range c.definitions {
		if !d.is("extend") || d.Layer != layer || d.failed {
			continue
		}
		switch table := c.find(valueSpace, d.Name, d.Place); {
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

// publicNames returns the names in the (public NAME ...) forms of the shipped policy or of a pack. Any other define or
// fragment of it is private, but for the fields that it adds, such as call.kind.
func publicNames(files []*lang.File) map[string]bool {
	public := map[string]bool{}
	for _, file := range files {
		for _, form := range file.Forms {
			if form.Head() == "public" {
				for _, name := range form.Items[1:] {
					public[name.Text] = true
				}
			} else if form.Head() == "define" && len(form.Items) > 1 && strings.Contains(form.Items[1].Text, ".") {
				public[form.Items[1].Text] = true
			}
		}
	}
	return public
}
