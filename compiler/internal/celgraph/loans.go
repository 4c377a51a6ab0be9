package celgraph

import (
	"slices"

	"github.com/google/cel-go/common/ast"

	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
)

// Loans are the expressions that use a node which was made from an equal one, written elsewhere.
// Such a node fails at the place of that other.
type Loans []loan

type loan struct{ lender, borrower source }

// use notes that node stands for e.
func (u *unit) use(node *runtime.Node, e ast.Expr) {
	if lender, made := u.makers[node]; made {
		u.loans = append(u.loans, loan{lender, source{u, e}})
	} else {
		u.makers[node] = source{u, e}
	}
}

// borrowing returns the loans that compile takes, which nothing around it need then know of.
func (c *Compiler) borrowing(compile func()) Loans {
	outer := c.loans
	c.loans = nil
	defer func() { c.loans = outer }()
	compile()
	return c.loans
}

// Borrowed returns what a form, which compile compiles, borrows from others.
func (c *Compiler) Borrowed(form lang.Span, compile func()) Loans {
	inForm := func(s source) bool {
		return s.source.File == form.File && form.Start <= s.source.Start && s.source.End <= form.End
	}
	return slices.DeleteFunc(c.borrowing(compile), func(l loan) bool { return inForm(l.lender) || !inForm(l.borrower) })
}

// Claim moves a failure from its place in a lender to the same place in the borrower.
func (loans Loans) Claim(failure runtime.Value) runtime.Value {
	fault := failure.Fault()
	for _, l := range loans {
		// Both are walked in the same order, since they have the same shape.
		if i := slices.IndexFunc(ids(nil, l.lender.expression), func(id int64) bool { return fault.Place == l.lender.place(id) }); i >= 0 {
			return runtime.Fail(l.borrower.place(ids(nil, l.borrower.expression)[i]), "%s", fault.Message)
		}
	}
	return failure
}

func ids(found []int64, e ast.Expr) []int64 {
	children(e, nil, func(child ast.Expr, _ []string) { found = ids(found, child) })
	return append(found, e.ID())
}
