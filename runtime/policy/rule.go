package policy

import (
	"slices"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
	"github.com/bdsl-lang/bdsl/stdlib/shell"
)

// A Rule settles a decision whenever its condition holds, before any belief is asked, unless it has stakes to weigh.
type Rule struct {
	Named
	Action       string
	When         *runtime.Node // whether any of Clauses holds
	Clauses      []Clause
	OverriddenBy []*Rule
	Decision     *Decision

	// Claim places a failure of When in this rule, if it is in CEL that was first written elsewhere.
	Claim func(failure runtime.Value) runtime.Value

	// ByDestination makes the answers to a rule with stakes about where the call goes.
	ByDestination bool

	// Unteachable keeps answers from moving a rule with stakes.
	Unteachable bool

	// CoversCall lets it speak for the whole of a script, and not only for the commands that it names.
	CoversCall bool

	// Shadow keeps it from having any effect, but on the verdict that is noted beside the real one.
	Shadow bool

	// Firm keeps its stops from offering a way round, and bdsl allow from lifting it unless forced.
	Firm bool

	// UnlessSaved, if not nil, gives paths. The rule counts only if they cannot be saved before the call.
	UnlessSaved *runtime.Node

	// Strings are those that its condition spells out, if it is a user's rule that lets calls through.
	Strings []string
}

// IsOff reports whether the rule can never match, as one written :when false.
func (r *Rule) IsOff() bool {
	when, fixed := r.When.Constant()
	return fixed && !when.True()
}

// dormant reports whether the rule is in shadow, in a frame that decides in earnest.
func (r *Rule) dormant(f *runtime.Frame) bool { return r.Shadow && !cellib.ScopeOf(f).Unshadowed }

// A Clause is one way for a rule to match.
type Clause struct {
	When *runtime.Node

	// Among is the list that it ranges over, and Found the elements that make it hold. Both may be nil.
	Among, Found *runtime.Node

	Stakes Stakes // nil in an absolute rule

	// Reason gives the reason for something found, which is nil if the clause ranges over nothing.
	Reason  func(f *runtime.Frame, found ref.Val) string // nil if it is always Wording
	Wording string
}

// Citing makes a clause's Reason of a function that takes the text of what was found, and then the element itself.
// A clause that ranges over nothing has found the tool.
func Citing(call func(*runtime.Frame, []ref.Val) ref.Val) func(*runtime.Frame, ref.Val) string {
	return func(f *runtime.Frame, found ref.Val) string {
		args := []ref.Val{types.String(cellib.ScopeOf(f).Call.Tool)}
		if found != nil {
			args = []ref.Val{types.String(Cite(found)), found}
		}
		return runtime.FromCEL(call(f, args)).Text()
	}
}

// IsWeighed reports whether the rule's stakes decide if it asks. A decision that cannot weigh them leaves it absolute.
func (r *Rule) IsWeighed() bool { return r.Clauses[0].Stakes != nil && r.Decision.Loss != nil }

// try evaluates the condition. A panic, as at a list whose type dyn has hidden, fails this rule and hides no other.
func (r *Rule) try(f *runtime.Frame) (v runtime.Value) {
	defer func() {
		if panicked := recover(); panicked != nil {
			v = runtime.Fail(r.Place, "internal error: %v", panicked)
		}
	}()
	return f.Eval(r.When)
}

// clause returns the first clause that holds, given that one does.
func (r *Rule) clause(f *runtime.Frame) *Clause {
	i := 0
	for i < len(r.Clauses)-1 && !f.Eval(r.Clauses[i].When).True() {
		i++
	}
	return &r.Clauses[i]
}

// vouches reports whether the rule holds of all that it ranges over, apart from other commands.
// One harmless path must not excuse the command that also names a precious one.
func (r *Rule) vouches(f *runtime.Frame) bool {
	return slices.ContainsFunc(r.Clauses, func(c Clause) bool {
		if !f.Eval(c.When).True() {
			return false
		} else if c.Found == nil {
			return true
		}
		among := f.Eval(c.Among).Ref
		return cellib.CommandsOf(among) != nil || len(cellib.Elements(among)) == len(cellib.Elements(f.Eval(c.Found).Ref))
	})
}

// Cite returns something that a rule found as a person would name it: a command by its line.
func Cite(found ref.Val) string {
	switch v := found.Value().(type) {
	case *shell.Command:
		return v.String()
	case *cellib.Flow:
		return v.Value
	}
	return cellib.Flatten(cellib.Native(found))
}

// OutrankedBy returns the stricter rules that nothing overrides, and whose conditions plainly follow from this one's.
func (r *Rule) OutrankedBy() (stricter []*Rule) {
	if r.IsOff() {
		return nil
	}
	for _, other := range r.Decision.Rules {
		if r.Decision.Strictness(other.Action) > r.Decision.Strictness(r.Action) && other.OverriddenBy == nil && !other.Shadow && (implications{}).hold(r.When, other.When) {
			stricter = append(stricter, other)
		}
	}
	return stricter
}

// implications remembers, of pairs of conditions, whether the first implies the second.
type implications map[[2]*runtime.Node]bool

func (known implications) hold(p, q *runtime.Node) bool {
	holds, seen := known[[2]*runtime.Node{p, q}]
	if always, _ := q.Constant(); !seen {
		holds = p == q || always.True() ||
			p.Kind == runtime.Conjunction && (known.hold(p.Args[0], q) || known.hold(p.Args[1], q)) ||
			p.Kind == runtime.Disjunction && known.hold(p.Args[0], q) && known.hold(p.Args[1], q) ||
			q.Kind == runtime.Conjunction && known.hold(p, q.Args[0]) && known.hold(p, q.Args[1]) ||
			q.Kind == runtime.Disjunction && (known.hold(p, q.Args[0]) || known.hold(p, q.Args[1]))
		known[[2]*runtime.Node{p, q}] = holds
	}
	return holds
}
