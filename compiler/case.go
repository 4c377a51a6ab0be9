package compiler

import (
	"github.com/bdsl-lang/bdsl/compiler/partial"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
)

// caseWord is not reserved, so a program that has its own case keeps it.
var caseWord = Word{"case", "(case subject (word... value)... (else value))", "The value in the first row that has the subject, a string, among its words."}

// caseForm evaluates a table of cases.
func (e *evaluator) caseForm(n *lang.Node, s *scope) (partial.Value, error) {
	if len(n.Items) < 3 {
		e.reject(n, "syntax", "case is written %s", caseWord.Usage)
	}
	m, subject, rows := e.machine, e.value(n.Items[1], s), n.Items[2:]
	node, varies := subject.(*runtime.Node)
	for _, row := range rows {
		if len(row.Items) < 2 {
			e.reject(row, "syntax", "a row of case is written (word... value)")
		}
		for _, word := range row.Items[:len(row.Items)-1] {
			if word.Kind != lang.Symbol && word.Kind != lang.String {
				e.reject(word, "syntax", "a row of case starts with words that are written out")
			} else if varies && row.Head() != "else" {
				e.comparisons = append(e.comparisons, comparison{n.Items[1], word, node})
			}
		}
	}
	return m.Find(len(rows),
		func(i int) partial.Value {
			if rows[i].Head() == "else" {
				return true
			}
			return m.Connect(true, len(rows[i].Items)-1, func(w int) partial.Value { return m.Apply(e.library["="], subject, rows[i].Items[w].Text) })
		},
		func(i int) partial.Value { return e.value(rows[i].Items[len(rows[i].Items)-1], s) },
		func() partial.Value { m.Fail("no row of case has this value, and there is no else"); return nil }), nil
}
