// Package shell works out what a shell script would run, read, write and contact, without
// running it and without touching a file. [Follow] adds what is in the files that it runs.
//
// [Parse] walks the script as a shell would, following variables, functions, directory changes,
// pipes and redirects, and returns one [Command] for each program started. Every branch is taken.
// A [Manual] says how programs take their arguments, shells and wrappers such as sudo among
// them. [Patterns] and [Globs] match commands and paths against tables.
// Which commands are dangerous is for the policy to say.
package shell

import (
	"cmp"
	"strings"
)

// A Command is one program that a script starts.
// A wrapper and the command that it wraps are two Commands.
type Command struct {
	Name     string   // lower case, without folder or ".exe"; empty for a bare redirect
	Args     []string // after expansion; what cannot be resolved keeps its spelling, such as "$X"
	Operands []string // the Args that are not options or their known values
	Dir      string   // the working directory
	Env      []string // the names of the variables that the script has set so far
	Operator string   // what joins it to the command before: "&&", "||", "|", ";" or "&"; empty for the first
	Via      []string // the wrappers around it, outermost first

	Reads    []string // files whose content it reads
	Writes   []string // files that it changes, Deletes included
	Deletes  []string
	Mentions []string // what looks like a path among the arguments whose purpose is not known
	Paths    []string // all of those, and every other path that it names
	Hosts    []string // lower case, without user or port

	Input string // its standard input, where the script spells that out
	Code  string // the inline program of an interpreter other than a shell
	File  string // the file that it runs: a program named by path, or an interpreter's script

	Script    string // the file that it is written in, if it was read from one
	Committed bool   // that file is in the latest commit, unchanged

	Wraps   bool   // it starts other commands, which follow it
	Remote  bool   // it runs on another machine or in a container
	Guessed bool   // it was found in inline code, or among the arguments of an unknown program
	Forks   string // "recursion" or "loop", if it is started in the background without end
	Unknown bool   // some part of it could not be resolved
	Opaque  bool   // what it runs could not be resolved
	Problem string // why the script could not be read from here on; such a Command has no Name

	usual    string // Name without a version or a prefix, as in python3 and gsed
	options  []option
	passed   int        // how many of the last options are a script's, and not the program's own
	loose    uint64     // bit i: Operands[i] follows an option, and may be its value
	feeds    []*Command // direct sources of its input, arguments and files
	values   *value     // of the variables
	threats  []Threat   // as they are named when it runs
	moves    []move     // before it
	unsure   int        // how many of those may have failed
	executes []*Command // direct sources of the code that it runs
	origin   origin
	caller   *Command // the last of Via

	redirects []redirect

	queryFiles []string // of statements for it
	unread     *job     // if it runs a file, and there was no disk to read it from
}

// program returns the name by which c's program is usually known.
func (c *Command) program() string { return cmp.Or(c.usual, c.Name) }

// Flags returns the names of c's options, with combined ones also split and values dropped.
func (c *Command) Flags() []string {
	flags := make([]string, len(c.options))
	for i, o := range c.options {
		flags[i] = o.name
	}
	return flags
}

// Variables returns the values that the script has given to variables so far.
func (c *Command) Variables() map[string]string {
	values := map[string]string{}
	for v := c.values; v != nil; v = v.earlier {
		if _, later := values[v.name]; !later {
			values[v.name] = v.text
		}
	}
	return values
}

// Feeds returns the commands whose output reaches c, however indirectly:
// through pipes, substitutions, variables and files.
func (c *Command) Feeds() []*Command { return upstream(c.feeds) }

// Executes returns those of c's Feeds whose output it runs as code.
func (c *Command) Executes() []*Command { return upstream(c.executes) }

// String returns the command line, for people to read: quotes are not restored.
func (c *Command) String() string {
	if len(c.Args) == 0 {
		return c.Name
	}
	return c.Name + " " + strings.Join(c.Args, " ")
}

func upstream(direct []*Command) []*Command {
	if len(direct) == 0 {
		return nil
	}
	var all []*Command
	seen := map[*Command]bool{}
	add := func(commands []*Command) {
		for _, c := range commands {
			if !seen[c] {
				seen[c] = true
				all = append(all, c)
			}
		}
	}
	add(direct)
	for i := 0; i < len(all); i++ {
		add(all[i].feeds)
	}
	return all
}
