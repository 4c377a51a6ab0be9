package cellib

import (
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/bdsl-lang/bdsl/stdlib/shell"
)

var commandType = types.NewObjectType("Command")

func shellObjects() []Object {
	type command = *shell.Command
	return []Object{{commandType, []Field{
		textField("name", "The program that runs.", func(c command) string { return c.Name }),
		textsField("args", "Its arguments.", func(c command) []string { return c.Args }),
		textsField("reads", "The files that it reads.", func(c command) []string { return c.Reads }),
		textsField("writes", "The files that it writes.", func(c command) []string { return c.Writes }),
		textsField("hosts", "The hosts that it contacts.", func(c command) []string { return c.Hosts }),
		boolField("unknown", "Whether any of it could not be resolved.", func(c command) bool { return c.Unknown }),
	}}}
}

func shellFunctions() []Function {
	return []Function{{
		Name: "shell", Doc: "The commands that a script runs, given the working and home directories.",
		Params: []*types.Type{types.StringType, types.StringType, types.StringType}, Result: types.NewListType(commandType),
		Call: func(args ...ref.Val) ref.Val {
			return objects(commandType, shell.Parse(String(args[0]), String(args[1]), String(args[2])))
		},
	}}
}
