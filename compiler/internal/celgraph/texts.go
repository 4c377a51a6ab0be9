package celgraph

import (
	"strings"
	"unicode/utf8"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/overloads"
	"github.com/google/cel-go/common/types"

	"github.com/bdsl-lang/bdsl/internal/pattern"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
)

// search guards a call that looks for one text in another.
func (u *unit) search(function string, args []ast.Expr, bound bindings) *guard {
	p, sought := u.path(args[0], bound), args[len(args)-1]
	if p == nil {
		return nil
	}
	text := cellib.String(u.value(sought, bound))
	switch {
	case function != overloads.Matches && text == "":
		return u.holding(p, sought, bound)
	case function != overloads.Matches:
		return holds(u.probe(p, texts).containing(text), function == overloads.Contains)
	}
	regex, err := pattern.Compile(text)
	if err != nil || regex.Literals() == nil {
		return nil
	}
	return holds(u.probe(p, texts).containing(regex.Literals()...), false)
}

// holding guards a condition that is false unless the text at a path holds one that is joined from literals and other paths.
func (u *unit) holding(within *path, joined ast.Expr, bound bindings) *guard {
	var longest string
	var others []*path
	for _, piece := range u.pieces(joined) {
		if text, ok := u.value(piece, bound).(types.String); ok && len(text) > len(longest) {
			longest = string(text)
		} else if !ok {
			p := u.path(piece, bound)
			if p == nil || p.root.Outside {
				return nil
			}
			others = append(others, p)
		}
	}
	if longest == "" {
		return nil
	}
	g := holds(u.probe(within, texts).containing(longest), false)
	for _, p := range others {
		g = oneOf(g, marking(u.probe(p, texts).surprise(), maybe)) // what is no text fails the condition
	}
	return g
}

func (u *unit) pieces(e ast.Expr) []ast.Expr {
	if name, args := call(e); name == operators.Add {
		return append(u.pieces(args[0]), u.pieces(args[1])...)
	}
	return []ast.Expr{e}
}

// position guards a comparison of where a literal is in a text, which is at -1 in every text without it.
func (u *unit) position(r relation, left, right ast.Expr, bound bindings) *guard {
	name, args := call(left)
	if name != "indexOf" && name != "lastIndexOf" || len(args) != 2 {
		return nil
	}
	p, text := u.path(args[0], bound), cellib.String(u.value(args[1], bound))
	limit, ok := u.value(right, bound).(types.Int)
	// cel-go compares characters, and takes any stray byte for the replacement character.
	if p == nil || text == "" || strings.ContainsRune(text, utf8.RuneError) || !ok {
		return nil
	}
	found := holds(u.probe(p, texts).containing(text), false)
	if r.holds(-1, float64(limit)) {
		return not(found)
	}
	return found
}
