package cellib

import (
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/bdsl-lang/bdsl/stdlib/consent"
)

var banType = types.NewObjectType("Ban")

// A ban has what it takes to compare it with a call.
type ban struct {
	consent.Ban
	index   int
	grammar *consent.Grammar
	hasher  Hasher
}

// BansType is the type of consent.bans.
var BansType = types.NewListType(banType)

// BanIndexes returns where the session keeps each ban of a list.
func BanIndexes(list ref.Val) (indexes []int) {
	bans, _ := Native(list).([]any)
	for _, b := range bans {
		indexes = append(indexes, b.(*ban).index)
	}
	return indexes
}

// Word returns the fingerprint of one of the user's words.
func (h Hasher) Word(word string) uint64 { return h.text(word) }

// Whoever a managed rule binds cannot lift it by asking, so for a bound the user has said nothing.
func consentInputs() []Input {
	phrases := func(name, doc string, of func(*consent.Request) []consent.Phrase) Input {
		return textsInput(name, doc, WithCall, func(s *Scope) []string {
			if s.Binding || len(s.Session.Prompts)+len(s.Session.Consent.Answers) == 0 {
				return nil
			}
			return consent.Texts(of(s.Session.Request(s.Grammar)), func() string { return s.Call.Tool + "\n" + Flatten(s.Call.Input) })
		})
	}
	return []Input{
		phrases("consent.wishes", "What the latest request orders or allows: each clause in lower case, from its verb on.",
			func(r *consent.Request) []consent.Phrase { return r.Wishes }),
		phrases("consent.remarks", "The latest request's wishes, and what it plainly states.",
			func(r *consent.Request) []consent.Phrase { return r.Remarks }),
		phrases("consent.said", "The clauses of recent prompts and answers that are not negated.",
			func(r *consent.Request) []consent.Phrase { return r.Said }),
		{Name: "consent.bans", Doc: "What the user has forbidden, and has not allowed since.", Type: BansType, When: WithCall,
			Get: func(s *Scope, _ []ref.Val) ref.Val {
				var bans []*ban
				for i, b := range s.Session.Consent.Bans {
					if !b.Aside && !s.Binding {
						bans = append(bans, &ban{b, i, s.Grammar, s.Hasher})
					}
				}
				return objects(banType, bans)
			}},
	}
}

func consentObjects() []Object {
	return []Object{{Type: banType, Fields: []Field{
		textField("quote", "The user's sentence, or '' if it was not stored.", func(b *ban) string { return b.Quote }),
		textField("action", "The kind of action that its verb names, or '' for any other verb.",
			func(b *ban) string { return b.Action }).oneOf(append([]string{""}, consent.Actions...)...),
		boolField("narrow", "Whether it names something, as \"do not push to main\" does.", func(b *ban) bool { return len(b.Names) > 0 }),
		boolField("refers", "Whether its object is a pronoun.", func(b *ban) bool { return b.Refers }),
		boolField("partial", "Whether it is on one sort of change, as \"do not refactor\" is, or has an exception.", func(b *ban) bool { return b.Partial }),
		boolField("sweeping", "Whether it has no object, or one such as \"anything\".", func(b *ban) bool { return b.Sweeping }),
	}}}
}

func consentFunctions() []Function {
	withPhrases := func(call func(*consent.Phrases, ref.Val) ref.Val) func(ref.Val) (Prepared, error) {
		return func(table ref.Val) (Prepared, error) {
			texts, _ := StringsOf(table)
			phrases, err := consent.NewPhrases(texts)
			return Prepared{Call: func(args ...ref.Val) ref.Val { return call(phrases, args[0]) }}, err
		}
	}
	return []Function{
		{
			Name: "to", Doc: "Of each clause that starts with one of the verbs, what follows the verb.",
			Method: true, Params: []*types.Type{StringsType, StringsType}, Result: StringsType, Elementwise: true,
			Prepare: withPhrases(func(verbs *consent.Phrases, list ref.Val) ref.Val {
				clauses, _ := StringsOf(list)
				return Strings(verbs.Objects(clauses))
			}),
		},
		{
			Name: "before", Doc: "The text up to the first of the phrases.",
			Method: true, Params: []*types.Type{types.StringType, StringsType}, Result: types.StringType,
			Prepare: withPhrases(func(p *consent.Phrases, text ref.Val) ref.Val { return types.String(p.Before(String(text))) }),
		},
		{
			Name: "covers", Doc: "Whether these words or paths have all that the ban names.",
			Method: true, Params: []*types.Type{banType, StringsType}, Result: types.BoolType,
			Call: func(args ...ref.Val) ref.Val {
				b := args[0].Value().(*ban)
				texts, _ := StringsOf(args[1])
				return types.Bool(b.grammar.Covers(&b.Ban, texts, b.hasher.Word))
			},
		},
	}
}
