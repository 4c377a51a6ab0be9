package main

import (
	"fmt"
	"maps"
	"strings"
)

// A gate is one set of rules in each engine's language.
type gate struct{ bdsl, cedar, cel, rego string }

func twelveRules() gate {
	return gate{gateFile("gate.bdsl"), gateFile("gate.cedar"), gateFile("gate.cel"), gateFile("gate.rego")}
}

// A template is a kind of blocking rule, and the fields of an input that it blocks. # is a number,
// and @ is where a field is read from.
type template struct {
	cel, cedar, rego string
	blocks           map[string]string
}

var templates = []template{
	{
		`@tool == 'mcp__service#__delete'`, `context.tool == "mcp__service#__delete"`, `input.tool == "mcp__service#__delete"`,
		map[string]string{"tool": "mcp__service#__delete"},
	},
	{
		`@host == 'paste#.example.org'`, `context.host == "paste#.example.org"`, `input.host == "paste#.example.org"`,
		map[string]string{"host": "paste#.example.org"},
	},
	{
		`@tool == 'Bash' && @program == 'ctl#' && @command.contains('--purge')`,
		`context.tool == "Bash" && context.program == "ctl#" && context.command like "*--purge*"`,
		`input.tool == "Bash"; input.program == "ctl#"; contains(input.command, "--purge")`,
		map[string]string{"tool": "Bash", "program": "ctl#", "command": "ctl# --purge cache"},
	},
	{
		`@tool in ['Write', 'Edit'] && @path.startsWith('/srv/team#/')`,
		`["Write", "Edit"].contains(context.tool) && context.path like "/srv/team#/*"`,
		`input.tool in {"Write", "Edit"}; startswith(input.path, "/srv/team#/")`,
		map[string]string{"tool": "Edit", "path": "/srv/team#/config.yaml"},
	},
	{
		`@tool == 'Bash' && @command.matches('deploy#-cli .*--prod')`,
		`context.tool == "Bash" && context.command like "*deploy#-cli *--prod*"`,
		`input.tool == "Bash"; regex.match("deploy#-cli .*--prod", input.command)`,
		map[string]string{"tool": "Bash", "command": "make && deploy#-cli push --prod"},
	},
}

// thousandRules adds generated rules to the twelve, and returns inputs that a few of them block.
func thousandRules(base input) (g gate, blocked []input) {
	g = twelveRules()
	var conditions []string
	for n := 12; n < 1000; n++ {
		t := templates[n%len(templates)]
		fill := func(text, fields string) string {
			return strings.NewReplacer("#", fmt.Sprint(n), "@", fields).Replace(text)
		}
		g.bdsl += fmt.Sprintf("(rule block%d :for gate :then block :when `%s`)\n", n, fill(t.cel, "input."))
		g.cedar += fmt.Sprintf("@id(\"block%d\") forbid(principal, action, resource) when { %s };\n", n, fill(t.cedar, ""))
		g.rego += fmt.Sprintf("block if { %s }\n", fill(t.rego, ""))
		conditions = append(conditions, fill(t.cel, ""))
		if n%199 == 100 {
			in := maps.Clone(base)
			for field, value := range t.blocks {
				in[field] = fill(value, "")
			}
			blocked = append(blocked, in)
		}
	}
	g.cel = fmt.Sprintf("(%s) ? 'block' : (\n%s)", strings.Join(conditions, " || "), g.cel)
	return g, blocked
}
