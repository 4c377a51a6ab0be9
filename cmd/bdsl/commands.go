package main

import (
	"fmt"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/bdsl-lang/bdsl/hosts"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/store/fleet"
)

// commands lists them as the help does.
func commands() []kong.Option {
	const (
		govern   = "Govern an agent"
		review   = "Review its decisions"
		write    = "Write policy"
		evidence = "Manage evidence"
		tools    = "For hosts, editors and shells"
	)
	return []kong.Option{
		kong.Vars{"fleet_cap": fmt.Sprint(fleet.UsualCap), "fleet_interval": fleet.UsualInterval.String()},
		kong.Vars{"types": strings.Join(wire.Types(), ","), "governed": strings.Join(hosts.Governed(), ","), "hooked": strings.Join(hosts.Hooked(), ",")},

		kong.DynamicCommand("serve", "Run the daemon, and reload the policy when it is saved.", govern, &serveCmd{}),
		kong.DynamicCommand("status", "Say whether the daemon runs, and what it serves.", govern, &statusCmd{}),
		kong.DynamicCommand("stop", "Stop the daemon.", govern, &stopCmd{}),
		kong.DynamicCommand("restart", "Restart the daemon, or start it.", govern, &restartCmd{}),
		kong.DynamicCommand("install", "Set up an agent's host to be governed.", govern, &installCmd{}),
		kong.DynamicCommand("uninstall", "Remove bdsl from an agent's host.", govern, &uninstallCmd{}),
		kong.DynamicCommand("mcp", "Govern any MCP client's calls to a server, as a proxy.", govern, &mcpCmd{}),
		kong.DynamicCommand("doctor", "Check the policy, daemon and hosts, and name the fixes.", govern, &doctorCmd{}),
		kong.DynamicCommand("trust", "Let this project's policy folder do all that yours may.", govern, &trustCmd{}),
		kong.DynamicCommand("decide", "Decide one call, or ask for a named decision.", govern, &decideCmd{}),

		kong.DynamicCommand("log", "List or follow the logged events, or export the evidence.", review, &logCmd{}),
		kong.DynamicCommand("explain", "Show why a call was stopped, or would be.", review, &explainCmd{}),
		kong.DynamicCommand("allow", "Always let calls like a stopped one through.", review, &allowCmd{}),
		kong.DynamicCommand("deny", "Always block calls like a logged one.", review, &denyCmd{}),
		kong.DynamicCommand("feedback", "Mark a decision right or wrong, or allow a stopped call once.", review, &feedbackCmd{}),
		kong.DynamicCommand("forget", "Drop what your answers taught about a call, a project or everything.", review, &forgetCmd{}),
		kong.DynamicCommand("undo", "Restore the files that were saved before a call destroyed them.", review, &undoCmd{}),
		kong.DynamicCommand("report", "Sum up spend, stops, answers and routing.", review, &reportCmd{}),
		kong.DynamicCommand("replay", "Show what the policy would have done to recorded sessions.", review, &replayCmd{}),

		kong.DynamicCommand("init", "Write a short, commented starter policy.", write, &initCmd{}),
		kong.DynamicCommand("rules", "List the rules, tables and dials in force, or show one.", write, &rulesCmd{}),
		kong.DynamicCommand("pack", "List, add, update or remove packs of ready-made policy.", write, &packCmd{}),
		kong.DynamicCommand("check", "Compile a policy and report every problem.", write, &checkCmd{}),
		kong.DynamicCommand("test", "Run a policy's own tests.", write, &testCmd{}),
		kong.DynamicCommand("diff", "Show what another policy or profile would decide otherwise.", write, &diffCmd{}),
		kong.DynamicCommand("fmt", "Rewrite policy files in the one layout.", write, &fmtCmd{}),
		kong.DynamicCommand("graph", "Draw the policy as a typed graph, in DOT or Mermaid.", write, &graphCmd{}),
		kong.DynamicCommand("eval", "Run a script and print its last value.", write, &evalCmd{}),

		kong.DynamicCommand("train", "Count labelled sessions into the beliefs' counts files.", evidence, &trainCmd{}),
		kong.DynamicCommand("import", "Add evidence from another machine, or from credence-pi.", evidence, &importCmd{}),
		kong.DynamicCommand("fleet", "List a fleet's members, or withdraw one's evidence.", evidence, &fleetCmd{}),

		kong.DynamicCommand("hook", "Answer one event from an agent's host.", tools, &hookCmd{}),
		kong.DynamicCommand("lsp", "Run the language server on standard input and output.", tools, &lspCmd{}),
		kong.DynamicCommand("completion", "Print a shell's completion script.", tools, &completionCmd{}),
		kong.DynamicCommand("version", "Print the version.", tools, &versionCmd{}),
	}
}
