package cellib

import (
	"strings"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/bdsl-lang/bdsl/internal/pattern"
)

// Quicken returns a function that gives the same results as cel-go's own of that name. Those for regular expressions
// compile theirs at every call, and look for no literals first. Whatever may be an error is left to them.
func Quicken(name string, standard func(...ref.Val) ref.Val) func(...ref.Val) ref.Val {
	quick := quickRegex[name]
	if quick == nil {
		return standard
	}
	return func(args ...ref.Val) ref.Val {
		text, isText := args[0].(types.String)
		if expr, isExpr := args[1].(types.String); isText && isExpr {
			if p, err := pattern.Compile(string(expr)); err == nil {
				if v := quick(p, string(text), args[2:]); v != nil {
					return v
				}
			}
		}
		return standard(args...)
	}
}

// Each of these returns nil for arguments that it does not handle.
var quickRegex = map[string]func(p *pattern.Pattern, text string, rest []ref.Val) ref.Val{
	"regex.extractAll": extractAll,
	"regex.replace":    replaceAll,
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
