package main

import (
	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/compiler/load"
	"github.com/bdsl-lang/bdsl/inspect/diagram"
)

type graphCmd struct {
	policyFlag
	Names  []string `arg:"" optional:"" name:"name" help:"The rules, features, beliefs, decisions or values to draw, with all that they read; by default an overview. KIND:NAME picks one kind."`
	Format string   `enum:"dot,mermaid" default:"dot" help:"dot or mermaid."`
	Depth  uint16   `placeholder:"N" help:"Go no more than this many arrows from the names."`
	All    bool     `help:"Draw every definition, with the shipped values and fragments that the overview leaves out."`
	Nodes  bool     `help:"Draw the compiled nodes, not the definitions."`
	JSON   bool     `help:"Print the graph as JSON."`
}

func (graphCmd) Help() string {
	return `Examples:

    bdsl graph rewrite-history | dot -Tsvg > rule.svg
    bdsl graph unsafe --depth 1 --format mermaid
    bdsl graph rewrite-history --nodes --depth 3`
}

func (c *graphCmd) Run() error {
	analysis, err := openFolder(load.New(c.Policy, ""), c.Policy)
	if err != nil {
		return err
	}
	drawing, err := c.draw(analysis)
	if err != nil {
		return err
	}
	if c.Format == "mermaid" {
		return show(drawing, drawing.Mermaid, c.JSON)
	}
	return show(drawing, drawing.DOT, c.JSON)
}

func (c *graphCmd) draw(analysis *compiler.Analysis) (*diagram.Diagram, error) {
	switch {
	case c.Nodes:
		return diagram.Nodes(analysis, c.Names, int(c.Depth))
	case c.All || len(c.Names) > 0:
		return diagram.Definitions(analysis, c.Names, int(c.Depth))
	}
	return diagram.Overview(analysis), nil
}
