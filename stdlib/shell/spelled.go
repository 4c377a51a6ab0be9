package shell

import "mvdan.cc/sh/v3/syntax"

// A Spelled is a word of a script whose value is known.
type Spelled struct {
	Source   string // as the script has it
	Value    string
	Variable string // that it is assigned to, if any
}

// Spellings returns the words of a script, other than those that cannot be resolved. Unlike [Parse], it shows the
// values of variables and how each word was written, and does not look into a script that is another's argument.
func Spellings(script string) (words []Spelled) {
	if len(script) > maxScript {
		return nil
	}
	w := &walker{job: job{manual: new(Manual)}}
	note := func(x *syntax.Word, value word, variable string) {
		if start, end := x.Pos().Offset(), x.End().Offset(); !value.unknown && start <= end && end <= uint(len(script)) {
			words = append(words, Spelled{script[start:end], value.text, variable})
		}
	}
	stmts, _ := parse(script)
	for _, s := range stmts {
		syntax.Walk(s, func(n syntax.Node) bool {
			switch x := n.(type) {
			case *syntax.Assign:
				if x.Name != nil && x.Value != nil {
					v := w.evaluate(x)
					w.bind(x.Name.Value, v)
					note(x.Value, v.word, x.Name.Value)
				}
			case *syntax.Word:
				note(x, w.joined(x), "")
			}
			return w.spend(1)
		})
	}
	return words
}
