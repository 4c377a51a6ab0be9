package main

import (
	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/internal/diagram"
)

var _ = register("graph", "Draw the policy as a typed graph, in DOT or Mermaid.", &graphCmd{})

type graphCmd struct {
	policyFlag
	Names  []string `arg:"" optional:"" name:"name" help:"The rules, features, beliefs, decisions or values to draw, with all that they read; by default everything. KIND:NAME picks one kind."`
	Format string   `enum:"dot,mermaid" default:"dot" help:"dot or mermaid."`
	Depth  uint16   `placeholder:"N" help:"Go no more than this many arrows from the names."`
	Nodes  bool     `help:"Draw the compiled nodes, not the definitions."`
	JSON   bool     `help:"Print the graph as JSON."`
}

func (graphCmd) Help() string {
	return `Examples:

    bdsl graph rewrite-history | dot -Tsvg > rule.svg
    bdsl graph unsafe --depth 1 --format mermaid
    bdsl graph value-of-asking --nodes --depth 6`
}

func (c *graphCmd) Run() error {
	sources, err := compiler.ReadFolder(c.Policy)
	if err != nil {
		return err
	}
	analysis := compiler.Analyze(sources, compiler.Options{})
	if analysis.Diagnostics.Failed() {
		printDiagnostics(analysis.Diagnostics)
		return exitCode(1)
	}
	draw := diagram.Definitions
	if c.Nodes {
		draw = diagram.Nodes
	}
	drawing, err := draw(analysis, c.Names, int(c.Depth))
	if err != nil {
		return err
	}
	if c.Format == "mermaid" {
		return show(drawing, drawing.Mermaid, c.JSON)
	}
	return show(drawing, drawing.DOT, c.JSON)
}
