package codex

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bdsl-lang/bdsl/hosts/transcript"
)

// scriptTool runs JavaScript that calls the other tools. Hooks see those calls, and not the script.
const scriptTool = "exec"

// A script is one call of [scriptTool]. The calls of its own that ran are in the transcript as items.
// One that was stopped is not, so it is taken from the script's text, where that spells it out.
type script struct {
	id      string
	pending []call // those that it spells out, and that have yet to run
}

// ran notes that one of the script's calls has run.
func (s *script) ran(done call) {
	command, _ := transcript.Field(done.input, "command").(string)
	// An item does not keep a patch's text.
	i := slices.IndexFunc(s.pending, func(k call) bool {
		return k.tool == done.tool && (k.tool == patchTool || transcript.Field(k.input, "command") == command)
	})
	if i >= 0 {
		s.pending = slices.Delete(s.pending, i, i+1)
	}
}

// end adds the calls that left no item.
func (s *script) end(c *transcript.Conversation, output string, itemised bool) {
	stopped := strings.Contains(output, " hook: bdsl: ")
	switch {
	case itemised && stopped:
		s.pending = s.pending[:min(1, len(s.pending))]
	case itemised:
		s.pending = nil
	}
	for i, k := range s.pending {
		id := fmt.Sprintf("%s.%d", s.id, i+1)
		if k.addTo(c, id); i == len(s.pending)-1 && !stopped {
			c.Result(id, output, false)
		}
	}
	s.pending = nil
}

const stringLiteral = `("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|` + "`(?:[^`\\\\]|\\\\.)*`)"

var (
	literalCall = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)\b(?:(cmd|workdir)["']?\s*:|tools\.(apply_patch)\()\s*` + stringLiteral)
	})
	escape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)(?:\\u[[:xdigit:]]{4})+|\\.`) })
)

// literalCalls returns the commands and patches that a script spells out, in order.
func literalCalls(code string) (calls []call) {
	for _, match := range literalCall().FindAllStringSubmatch(code, -1) {
		switch text := unquote(match[3]); {
		case match[1] == "cmd":
			calls = append(calls, withCommand(shellTool, text, ""))
		case match[2] != "":
			calls = append(calls, withCommand(patchTool, text, ""))
		case len(calls) > 0:
			calls[len(calls)-1].dir = text
		}
	}
	return calls
}

// unquote reads a string of JavaScript, where an escape that JSON lacks stands for its own character.
func unquote(literal string) string {
	return escape().ReplaceAllStringFunc(literal[1:len(literal)-1], func(sequence string) string {
		var character string
		if transcript.Decode([]byte(`"`+sequence+`"`), &character) != nil {
			return sequence[1:]
		}
		return character
	})
}
