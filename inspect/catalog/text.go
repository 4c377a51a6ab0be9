package catalog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/internal/page"
	"github.com/bdsl-lang/bdsl/internal/safetext"
)

const longestListedDoc = 80

// List returns a line for each entry.
func (c Catalog) List() string {
	var p page.Page
	for i, e := range c {
		if i == 0 || e.Kind != c[i-1].Kind {
			p.Section(heading(e.Kind))
		}
		cells := []string{e.Name, e.layers(), e.gist(), safetext.Cut(e.Doc, longestListedDoc)}
		if e.gist() == "" {
			cells = slices.Delete(cells, 2, 3)
		}
		p.Row(cells...)
	}
	return p.String()
}

func heading(kind string) string {
	return strings.ToUpper(kind[:1]) + strings.ReplaceAll(kind[1:], "-", " ") + "s"
}

// layers names the layer that defines e, and the others that extend it.
func (e *Entry) layers() string {
	layers := []string{e.Layer}
	if e.Pack != "" {
		layers[0] += " pack " + e.Pack
	}
	for _, extension := range e.ExtendedBy {
		layers = append(layers, extension.Layer)
	}
	if e.Untrusted {
		return layers[0] + " (untrusted)"
	}
	return strings.Join(slices.Compact(layers), " + ")
}

// Details returns each entry in full.
func (c Catalog) Details() string {
	var p page.Page
	for _, e := range c {
		p.Section(e.Kind + " " + e.Name)
		for _, row := range [][2]string{{"About", e.Doc}, {"Layer", e.layers()}, {"Is", e.gist()}, {"Defined", e.Place}, {"Replaces", e.Replaces}} {
			if row[1] != "" {
				p.Row(row[:]...)
			}
		}
		for _, extension := range e.ExtendedBy {
			p.Row("Extended", extension.Place)
		}
		title, lines := "Source", strings.Split(e.Source, "\n")
		if e.Kind == Table {
			title, lines = "Items", e.Value.([]string)
		}
		p.Section(title)
		for _, line := range lines {
			p.Row(line)
		}
	}
	return p.String()
}

// Markdown returns a table for each kind.
func (c Catalog) Markdown() string {
	var text strings.Builder
	cell := strings.NewReplacer("|", `\|`, "<", "&lt;", "*", `\*`, "\n", " ").Replace
	for i, e := range c {
		column, hasGist := map[string]string{Rule: "Verdict", Dial: "Default", "feature": "Values"}[e.Kind]
		switch first := i == 0 || e.Kind != c[i-1].Kind; {
		case first && hasGist:
			fmt.Fprintf(&text, "\n## %s\n\n| Name | %s | About |\n|---|---|---|\n", heading(e.Kind), column)
		case first:
			fmt.Fprintf(&text, "\n## %s\n\n| Name | About |\n|---|---|\n", heading(e.Kind))
		}
		if fmt.Fprintf(&text, "| `%s` |", e.Name); hasGist {
			fmt.Fprintf(&text, " %s |", cell(e.gist()))
		}
		fmt.Fprintf(&text, " %s |\n", cell(e.Doc))
	}
	return text.String()
}
