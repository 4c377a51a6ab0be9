package lsp

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/common"
	"go.lsp.dev/protocol"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/internal/safetext"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

const longestQuote = 600 // characters of a definition's source in a hover

// An entry describes a word, for hover and for completion. The zero entry is an unknown word.
type entry struct {
	label     string
	kind      protocol.CompletionItemKind
	signature string
	doc       string // Markdown
}

func formEntry(form *compiler.Form) entry {
	doc := form.Doc + "\n"
	for _, option := range form.Options {
		doc += fmt.Sprintf("\n- `:%s` %s", option.Name, option.Doc)
	}
	return entry{form.Name, protocol.CompletionItemKindKeyword, form.Usage, doc}
}

func optionEntry(form *compiler.Form, name string) entry {
	for _, option := range form.Options {
		if option.Name == name {
			return entry{name, protocol.CompletionItemKindProperty, form.Name + " :" + name, option.Doc}
		}
	}
	return entry{}
}

var libraryWords = sync.OnceValue(func() map[string]entry {
	words := map[string]entry{}
	for _, word := range compiler.LibraryNames() {
		words[word.Name] = entry{word.Name, protocol.CompletionItemKindFunction, word.Usage, word.Doc}
	}
	return words
})

// celFunctions holds CEL's global functions by name, and its methods by "." and name.
var celFunctions = sync.OnceValue(func() map[string]entry {
	docs := map[string]string{}
	for _, f := range cellib.Functions() {
		docs[f.Name] = max(docs[f.Name], f.Doc)
	}
	functions := map[string]entry{}
	add := func(name string, isMethod bool, signature, doc string) {
		key, kind := name, protocol.CompletionItemKindFunction
		if isMethod {
			key, kind = "."+name, protocol.CompletionItemKindMethod
		}
		if strings.TrimFunc(name, func(r rune) bool { return r == '.' || isCELWordCharacter(r) }) == "" {
			functions[key] = entry{name, kind, strings.TrimSpace(functions[key].signature + "\n" + signature), doc}
		}
	}
	for name, f := range cellib.Env().Functions() {
		for i, overload := range f.Documentation().Children {
			add(name, f.OverloadDecls()[i].IsMemberFunction(), overload.Signature, cmp.Or(docs[name], f.Description()))
		}
	}
	for _, macro := range cellib.Env().Macros() {
		doc := ""
		if documented, ok := macro.(common.Documentor); ok {
			doc = documented.Documentation().Description
		}
		add(macro.Function(), macro.IsReceiverStyle(), macro.Function()+"("+strings.Repeat("_, ", max(0, macro.ArgCount()-1))+"_)", doc)
	}
	return functions
})

func inputEntry(name string) entry {
	if input := cellib.Inputs()[name]; input != nil {
		return entry{name, protocol.CompletionItemKindField, name + ": " + input.Type.String(), input.Doc}
	}
	return entry{}
}

// fieldEntry describes a field of whichever of CEL's objects have it.
func fieldEntry(name string) (e entry) {
	for _, object := range slices.Sorted(maps.Keys(cellib.Objects())) {
		if field := cellib.Objects()[object].Field(name); field != nil {
			signature := fmt.Sprintf("%s\n%s.%s: %s", e.signature, object, name, field.Type)
			e = entry{name, protocol.CompletionItemKindField, strings.TrimSpace(signature), strings.TrimSpace(e.doc + "\n\n" + field.Doc)}
		}
	}
	return e
}

func (v *view) definitionEntry(d *compiler.Definition) entry {
	e := entry{label: d.Name, kind: lookOf(d.Node).completion, signature: d.Node.Head() + " " + d.Name}
	paragraphs := []string{plainText(cmp.Or(d.Doc, d.Node.Comment()))}
	switch value := d.Value.(type) {
	case *policy.Dial:
		e.signature, paragraphs = "dial "+d.Name, append(paragraphs, v.settings(value))
	case *policy.Feature:
		paragraphs = append(paragraphs, "Values: "+plainText(strings.Join(value.Values, ", ")))
	default:
		paragraphs = append(paragraphs, codeBlock(safetext.Cut(d.Node.Source(), longestQuote)))
	}
	if d.Type != "" {
		e.signature += ": " + d.Type
	}
	if d.Shipped() {
		paragraphs = append(paragraphs, "Shipped in "+plainText(strings.TrimPrefix(d.Place.File.Name, compiler.ShippedPrefix))+".")
	} else if d.Pack != "" {
		paragraphs = append(paragraphs, "From the pack "+plainText(d.Pack)+", in the "+d.Layer.String()+" layer.")
	} else if d.Layer != policy.User {
		paragraphs = append(paragraphs, "In the "+d.Layer.String()+" layer.")
	}
	if replaced := d.Replaces.File; replaced != nil && isShipped(replaced) {
		paragraphs = append(paragraphs, "Replaces the shipped definition.")
	} else if replaced != nil {
		paragraphs = append(paragraphs, "Replaces the definition at "+plainText(d.Replaces.String())+".")
	}
	e.doc = strings.TrimSpace(strings.Join(paragraphs, "\n\n"))
	return e
}

// settings is a table of a dial's value in each profile.
func (v *view) settings(dial *policy.Dial) string {
	table := "| Profile | Value |\n|---|---|"
	for _, profile := range v.Policy.Profiles {
		name := profile.Name
		if profile == v.Policy.DefaultProfile {
			name += " (default)"
		}
		if i := slices.Index(v.Policy.Dials, dial); i >= 0 {
			table += fmt.Sprintf("\n| %s | %s |", plainText(name), plainText(fmt.Sprint(dial.Plain(profile.Dials[i]))))
		}
	}
	return table
}

// plainText keeps a policy's own words from being read as Markdown.
func plainText(text string) string {
	var out strings.Builder
	for _, r := range strings.Join(strings.Fields(text), " ") {
		if strings.ContainsRune("\\`*_[]<>|#&~", r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

func codeBlock(code string) string {
	fence := "```"
	for strings.Contains(code, fence) {
		fence += "`"
	}
	return fence + "bdsl\n" + code + "\n" + fence
}

func markdown(text string) *protocol.MarkupContent {
	return &protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: text}
}
