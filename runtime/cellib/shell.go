package cellib

import (
	"encoding/hex"
	"slices"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/bdsl-lang/bdsl/stdlib/shell"
)

type command = *shell.Command

var (
	commandType  = types.NewObjectType("Command")
	commandsType = types.NewListType(commandType)
)

// An effect is a field of Command that a whole list of commands can also be asked for.
type effect struct {
	name, doc string
	get       func(command) []string
}

func effects() []effect {
	return []effect{
		{"reads", "The files whose content is read.", func(c command) []string { return c.Reads }},
		{"writes", "The files that are changed or deleted.", func(c command) []string { return c.Writes }},
		{"deletes", "The files that are deleted.", func(c command) []string { return c.Deletes }},
		{"mentions", "What look like paths among arguments of unknown purpose.", func(c command) []string { return c.Mentions }},
		{"paths", "Every path that is named.", func(c command) []string { return c.Paths }},
		{"hosts", "The hosts that are contacted.", func(c command) []string { return c.Hosts }},
	}
}

func shellObjects() []Object {
	fields := []Field{
		textField("name", "The program, in lower case and without its folder.", func(c command) string { return c.Name }),
		textsField("args", "Its arguments, after expansion.", func(c command) []string { return c.Args }),
		textsField("flags", "Its options, without values; -rf also gives -r and -f.", command.Flags),
		textsField("operands", "Its arguments other than options.", func(c command) []string { return c.Operands }),
		textField("line", "Its name and arguments as one string.", command.String),
		textField("exact", "Its line with quotes, variables, redirects and the commands that feed it.", command.Exact),
		textsField("callers", "The exact text of the wrappers around it, outermost first.", command.Callers),
		textField("dir", "Its working directory, or ''.", func(c command) string { return c.Dir }),
		textsField("env", "The names of the variables that the script has set so far.", func(c command) []string { return c.Env }),
		field("variables", "Their values.", types.NewMapType(types.StringType, types.StringType),
			func(c command) ref.Val { return types.NewStringStringMap(Adapter{}, c.Variables()) }),
		textField("operator", "What joins it to the command before it; '' for the first.", func(c command) string { return c.Operator }).
			oneOf("", "&&", "||", "|", ";", "&"),
		textsField("moved", "The paths that the script has moved before it.", command.Moved),
		textsField("via", "The wrappers around it, outermost first.", func(c command) []string { return c.Via }),
		textField("input", "Its standard input, where the script spells that out.", func(c command) string { return c.Input }),
		textField("code", "The inline program of an interpreter other than a shell.", func(c command) string { return c.Code }),
		textField("file", "The file that it runs, if it names one.", func(c command) string { return c.File }),
		textField("script", "The file that it is written in, or '' if it is in the call itself.", func(c command) string { return c.Script }),
		boolField("committed", "Whether that file is in the latest commit, unchanged.", func(c command) bool { return c.Committed }),
		field("feeds", "The commands whose output reaches it.", commandsType, func(c command) ref.Val { return CommandList(c.Feeds()) }),
		field("executes", "The commands whose output it runs as code.", commandsType,
			func(c command) ref.Val { return CommandList(c.Executes()) }),
		boolField("wraps", "Whether it starts other commands, which follow it in the list.", func(c command) bool { return c.Wraps }),
		boolField("remote", "Whether it runs on another machine or in a container.", func(c command) bool { return c.Remote }),
		boolField("guessed", "Whether it was found in inline code or behind an unknown program.", func(c command) bool { return c.Guessed }),
		textField("forks", "'recursion' or 'loop' if it is started in the background without end.", func(c command) string { return c.Forks }).
			oneOf("", "recursion", "loop"),
		boolField("unknown", "Whether any of it could not be resolved.", func(c command) bool { return c.Unknown }),
		boolField("opaque", "Whether what it runs could not be resolved.", func(c command) bool { return c.Opaque }),
		textField("problem", "Why the script could not be read from here on, or ''.", func(c command) string { return c.Problem }),
	}
	for _, e := range effects() {
		fields = append(fields, textsField(e.name, e.doc, e.get))
	}
	return []Object{{commandType, fields}}
}

func shellFunctions() []Function {
	text := types.StringType
	functions := []Function{
		parser("shell", "The commands that a script runs, given the working and home directories and, if wanted, "+
			"a table of synopses that says what programs do with their arguments.", (*shell.Manual).Parse),
		parser("powershell", "Like shell, for PowerShell and cmd.exe.", (*shell.Manual).ParsePowerShell),
		{
			Name: "shell_line", Doc: "A command given as a string or as a list of words, as a script.",
			Params: []*types.Type{StringsType}, Result: text,
			Call: func(args ...ref.Val) ref.Val { return types.String(ShellLine(texts(args[0]))) },
		},
		{
			Name: "unhex", Doc: "The text that bytes in hexadecimal spell. What is no such byte is left out.",
			Params: []*types.Type{StringsType}, Result: text,
			Call: func(args ...ref.Val) ref.Val { return types.String(unhex(texts(args[0]))) },
		},
		{
			Name: "is", Doc: "Whether the command matches a table of command patterns.", Method: true,
			Params: []*types.Type{commandType, StringsType}, Result: types.BoolType,
			Prepare: func(table ref.Val) (Prepared, error) {
				patterns, err := shell.NewPatterns(texts(table))
				return Prepared{Call: func(args ...ref.Val) ref.Val { return types.Bool(patterns.Match(args[0].Value().(command))) }}, err
			},
		},
		commandFilter("matching", "The commands that match a table of command patterns.", true),
		commandFilter("except", "The commands that do not.", false),
	}
	for _, e := range effects() {
		functions = append(functions, Function{
			Name: e.name, Doc: e.doc, Method: true, Params: []*types.Type{commandsType}, Result: StringsType, Elementwise: true,
			Call: func(args ...ref.Val) ref.Val {
				var all []string
				for _, c := range Elements(args[0]) {
					all = append(all, e.get(c.Value().(command))...)
				}
				return Strings(all)
			},
		})
	}
	return functions
}

// wrappersTable is the policy's table of the programs that run other code.
const wrappersTable = "wrapper_synopses"

// shellMacros add that table to every call of a parser, so that no table of a user's leaves sudo or sh -c unread.
func shellMacros() (macros []cel.Macro) {
	for _, name := range []string{"shell", "powershell"} {
		expand := func(e cel.MacroExprFactory, _ ast.Expr, args []ast.Expr) (ast.Expr, *cel.Error) {
			table := e.NewIdent(wrappersTable)
			if len(args) == 4 {
				table = e.NewCall(operators.Add, args[3], table)
			}
			return e.NewCall(name, args[0], args[1], args[2], table), nil
		}
		macros = append(macros, cel.GlobalMacro(name, 3, expand), cel.GlobalMacro(name, 4, expand))
	}
	return macros
}

func parser(name, doc string, parse func(m *shell.Manual, script, cwd, home string) []command) Function {
	return Function{
		Name: name, Doc: doc, Params: []*types.Type{types.StringType, types.StringType, types.StringType, StringsType}, Result: commandsType,
		Prepare: func(table ref.Val) (Prepared, error) {
			manual, err := shell.NewManual(texts(table))
			return Prepared{Call: func(args ...ref.Val) ref.Val {
				return CommandList(parse(manual, String(args[0]), String(args[1]), String(args[2])))
			}}, err
		},
	}
}

func commandFilter(name, doc string, keep bool) Function {
	return Function{
		Name: name, Doc: doc, Method: true, Params: []*types.Type{commandsType, StringsType}, Result: commandsType, Elementwise: true,
		Prepare: func(table ref.Val) (Prepared, error) {
			patterns, err := shell.NewPatterns(texts(table))
			return Prepared{Call: func(args ...ref.Val) ref.Val {
				return List(filter(Elements(args[0]), func(c ref.Val) bool { return patterns.Match(c.Value().(command)) == keep }))
			}}, err
		},
	}
}

// CommandList returns commands as a CEL list.
func CommandList(commands []command) ref.Val { return objects(commandType, commands) }

// CommandsOf returns the commands in a CEL list, or nil if it holds anything else.
func CommandsOf(v ref.Val) []*shell.Command {
	var commands []command
	for _, item := range Elements(v) {
		c, ok := item.Value().(command)
		if !ok {
			return nil
		}
		commands = append(commands, c)
	}
	return commands
}

func unhex(words []string) string {
	var text []byte
	for _, digits := range strings.Fields(strings.ToLower(strings.Join(words, " "))) {
		if digits = strings.TrimPrefix(digits, "0x"); len(digits) == 1 {
			digits = "0" + digits
		}
		if decoded, err := hex.DecodeString(digits); err == nil {
			text = append(text, decoded...)
		}
	}
	return strings.ToValidUTF8(string(text), "\ufffd")
}

// ShellLine returns a command that is given as a string, or as a list of words, as a script.
func ShellLine(words []string) string {
	if len(words) == 1 {
		return words[0]
	}
	words = slices.Clone(words)
	for i, word := range words {
		if word == "" || strings.ContainsAny(word, " \t\r\n'\"\\$`&|;<>(){}#") {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}
