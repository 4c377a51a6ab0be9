package shell

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A Manual says how programs take their arguments, in synopses like those of manual pages:

//	cp -t|--target-directory=WRITE READ... WRITE
//	sed -i -e=EXPRESSION EXPRESSION WRITE...
//	git -C=DIR

// Words in capitals give the role of an option's value or of an operand, and "..." repeats one.
// A single operand is left out when an option has filled its role, as with cp -t. The other words
// are a pattern (see [Patterns]), and the first synopsis whose pattern matches is used. The options
// of a synopsis that has nothing else apply to all of that program's synopses.
type Manual struct {
	programs map[string]*entry
}

// A role is what a program does with an argument.
type role uint8

const (
	roleText role = iota // any name in capitals that is not listed below: mere data
	roleNone             // the option takes no value, and is not a run of single letters
	roleAny              // perhaps a path or a URL
	rolePath             // a path whose content is not read
	roleRead
	roleWrite
	roleDelete
	roleMove       // read, and gone afterwards
	roleFrom       // read, or host:path
	roleTo         // written, or host:path
	roleData       // text, or @file
	roleHost       // also makes what the program starts remote
	roleDownload   // a URL that is saved under the last name in it
	roleSocket     // an address of socat's, such as OPEN:file or TCP:host:port
	roleSetting    // NAME=VALUE, where the value may be a command
	roleTarget     // a container or machine in which the command runs
	roleDir        // the working directory
	roleCode       // code in another language
	roleHelper     // shell code that is run on the side
	roleEncoded    // PowerShell in base64
	roleCommand    // from here on, roles end the program's own arguments: a command
	roleEach       // a command that is completed from standard input
	roleLine       // words that are joined into shell code
	rolePowerShell // words that are joined into PowerShell
	roleScript     // shell code, then its $0 and arguments
	rolePatch      // a patch; standard input if there is none
	roleStdin      // shell code is on standard input, and these are its arguments
	roleSource     // a file of shell code; standard input if there is none
	roleProgram    // a file in another language; standard input if there is none
)

var roleNames = []string{
	"TEXT", "NONE", "ARG", "PATH", "READ", "WRITE", "DELETE", "MOVE", "FROM", "TO", "DATA", "HOST", "DOWNLOAD", "SOCKET", "SETTING", "TARGET", "DIR",
	"CODE", "HELPER", "ENCODED", "COMMAND", "EACH", "LINE", "POWERSHELL", "SCRIPT", "PATCH", "STDIN", "SOURCE", "PROGRAM",
}

func (r role) final() bool { return r >= roleCommand }

// A slot is a place for an argument in a synopsis.
type slot struct {
	name    string
	role    role
	repeats bool
}

type synopsis struct {
	pattern
	options map[string]slot // those that take a value
	slots   []slot
}

// An entry holds one program's synopses. The last matches every command.
type entry struct {
	shared   map[string]slot
	synopses []*synopsis
}

// NewManual returns a manual of the given synopses, followed by the built-in ones.
func NewManual(synopses []string) (*Manual, error) {
	m := &Manual{programs: map[string]*entry{}}
	for _, line := range slices.Concat(synopses, wrappers) {
		if err := m.add(line); err != nil {
			return nil, fmt.Errorf("synopsis %q: %w", line, err)
		}
	}
	for _, e := range m.programs {
		e.synopses = append(e.synopses, &undocumented)
		for i, s := range e.synopses {
			if len(e.shared) > 0 {
				merged := *s
				merged.options = e.shared
				if len(s.options) > 0 {
					merged.options = maps.Clone(e.shared)
					maps.Copy(merged.options, s.options)
				}
				e.synopses[i] = &merged
			}
		}
	}
	return m, nil
}

func (m *Manual) add(line string) error {
	s := &synopsis{}
	var conditions []string
	for i, token := range strings.Fields(line) {
		names, value, isOption := strings.Cut(token, "=")
		if !isOption {
			value = token
		}
		place, ok := parseSlot(value)
		switch {
		case !ok || i == 0:
			conditions = append(conditions, token)
		case isOption:
			if s.options == nil {
				s.options = map[string]slot{}
			}
			for name := range strings.SplitSeq(names, "|") {
				s.options[name] = place
			}
		default:
			s.slots = append(s.slots, place)
		}
	}
	programs, p, err := parsePattern(conditions)
	if err != nil {
		return err
	}
	s.pattern = p
	for _, name := range programs {
		e := m.programs[name]
		if e == nil {
			e = &entry{}
			m.programs[name] = e
		}
		switch {
		case len(conditions) > 1 || len(s.slots) > 0:
			e.synopses = append(e.synopses, s)
		case e.shared == nil:
			e.shared = maps.Clone(s.options)
		default:
			maps.Copy(e.shared, s.options)
		}
	}
	return nil
}

func parseSlot(token string) (slot, bool) {
	name, repeats := strings.CutSuffix(token, "...")
	if name == "" || strings.ContainsFunc(name, func(r rune) bool { return r < 'A' || r > 'Z' }) {
		return slot{}, false
	}
	return slot{name, role(max(0, slices.Index(roleNames, name))), repeats}, true //nolint:gosec // a short list
}

func (m *Manual) lookup(name string) *entry {
	if e := m.programs[name]; e != nil {
		return e
	}
	return m.programs[withoutVersion(name)]
}

// withoutVersion turns python3.12 into python, and the package wrangler@latest into wrangler.
func withoutVersion(name string) string {
	name, _, _ = strings.Cut(name, "@")
	for len(name) > 1 && (name[len(name)-1] == '.' || name[len(name)-1]-'0' < 10) {
		name = name[:len(name)-1]
	}
	return name
}
