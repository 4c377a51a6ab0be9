package compiler

import (
	"slices"
	"strings"
	"sync"

	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// ValueSpace is the namespace of define, dial, belief and fragment. Other forms have their own.
const ValueSpace = "value"

// A Form is a kind of top-level definition, or of clause within one.
type Form struct {
	Name, Usage, Doc string
	Space            string // its namespace; "" if nothing refers to its names
	Options          []Option

	least, most int // how many arguments it takes besides its name and options
	// compile returns the definition's value. It reports errors through d, and may go on after them.
	compile func(d *definition) any
}

// An Option is a `:name value` pair that a form accepts.
type Option struct {
	Name, Doc string
	Required  bool
}

const unlimited = 1 << 30

// forms is set on first use, since the forms' own code refers back to it.
var forms struct {
	once sync.Once
	all  []Form
}

// Forms returns the forms that a policy is made of.
func Forms() []Form {
	forms.once.Do(func() {
		forms.all = slices.Concat(valueForms(), dialForms(), featureForms(), ruleForms(), shadowForms(), sessionForms(), beliefForms(),
			decisionForms(), routeForms(), judgeForms(), resultForms(), testForms(), overlayForms())
		for i := range forms.all {
			if form := &forms.all[i]; form.compile != nil {
				form.Options = append(form.Options, Option{Name: "doc", Doc: "What it is for, shown by editors and the dashboard."})
			}
		}
	})
	return forms.all
}

func formNamed(name string) *Form { return FormAmong(Forms(), name) }

// FormAmong returns the form of a name, or nil.
func FormAmong(forms []Form, name string) *Form {
	if i := slices.IndexFunc(forms, func(f Form) bool { return f.Name == name }); i >= 0 {
		return &forms[i]
	}
	return nil
}

// unknownForm explains a node that is none of the forms that may stand where it does.
func unknownForm(n *lang.Node, allowed []Form, what string) *lang.Diagnostic {
	var names []string
	for _, f := range allowed {
		names = append(names, f.Name)
	}
	if n.Head() == "" {
		return lang.Errorf(n.Span, "syntax", "expected %s, such as %s", what, allowed[0].Usage)
	}
	return lang.Errorf(n.Items[0].Span, "unknown-form", "%q is not %s", n.Head(), what).Suggest(n.Head(), names)
}

// parseDefinition takes a top-level form apart. It returns nil for one that defines nothing.
func (c *compiler) parseDefinition(n *lang.Node, by author) *definition {
	d := &definition{Named: policy.Named{Layer: by.layer, Pack: by.pack}, compiler: c, form: formNamed(n.Head())}
	walk(n, func(part *lang.Node) { d.failed = d.failed || part.Kind == lang.Bad || part.Unclosed })
	switch {
	case d.form == nil && (d.failed || n.Head() == "effector"):
		return nil
	case d.form == nil || d.form.compile == nil:
		d.check(unknownForm(n, Forms(), "a definition"))
		return nil
	case len(n.Items) < 2 || n.Items[1].Kind != lang.Symbol && n.Items[1].Kind != lang.String || n.Items[1].Text == "":
		if !d.failed {
			d.reject(n.Span, "syntax", "%s needs a name: %s", d.form.Name, d.form.Usage)
		}
		return nil
	}
	d.Name, d.Place, d.node = n.Items[1].Text, n.Items[1].Span, n
	if !d.failed {
		d.clause = d.parseClause(d.form, n, n.Items[2:])
		d.Doc = d.text(d.options["doc"])
	}
	if d.form.Name == "prior" {
		d.Name = priorName(d)
	}
	return d
}

// A clause is a form's arguments and options.
type clause struct {
	node    *lang.Node
	args    []*lang.Node
	options map[string]*lang.Node
}

func (d *definition) parseClause(form *Form, n *lang.Node, items []*lang.Node) clause {
	parsed := clause{node: n, options: map[string]*lang.Node{}}
	var names []string
	for _, option := range form.Options {
		names = append(names, option.Name)
	}
	sound := true
	for i := 0; i < len(items); i++ {
		item := items[i]
		known := item.Kind == lang.Symbol && slices.Contains(names, item.Text)
		if len(names) == 0 || !item.Keyword && (!known || len(parsed.args) < form.least) {
			parsed.args = append(parsed.args, item)
			continue
		}
		switch i++; {
		case !known:
			sound = d.check(lang.Errorf(item.Span, "unknown-option", "%s has no option :%s; it has :%s",
				form.Name, item.Text, strings.Join(names, " :")).Suggest(item.Text, names))
		case i == len(items):
			sound = d.reject(item.Span, "syntax", ":%s needs a value", item.Text)
		case parsed.options[item.Text] != nil:
			sound = d.reject(item.Span, "duplicate", ":%s is given twice", item.Text)
		default:
			parsed.options[item.Text] = items[i]
		}
	}
	if !sound {
		return parsed
	}
	if len(parsed.args) > form.most {
		d.reject(parsed.args[form.most].Span, "syntax", "this does not belong here: write %s", form.Usage)
	} else if len(parsed.args) < form.least {
		d.reject(n.Span, "syntax", "%s is written %s", form.Name, form.Usage)
	}
	for _, option := range form.Options {
		if option.Required && parsed.options[option.Name] == nil {
			d.reject(n.Span, "missing-option", "%s needs :%s, as in %s", form.Name, option.Name, form.Usage)
		}
	}
	return parsed
}
