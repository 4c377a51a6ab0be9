package compiler

import (
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/lang"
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
