package secrets

import (
	"index/suffixarray"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bdsl-lang/bdsl/stdlib/shell"
)

// A longer standard input is a document, and is left to the patterns for any text.
const maxTypedInput = 4 << 10

// InScript returns the secrets that show once a script is parsed into commands.
//
// Patterns for [Commands] see a line for each command and each assignment. Its words have one space between them and
// none inside, and a command's standard input follows as "<<< TEXT".
func (m *Masker) InScript(script string, commands []*shell.Command) []Secret {
	if script == "" {
		return nil
	}
	v, inner := viewOf(commands)
	words := sync.OnceValue(func() (all []shell.Spelled) {
		for _, script := range append([]string{script}, inner...) {
			all = append(all, shell.Spellings(script)...)
		}
		return all
	})
	if assigns(script) {
		for _, word := range words() {
			if word.Variable != "" {
				v.add(word.Variable+"="+word.Value, '\n')
			}
		}
	}
	found := m.inView(&v, strings.ContainsAny(script, `'"\$`))
	if len(found) == 0 {
		return nil
	}
	found = withoutReferences(found, script, slices.ContainsFunc(commands, func(c *shell.Command) bool { return c.Unknown }))
	return append(found, piecesOf(unspelled(found, script), words)...)
}

// assigns reports whether a script has a word that starts with NAME=. Most have none, and need no second reading.
func assigns(script string) bool {
	for {
		before, after, found := strings.Cut(script, "=")
		if !found {
			return false
		}
		if lead := strings.TrimRightFunc(strings.TrimSuffix(before, "+"), isNamePart); lead != before && !strings.HasSuffix(lead, "-") {
			return true
		}
		script = after
	}
}

func isNamePart(r rune) bool {
	return r == '_' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
}

// A view is a script's words written out twice, byte for byte in the same places.
type view struct {
	lines []byte // a command a line
	words []byte // a word a line
}

// viewOf also returns the scripts that the commands are given to run.
func viewOf(commands []*shell.Command) (v view, scripts []string) {
	for i, c := range commands {
		scripts = append(scripts, v.addCommand(c, commands[i+1:])...)
	}
	return v, scripts
}

func (v *view) add(word string, end byte) {
	v.words = append(append(v.words, word...), '\n')
	for _, c := range []byte(word) {
		if c <= ' ' {
			c = 0
		}
		v.lines = append(v.lines, c)
	}
	v.lines = append(v.lines, end)
}

// addCommand returns the scripts that it leaves out, since their own commands follow.
func (v *view) addCommand(c *shell.Command, following []*shell.Command) (scripts []string) {
	first := "" // of the programs that it starts; a script may only set variables
	if len(following) > 0 && len(following[0].Via) > len(c.Via) {
		first = following[0].Name
	}
	isScript := func(text string) bool {
		return c.Wraps && (first == "" || strings.ContainsAny(text, " \t\n") && strings.Contains(strings.ToLower(text), first))
	}
	v.add(c.Name, ' ')
	for _, arg := range c.Args {
		if isScript(arg) {
			scripts = append(scripts, arg)
		} else {
			v.add(arg, ' ')
		}
	}
	if input := strings.TrimRight(c.Input, "\r\n"); isScript(input) {
		scripts = append(scripts, input)
	} else if input != "" && len(input) <= maxTypedInput {
		v.add("<<<", ' ')
		v.add(input, ' ')
	}
	v.lines[len(v.lines)-1] = '\n'
	return scripts
}

// inView searches a view. Only quoting can have hidden a word from the patterns for any text.
func (m *Masker) inView(v *view, quoted bool) (found []Secret) {
	spans := m.commands.find(string(v.lines))
	if quoted {
		spans = append(spans, m.anyText.find(string(v.words))...)
	}
	for _, s := range spans {
		if value := string(v.words[s.start:s.end]); !strings.Contains(value, strings.TrimSpace(markerStart)) {
			found = append(found, Secret{value, s.pattern})
		}
	}
	return found
}

var (
	// The parser leaves what it cannot resolve as $NAME, ${…} or $(…).
	reference = lazily(`^(?:\$(?:\w+|\{.*\}|\(+…\)+))+$`)
	// Even in quotes, these are for another program to fill in.
	template      = lazily(`^\$(?:[A-Z_]+|\{.*\})$`)
	literalDollar = lazily(`['\\](\$\w+)`)
)

func lazily(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

// withoutReferences drops the values that only say where a secret is kept.
func withoutReferences(found []Secret, script string, unresolved bool) []Secret {
	literal := map[string]bool{}
	for _, match := range literalDollar().FindAllStringSubmatch(script, -1) {
		literal[match[1]] = true
	}
	return slices.DeleteFunc(found, func(s Secret) bool {
		return template().MatchString(s.value) || unresolved && reference().MatchString(s.value) && !literal[s.value]
	})
}

// unspelled returns the secrets that a script does not hold as they are: it puts them together, or escapes them.
func unspelled(found []Secret, script string) []Secret {
	index := suffixarray.New([]byte(bare(script)))
	return slices.DeleteFunc(slices.Clone(found), func(s Secret) bool {
		value := bare(s.value)
		return len(value) < shortestSecret || index.Lookup([]byte(value), 1) != nil
	})
}

// piecesOf returns, as they are written, the words that such secrets are made from.
func piecesOf(secrets []Secret, words func() []shell.Spelled) (pieces []Secret) {
	if len(secrets) == 0 {
		return nil
	}
	var all []byte
	var ends []int
	for _, s := range secrets {
		all = append(append(all, s.value...), 0)
		ends = append(ends, len(all))
	}
	index, whole := suffixarray.New(all), newKnown(secrets)
	for _, word := range words() {
		if reference().MatchString(strings.Trim(word.Source, `"`)) {
			continue
		}
		if holds := whole.find(word.Value); holds != nil {
			pieces = append(pieces, Secret{word.Source, holds[0].pattern})
		} else if at := index.Lookup([]byte(word.Value), 1); at != nil {
			i, _ := slices.BinarySearch(ends, at[0]+1)
			pieces = append(pieces, Secret{word.Source, secrets[i].pattern})
		}
	}
	return pieces
}
