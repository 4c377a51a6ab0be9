package cellib

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"

	"github.com/bdsl-lang/bdsl/internal/pattern"
)

// Quicken returns a function that gives the same results as cel-go's own of that name. Those compile a regular
// expression at every call, box each element of a list, and copy a text into runes. Whatever may be an error is left to them.
func Quicken(name string, standard func(...ref.Val) ref.Val) func(...ref.Val) ref.Val {
	shortcut := shortcuts[name]
	if shortcut == nil {
		return standard
	}
	return func(args ...ref.Val) ref.Val {
		if v := shortcut(args); v != nil {
			return v
		}
		return standard(args...)
	}
}

// A shortcut returns nil for arguments that it does not handle.
type shortcut func(args []ref.Val) ref.Val

var shortcuts = map[string]shortcut{
	"regex.extractAll": onPattern(extractAll),
	"regex.replace":    onPattern(replaceAll),
	operators.Add:      addLists,
	"flatten":          flattenTexts,
	"join":             onTexts(join),
	"distinct":         onTexts(distinct),
	"sort":             onTexts(func(texts []string, _ []ref.Val) ref.Val { return Strings(sorted(texts)) }),
	"split":            onASCII(func(text, around string) ref.Val { return Strings(strings.Split(text, around)) }),
	"lastIndexOf":      onASCII(func(text, part string) ref.Val { return types.Int(strings.LastIndex(text, part)) }),
	"indexOf":          indexOf,
	"lowerAscii":       lowerASCII,
	"substring":        suffix,
}

func onPattern(apply func(p *pattern.Pattern, text string, rest []ref.Val) ref.Val) shortcut {
	return func(args []ref.Val) ref.Val {
		text, isText := args[0].(types.String)
		if expr, isExpr := args[1].(types.String); isText && isExpr {
			if p, err := pattern.Compile(string(expr)); err == nil {
				return apply(p, string(text), args[2:])
			}
		}
		return nil
	}
}

func onTexts(apply func(texts []string, rest []ref.Val) ref.Val) shortcut {
	return func(args []ref.Val) ref.Val {
		if texts, ok := Texts(args[0]); ok {
			return apply(texts, args[1:])
		}
		return nil
	}
}

func onASCII(apply func(a, b string) ref.Val) shortcut {
	return func(args []ref.Val) ref.Val {
		if a, ok := ascii(args[0]); ok && len(args) == 2 {
			if b, ok := ascii(args[1]); ok {
				return apply(a, b)
			}
		}
		return nil
	}
}

// ascii returns a string in which each character is one byte.
func ascii(v ref.Val) (string, bool) {
	text, ok := v.(types.String)
	for i := 0; ok && i < len(text); i++ {
		ok = text[i] < utf8.RuneSelf
	}
	return string(text), ok
}

func indexOf(args []ref.Val) ref.Val {
	text, isText := args[0].(types.String)
	part, ok := ascii(args[1])
	if !isText || !ok || len(args) > 2 {
		return nil
	}
	at := strings.Index(string(text), part)
	if at > 0 {
		at = utf8.RuneCountInString(string(text[:at]))
	}
	return types.Int(at)
}

func lowerASCII(args []ref.Val) ref.Val {
	if text, ok := ascii(args[0]); ok {
		return types.String(strings.ToLower(text))
	}
	return nil
}

func suffix(args []ref.Val) ref.Val {
	text, ok := ascii(args[0])
	if from, isInt := args[1].(types.Int); ok && isInt && len(args) == 2 && from >= 0 && int(from) <= len(text) {
		return types.String(text[from:])
	}
	return nil
}

func addLists(args []ref.Val) ref.Val {
	if left, ok := args[0].(traits.Lister); ok {
		if right, ok := args[1].(traits.Lister); ok {
			return Join(left, right)
		}
	}
	return nil
}

func join(texts []string, rest []ref.Val) ref.Val {
	if len(rest) == 1 {
		if between, ok := rest[0].(types.String); ok {
			return types.String(strings.Join(texts, string(between)))
		}
	}
	return nil
}

func distinct(texts []string, _ []ref.Val) ref.Val {
	var kept []string
	for _, text := range texts {
		if !slices.Contains(kept, text) {
			kept = append(kept, text)
		}
	}
	return Strings(kept)
}

func sorted(texts []string) []string {
	texts = slices.Clone(texts)
	slices.Sort(texts)
	return texts
}

func flattenTexts(args []ref.Val) ref.Val {
	lists, ok := Items(args[0])
	var all []string
	for i := 0; ok && i < len(lists); i++ {
		var texts []string
		texts, ok = Texts(lists[i])
		all = append(all, texts...)
	}
	if !ok || len(args) > 1 {
		return nil
	}
	return Strings(all)
}

func extractAll(p *pattern.Pattern, text string, _ []ref.Val) ref.Val {
	group := p.Groups()
	if group > 1 {
		return nil
	}
	var found []string
	for _, match := range p.FindAll(text) {
		if captured := submatch(text, match, group); captured != "" || group == 0 {
			found = append(found, captured)
		}
	}
	return Strings(found)
}

// replaceAll handles a replacement that is plain text, or else one group.
func replaceAll(p *pattern.Pattern, text string, rest []ref.Val) ref.Val {
	with, isText := rest[0].(types.String)
	isGroup := len(with) == 2 && with[0] == '\\' && int(with[1]-'0') <= min(p.Groups(), 9)
	if !isText || len(rest) > 1 || !isGroup && strings.Contains(string(with), `\`) {
		return nil
	}
	var replaced strings.Builder
	done := 0
	for _, match := range p.FindAll(text) {
		replaced.WriteString(text[done:match[0]])
		if done = match[1]; isGroup {
			replaced.WriteString(submatch(text, match, int(with[1]-'0')))
		} else {
			replaced.WriteString(string(with))
		}
	}
	return types.String(replaced.String() + text[done:])
}

func submatch(text string, match []int, group int) string {
	if match[2*group] < 0 {
		return ""
	}
	return text[match[2*group]:match[2*group+1]]
}
