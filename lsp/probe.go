package lsp

import (
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/lang"
)

// Completion asks the compiler. It writes a name that cannot exist at the cursor,
// finishes the form around it just enough to compile, and reads off the names that
// the resulting diagnostic chose its suggestion from. So the choices are exactly what
// would be accepted there, down to the fields of a CEL variable's type.
const hole = compiler.Hole

// A probe is a document with the hole in place of the word being typed.
type probe struct {
	file   *lang.File
	path   path      // to the hole
	offset int       // of the hole
	word   lang.Span // what it stands for in the real document
}

// newProbe returns nil where no name can be written.
func newProbe(file *lang.File, offset int) *probe {
	if slices.ContainsFunc(file.Comments, func(c lang.Span) bool { return c.Start < offset && offset <= c.End }) {
		return nil
	}
	n := pathTo(file, offset).last()
	inCEL := strings.HasPrefix(n.Source(), "`") && n.Start < offset && (offset < n.End || n.Kind == lang.Bad)
	inWord := func(r rune) bool { return r > ' ' && !strings.ContainsRune("();:\"'`", r) }
	if inCEL && !strings.ContainsAny(celClosers(file.Text[n.Start+1:offset]), `'"`) {
		inWord = isCELWordCharacter
	}
	start := len(strings.TrimRightFunc(file.Text[:offset], inWord))
	rest, closing := strings.TrimLeftFunc(file.Text[offset:], inWord), ""
	if inCEL {
		// What follows in the expression cannot change what may stand here, and may be unfinished.
		rest, closing = file.Text[n.End:], celClosers(file.Text[n.Start+1:start]+hole)+"`"
	}
	p := &probe{offset: start, word: lang.Span{File: file, Start: start, End: offset}}
	p.file, _ = lang.Parse(file.Name, []byte(file.Text[:start]+hole+closing+rest))
	if p.path = pathTo(p.file, start+1); len(p.path) < 2 {
		return nil
	}
	return p
}

// finished returns the probe's text with the hole's form closed and given its required options,
// and with before and after written around the atom that holds the hole.
func (p *probe) finished(before, after string) []byte {
	text, atom, top := p.file.Text, p.path.last(), p.path[0]
	end, closers := top.End-1, ""
	if top.Unclosed {
		end = top.End
		for n := top; n.Unclosed; n = n.Items[len(n.Items)-1] {
			if closers += ")"; len(n.Items) == 0 {
				break
			}
		}
	}
	options := ""
	if form := p.path[:2].form(); form != nil {
		for _, option := range form.Options {
			if option.Required && !slices.ContainsFunc(top.Items, func(n *lang.Node) bool { return n.Keyword && n.Text == option.Name }) {
				options += " :" + option.Name + " false"
			}
		}
	}
	inner, outer := closers[min(1, len(closers)):], closers[:min(1, len(closers))]
	return []byte(text[:atom.Start] + before + atom.Source() + after + text[atom.End:end] + inner + options + outer + text[end:])
}

// choices returns what may be written at the hole, and the namespace if it is known.
func (s *server) choices(c *cursor, p *probe) (names []string, space string, isOption bool) {
	for _, slot := range c.Slots(p.path[0]) {
		if touches(slot.Span, p.offset) && slot.Source() == hole {
			return slot.Choices(), slot.Space, false
		}
	}
	if p.path.last().Kind == lang.String {
		return nil, "", false
	}
	// The hole may be a whole argument, the first of a pair, or an option yet to be given its colon.
	attempts := [][2]string{{"", ""}, {"", " 0"}, {":", " 0"}}
	if p.path.last().Keyword || p.path.form() == nil || p.word.Source() != "" {
		attempts = attempts[:2]
	}
	for _, around := range attempts {
		analysis := s.analyzeWith(c.view, map[string][]byte{c.document.name: p.finished(around[0], around[1])})
		if problem := problemAtHole(analysis); problem != nil {
			return problem.Candidates(), strings.TrimPrefix(problem.Code, "unknown-"), around[0] == ":"
		}
	}
	return nil, "", false
}

func problemAtHole(a *compiler.Analysis) *lang.Diagnostic {
	for _, problem := range a.Diagnostics {
		if strings.Contains(problem.Source(), hole) && len(problem.Candidates()) > 0 {
			return problem
		}
	}
	return nil
}
