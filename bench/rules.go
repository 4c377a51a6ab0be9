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

// A template is a kind of blocking rule, and the fields of an input that it blocks. # is a number.
type template struct {
	bdsl, cedar, rego string
	cel               factored
	blocks            input
}

// factored is all the rules of a kind as one expression, in which what they share is done once.
// Each rule adds only its own part: a member of a set, or an alternative.
type factored struct{ shared, own, between string }

// In each of these a field must equal or hold a literal.
var indexed = []template{
	{
		`input.tool == 'mcp__service#__delete'`, `context.tool == "mcp__service#__delete"`, `input.tool == "mcp__service#__delete"`,
		factored{`tool in [%s]`, `'mcp__service#__delete'`, ", "},
		input{"tool": "mcp__service#__delete"},
	},
	{
		`input.host == 'paste#.example.org'`, `context.host == "paste#.example.org"`, `input.host == "paste#.example.org"`,
		factored{`host in [%s]`, `'paste#.example.org'`, ", "},
		input{"host": "paste#.example.org"},
	},
	{
		`input.tool == 'Bash' && input.program == 'ctl#' && input.command.contains('--purge')`,
		`context.tool == "Bash" && context.program == "ctl#" && context.command like "*--purge*"`,
		`input.tool == "Bash"; input.program == "ctl#"; contains(input.command, "--purge")`,
		factored{`tool == 'Bash' && program in [%s] && command.contains('--purge')`, `'ctl#'`, ", "},
		input{"tool": "Bash", "program": "ctl#", "command": "ctl# --purge cache"},
	},
	{
		`input.tool in ['Write', 'Edit'] && input.path.startsWith('/srv/team#/')`,
		`["Write", "Edit"].contains(context.tool) && context.path like "/srv/team#/*"`,
		`input.tool in {"Write", "Edit"}; startswith(input.path, "/srv/team#/")`,
		factored{`tool in ['Write', 'Edit'] && path.startsWith('/srv/team') && (%s)`, `path.startsWith('/srv/team#/')`, " || "},
		input{"tool": "Edit", "path": "/srv/team#/config.yaml"},
	},
	{
		`input.tool == 'Bash' && input.command.matches('deploy#-cli .*--prod')`,
		`context.tool == "Bash" && context.command like "*deploy#-cli *--prod*"`,
		`input.tool == "Bash"; regex.match("deploy#-cli .*--prod", input.command)`,
		factored{`tool == 'Bash' && command.contains('--prod') && (%s)`, `command.matches('deploy#-cli .*--prod')`, " || "},
		input{"tool": "Bash", "command": "make && deploy#-cli push --prod"},
	},
}

// These compute, branch or negate before they test.
// Cedar cannot join strings or change their case, and is given the nearest wildcard.
var computed = []template{
	{
		`input.path.startsWith(input.cwd + '/vendor#/')`, `context.path like "/home/dev/app/vendor#/*"`,
		`startswith(input.path, concat("", [input.cwd, "/vendor#/"]))`,
		factored{`%s`, `path.startsWith(cwd + '/vendor#/')`, " || "},
		input{"path": "/home/dev/app/vendor#/lib.go"},
	},
	{
		`input.command.lowerAscii().indexOf('drop schema s#;') >= 0`, `context.command like "*drop schema s#;*"`,
		`contains(lower(input.command), "drop schema s#;")`,
		factored{`cel.bind(lower, command.lowerAscii(), %s)`, `lower.contains('drop schema s#;')`, " || "},
		input{"command": "psql -c 'drop schema s#;'"},
	},
	{
		`input.host == '' ? input.path.endsWith('.corp#') : input.host.endsWith('.corp#')`,
		`(if context.host == "" then context.path else context.host) like "*.corp#"`, `endswith(target, ".corp#")`,
		factored{`cel.bind(target, host == '' ? path : host, %s)`, `target.endsWith('.corp#')`, " || "},
		input{"path": "/home/dev/app/keys.corp#"},
	},
	{
		`int(input.repeats) * # > 9000`, `context.repeats * # > 9000`, `input.repeats * # > 9000`,
		factored{`%s`, `repeats * # > 9000`, " || "},
		input{"repeats": 20.0},
	},
	{
		`!(input.path == input.cwd || !input.path.endsWith('.lock#'))`, `!(context.path == context.cwd || !(context.path like "*.lock#"))`,
		`input.path != input.cwd; endswith(input.path, ".lock#")`,
		factored{`path != cwd && (%s)`, `path.endsWith('.lock#')`, " || "},
		input{"path": "/home/dev/app/deps.lock#"},
	},
}

// In each of these a rule's own literal goes into a computation, so the index rules none of them out.
// Cedar is again given the nearest wildcard.
var unindexed = []template{
	{
		`input.path.replace('/gen#/', '/') != input.path`, `context.path like "*/gen#/*"`, `replace(input.path, "/gen#/", "/") != input.path`,
		factored{`%s`, `path.replace('/gen#/', '/') != path`, " || "},
		input{"path": "/home/dev/app/gen#/api.go"},
	},
	{
		`size(input.command.split('--job#=')) > 2`, `context.command like "*--job#=*--job#=*"`, `count(split(input.command, "--job#=")) > 2`,
		factored{`%s`, `size(command.split('--job#=')) > 2`, " || "},
		input{"command": "submit --job#=a --job#=b"},
	},
	{
		`input.path.indexOf('.bak#') > input.path.indexOf('/')`, `context.path like "*/*.bak#*"`,
		`indexof(input.path, ".bak#") > indexof(input.path, "/")`,
		factored{`cel.bind(slash, path.indexOf('/'), %s)`, `path.indexOf('.bak#') > slash`, " || "},
		input{"path": "/home/dev/app/data.bak#"},
	},
	{
		`int(input.repeats) + # > 1500`, `context.repeats + # > 1500`, `input.repeats + # > 1500`,
		factored{`%s`, `repeats + # > 1500`, " || "},
		input{"repeats": 2000.0},
	},
}

// thousandRules adds generated rules to the twelve, and returns an input of each kind that they block.
func thousandRules(templates []template, base input) (g gate, blocked []input) {
	g = twelveRules()
	g.rego += "target := input.path if input.host == \"\" else := input.host\n"
	parts := make([][]string, len(templates))
	for n := 12; n < 1000; n++ {
		kind := n % len(templates)
		t, fill := templates[kind], strings.NewReplacer("#", fmt.Sprint(n)).Replace
		g.bdsl += fmt.Sprintf("(rule block%d :for gate :then block :when `%s`)\n", n, fill(t.bdsl))
		g.cedar += fmt.Sprintf("@id(\"block%d\") forbid(principal, action, resource) when { %s };\n", n, fill(t.cedar))
		g.rego += fmt.Sprintf("block if { %s }\n", fill(t.rego))
		parts[kind] = append(parts[kind], fill(t.cel.own))
		if n%199 == 100 {
			in := maps.Clone(base)
			for field, value := range t.blocks {
				if text, ok := value.(string); ok {
					value = fill(text)
				}
				in[field] = value
			}
			blocked = append(blocked, in)
		}
	}
	var kinds []string
	for kind, t := range templates {
		kinds = append(kinds, fmt.Sprintf(t.cel.shared, strings.Join(parts[kind], t.cel.between)))
	}
	g.cel = fmt.Sprintf("(%s) ? 'block' : (\n%s)", strings.Join(kinds, " || "), g.cel)
	return g, blocked
}
