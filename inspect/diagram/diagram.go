// Package diagram draws a policy as a typed graph, in DOT or Mermaid.
//
// A compiled policy has thousands of nodes, so the usual picture is of its definitions and what each
// reads (definitions.go). The nodes themselves are for looking into one of them (nodes.go).
package diagram

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/internal/safetext"
)

// A Diagram is boxes, each with arrows from those that it reads.
type Diagram struct {
	Boxes []*Box `json:"nodes"`
}

// A Box is a definition, or a node of the compiled graph.
type Box struct {
	ID    int    `json:"id"`
	Kind  string `json:"kind"` // the form that defines it; "constant" or "node" if none does
	Name  string `json:"name"`
	Type  string `json:"type"`
	Place string `json:"place,omitempty"`
	Reads []int  `json:"reads"`
	Cut   bool   `json:"cut,omitempty"` // it reads more than is shown
}

func (b *Box) read(id int) {
	if id != b.ID && !slices.Contains(b.Reads, id) {
		b.Reads = append(b.Reads, id)
	}
}

// within keeps the roots and what they read, up to depth arrows away; 0 is no limit.
// A box's ID must be its index.
func within(boxes []*Box, roots []int, depth int) *Diagram {
	distance := map[int]int{}
	for _, id := range roots {
		distance[id] = 0
	}
	for queue := slices.Clone(roots); len(queue) > 0; queue = queue[1:] {
		for _, id := range boxes[queue[0]].Reads {
			if _, seen := distance[id]; !seen && (depth == 0 || distance[queue[0]] < depth) {
				distance[id], queue = distance[queue[0]]+1, append(queue, id)
			}
		}
	}
	left := func(id int) bool { _, shown := distance[id]; return !shown }
	d := &Diagram{}
	for _, box := range boxes {
		if !left(box.ID) {
			box.Cut, box.Reads = slices.ContainsFunc(box.Reads, left), slices.DeleteFunc(append([]int{}, box.Reads...), left)
			d.Boxes = append(d.Boxes, box)
		}
	}
	return d
}

func (b *Box) label() (title, typ string) {
	title = b.Name
	if b.Kind != "define" && b.Kind != nodeKind && b.Kind != constantKind {
		title = b.Kind + " " + title
	}
	if b.Cut {
		title += " …"
	}
	return line(title), line(b.Type)
}

func line(text string) string {
	return safetext.Line(safetext.Cut(strings.Join(strings.Fields(text), " "), 64))
}

func (b *Box) fill() string {
	switch b.Kind {
	case "decision", "router", "rule":
		return "#fde2dd"
	case "feature", "counter", "memory":
		return "#dcefe2"
	case "belief", "prior", "judge":
		return "#e6e0f8"
	case "dial":
		return "#fcf0cf"
	case "taint-source", "taint-sink", inputKind:
		return "#dbeafb"
	}
	return "#f4f4f2"
}

// DOT returns the diagram in Graphviz's language.
func (d *Diagram) DOT() string {
	var out strings.Builder
	out.WriteString("digraph policy {\n  rankdir=LR\n  edge [color=\"#999999\", arrowsize=0.6]\n" +
		"  node [shape=box, style=\"rounded,filled\", color=\"#bbbbbb\", fontname=\"sans-serif\", fontsize=11]\n")
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;").Replace
	for _, b := range d.Boxes {
		title, typ := b.label()
		fmt.Fprintf(&out, "  n%d [label=\"%s\\n%s\", fillcolor=%q, tooltip=\"%s\"]\n", b.ID, escape(title), escape(typ), b.fill(), escape(safetext.Line(b.Place)))
	}
	d.arrows(&out, "->")
	return out.String() + "}\n"
}

// Mermaid returns the diagram as a Mermaid flowchart.
func (d *Diagram) Mermaid() string {
	var out strings.Builder
	out.WriteString("flowchart LR\n")
	var entities []string
	for _, special := range "#\"<>&`%$*_\\" {
		entities = append(entities, string(special), fmt.Sprintf("#%d;", special))
	}
	escape := strings.NewReplacer(entities...).Replace
	for _, b := range d.Boxes {
		title, typ := b.label()
		fmt.Fprintf(&out, "  n%d(\"%s<br>%s\")\n  style n%[1]d fill:%[4]s,stroke:#bbb,color:#222\n", b.ID, escape(title), escape(typ), b.fill())
	}
	d.arrows(&out, "-->")
	return out.String()
}

func (d *Diagram) arrows(out *strings.Builder, arrow string) {
	for _, b := range d.Boxes {
		for _, id := range b.Reads {
			fmt.Fprintf(out, "  n%d %s n%d\n", id, arrow, b.ID)
		}
	}
}
