package cellib

import (
	"errors"
	"slices"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/bdsl-lang/bdsl/stdlib/words"
)

func textFunctions() []Function {
	const mentionsDoc = "Whether the text holds one of the phrases as whole words, in any case. A word may end in *."
	text, tables := types.StringType, types.NewListType(StringsType)
	return []Function{
		{Name: "mentions", Doc: mentionsDoc, Method: true, Params: []*types.Type{text, StringsType}, Result: types.BoolType, Prepare: mentions},
		{Name: "mentions", Doc: mentionsDoc, Method: true, Params: []*types.Type{StringsType, StringsType}, Result: types.BoolType, Prepare: mentions},
		{
			Name: "imperatives", Method: true, Params: []*types.Type{text, tables}, Result: StringsType,
			Doc:     "Given [verbs, leads], the sentences in which a verb opens a clause or follows a lead, each with the next of its paragraph.",
			Prepare: withWords(func(set *words.Set, args []ref.Val) ref.Val { return Strings(set.Imperatives(String(args[0]))) }),
		},
		{
			Name: "passages", Method: true, Result: StringsType,
			Params: []*types.Type{text, types.IntType, types.IntType, types.IntType, types.IntType, tables},
			Named:  []string{"count", "gap", "before", "after", "lists"},
			Doc: "Given {count, gap, before, after, lists}, the places where phrases of count lists are at most gap bytes apart, " +
				"with so many sentences before and after.",
			Prepare: withWords(func(set *words.Set, args []ref.Val) ref.Val {
				n := func(i int) int {
					value, _ := args[i].(types.Int)
					return int(value)
				}
				return Strings(set.Passages(String(args[0]), words.Reach{Lists: n(1), Within: n(2), Before: n(3), After: n(4)}))
			}),
		},
	}
}

func mentions(table ref.Val) (Prepared, error) {
	phrases, _ := StringsOf(table)
	set, err := words.NewSet(phrases)
	return Prepared{Call: func(args ...ref.Val) ref.Val {
		texts, _ := StringsOf(args[0])
		return types.Bool(slices.ContainsFunc(texts, set.In))
	}}, err
}

// withWords prepares a function whose last argument is several lists of phrases.
func withWords(call func(set *words.Set, args []ref.Val) ref.Val) func(ref.Val) (Prepared, error) {
	return func(table ref.Val) (Prepared, error) {
		items, _ := Native(table).([]any)
		lists := make([][]string, len(items))
		for i, item := range items {
			var ok bool
			if lists[i], ok = StringsOf(Value(item)); !ok {
				return Prepared{}, errors.New("expected a list of lists of phrases")
			}
		}
		set, err := words.NewSet(lists...)
		return Prepared{Call: func(args ...ref.Val) ref.Val { return call(set, args) }}, err
	}
}
