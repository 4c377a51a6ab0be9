package main

import (
	"embed"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

//go:embed completion.bash completion.zsh completion.fish
var completionScripts embed.FS

type completionCmd struct {
	Shell string   `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
	Words []string `arg:"" optional:"" help:"A command line to complete, after --. The scripts use this."`
}

func (completionCmd) Help() string {
	return `Add one line to your shell's start-up file.

Examples:

    source <(bdsl completion bash)
    source <(bdsl completion zsh)
    bdsl completion fish | source`
}

func (c *completionCmd) Run(ctx *kong.Context) error {
	if len(c.Words) == 0 {
		script, err := completionScripts.ReadFile("completion." + c.Shell)
		if err == nil {
			_, err = os.Stdout.Write(script)
		}
		return err
	}
	last := len(c.Words) - 1
	for _, choice := range nextWords(ctx.Model.Node, c.Words[:last], strings.HasPrefix(c.Words[last], "-")) {
		if strings.HasPrefix(choice, c.Words[last]) {
			fmt.Println(choice)
		}
	}
	return nil
}

// nextWords returns what may follow words, each as "word<tab>help". For none, the shell offers file names.
func nextWords(node *kong.Node, words []string, wantFlag bool) (choices []string) {
	var pending *kong.Flag
	arguments := 0
	for _, word := range words {
		flags := slices.Concat(node.AllFlags(true)...)
		flag := slices.IndexFunc(flags, func(f *kong.Flag) bool { return word == "--"+f.Name || word == "-"+string(f.Short) })
		child := slices.IndexFunc(node.Children, func(n *kong.Node) bool { return word == n.Name })
		switch {
		case word == "=": // bash makes it a word of its own
		case pending != nil:
			pending = nil
		case flag >= 0 && !flags[flag].IsBool():
			pending = flags[flag]
		case child >= 0:
			node = node.Children[child]
		case !strings.HasPrefix(word, "-"):
			arguments++
		}
	}
	switch {
	case pending != nil:
		return enumValues(pending.Value)
	case wantFlag:
		for _, flag := range slices.Concat(node.AllFlags(true)...) {
			choices = append(choices, "--"+flag.Name+"\t"+flag.Help)
		}
	case arguments < len(node.Positional):
		return enumValues(node.Positional[arguments])
	default:
		for _, child := range node.Children {
			if !child.Hidden {
				choices = append(choices, child.Name+"\t"+child.Help)
			}
		}
	}
	return choices
}

func enumValues(value *kong.Value) []string {
	return slices.DeleteFunc(value.EnumSlice(), func(choice string) bool { return choice == "" })
}
