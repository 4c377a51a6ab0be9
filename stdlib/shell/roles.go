package shell

import (
	"slices"
	"strings"
)

// A role is what a program does with an argument.
type role uint8

const (
	roleText role = iota // any name in capitals that is not listed below: mere data
	roleNone             // the option takes no value, and is not a run of single letters
	roleAny              // perhaps a path or a URL
	rolePath             // a path whose content is not read
	roleRead
	roleWrite
	roleReplace // written anew, whatever it held
	roleDelete
	roleMove      // read, and gone afterwards
	roleInto      // written, or the folder that takes what is read or downloaded
	roleFrom      // read, or host:path
	roleTo        // as roleInto, or host:path
	roleData      // text, or @file
	roleHost      // also makes what the program starts remote
	roleDownload  // a URL that is saved under the last name in it
	roleSocket    // an address of socat's, such as OPEN:file or TCP:host:port
	roleMapping   // fields of which some are paths, such as 80:/run/a.sock or src=/a,dst=/b
	roleSetting   // NAME=VALUE, where the value may be a command
	roleHook      // a value that may be a command
	roleAlias     // arguments for the same program, or shell code after "!"
	roleTarget    // a container or machine in which the command runs
	roleDir       // the working directory
	roleMarker    // what each item of the input replaces
	roleSeparator // what ends an item of the input
	roleBatch     // how many items one command takes
	roleItems     // a file that holds the items
	roleQueries   // a file of statements for a database
	roleTask      // a script in package.json
	rolePackage   // the folder from which package.json is looked for
	roleWorkspace // the name or folder of a package among the workspaces
	roleGoal      // a target of make, or NAME=VALUE
	roleMakefile
	roleEdits      // a sed script
	roleCode       // code in another language
	roleHelper     // shell code that is run on the side
	roleTrap       // shell code that the same shell runs at some later time
	roleEncoded    // PowerShell in base64
	roleCommand    // from here on, roles end the program's own arguments: a command
	roleShell      // a command; shell code if it is one word; a shell if there is none
	roleSplit      // a word that is split into more of the program's own arguments
	roleLogin      // perhaps a user, then the arguments of a shell
	roleEach       // a command that is completed from standard input
	roleFound      // a command that is completed with what is found under the paths
	roleJobs       // shell code that is completed from each line of input, or from what follows ":::"
	roleLine       // words that are joined into shell code
	rolePowerShell // words that are joined into PowerShell
	roleScript     // shell code, then its $0 and arguments
	rolePatch      // a patch; standard input if there is none
	roleStdin      // shell code is on standard input, and these are its arguments
	roleSource     // a file of shell code; standard input if there is none
	roleProgram    // a file in another language; standard input if there is none
)

var roleNames = []string{
	"TEXT", "NONE", "ARG", "PATH", "READ", "WRITE", "REPLACE", "DELETE", "MOVE", "INTO", "FROM", "TO", "DATA", "HOST", "DOWNLOAD", "SOCKET",
	"MAPPING", "SETTING", "HOOK", "ALIAS", "TARGET", "DIR", "MARKER", "SEPARATOR", "BATCH", "ITEMS",
	"QUERIES", "TASK", "PACKAGE", "WORKSPACE", "GOAL", "MAKEFILE", "EDITS", "CODE", "HELPER", "TRAP",
	"ENCODED", "COMMAND", "SHELL", "SPLIT", "LOGIN", "EACH", "FOUND", "JOBS", "LINE", "POWERSHELL", "SCRIPT", "PATCH", "STDIN",
	"SOURCE", "PROGRAM",
}

func (r role) final() bool { return r >= roleCommand }

// A slot is a place for an argument in a synopsis.
type slot struct {
	name     string
	role     role
	repeats  bool
	attached bool  // the option has a value only in the same word; the operand is "." if it is left out
	next     *slot // the option's further value
}

// parseSlot reads ROLE, ROLE..., ROLE? or ROLE,ROLE.
func parseSlot(token string) (place slot, ok bool) {
	token, further, several := strings.Cut(token, ",")
	if several {
		next, ok := parseSlot(further)
		if !ok {
			return place, false
		}
		place.next = &next
	}
	token, place.attached = strings.CutSuffix(token, "?")
	place.name, place.repeats = strings.CutSuffix(token, "...")
	place.role = role(max(0, slices.Index(roleNames, place.name))) //nolint:gosec // a short list
	return place, place.name != "" && !strings.ContainsFunc(place.name, func(r rune) bool { return r < 'A' || r > 'Z' })
}

// A trait is a habit of a whole program.
type trait uint8

const (
	traitAbbreviates trait = iota // a long option may be cut short
	traitBundles                  // the first argument may be options without a dash, their values following
	traitPiped                    // in PowerShell, it takes its paths from the pipeline
	traitKnown                    // its name among an unknown program's arguments starts a command
	traitLaunches                 // it has synopses, and may yet run a known command among its arguments
	traitWraps                    // any name among its arguments starts a command
	traitQuotes                   // a command line among its further arguments is only text
	traitVariable                 // this is no program, but a variable whose value programs run
	traitDispatches               // the program NAME-SUB is its subcommand SUB
	traitAssigns                  // an operand may be a setting
	traitConsole                  // its arguments and input are commands of its own, which can escape to a shell
	traitClient                   // its standard input is statements for a database
	traitMakes                    // it runs a makefile
	traitForwards                 // it passes options on to a package's script
	traitRecurses                 // it runs a package's script in every workspace
	traitProse                    // this is no program, but a word that marks a text as a sentence
)

var traitNames = [...]string{
	"ABBREVIATES", "BUNDLES", "PIPED", "KNOWN", "LAUNCHES", "WRAPS", "QUOTES", "VARIABLE", "DISPATCHES", "ASSIGNS", "CONSOLE",
	"CLIENT", "MAKES", "FORWARDS", "RECURSES", "PROSE",
}
