package compiler

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/bdsl-lang/bdsl/compiler/partial"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/stdlib"
)

// A Word is a form or function of the expression language, described for people.
type Word struct{ Name, Usage, Doc string }

// A reservedWord means the same at the head of every list, whatever the program binds.
type reservedWord struct {
	Word
	function    *partial.Function // or else it is a form:
	form        func(e *evaluator, args []*lang.Node, s *scope) partial.Value
	least, most int // arguments
}

// builtins is what all evaluators share.
type builtins struct {
	reserved                   map[string]*reservedWord
	spaces, measures, families []partial.Variant
	prelude                    *lang.File
}

const reservedFunctions = `list print map fold fold-init first second nth length range weights mean variance support
	product-measure factor replace-factor n-factors kernel-target + - * / log exp max = > <`

var loadBuiltins = sync.OnceValue(func() *builtins {
	prelude, faults := lang.Parse("prelude.bdsl", stdlib.Prelude)
	if faults.Failed() {
		panic(faults)
	}
	b := &builtins{reserved: map[string]*reservedWord{}, prelude: prelude}
	b.spaces, b.measures, b.families = partial.Spaces(), partial.Measures(), partial.Families()
	form := func(usage string, least, most int, run func(*evaluator, []*lang.Node, *scope) partial.Value, doc string) {
		name, _, _ := strings.Cut(usage[1:], " ")
		b.reserved[name] = &reservedWord{Word: Word{name, usage, doc}, form: run, least: least, most: most}
	}
	const many = math.MaxInt
	form("(define name value)", 2, 2, (*evaluator).defineForm, "Names a value at the top level.")
	form("(let name value body)", 3, 3, (*evaluator).letForm, "Names a value within the body.")
	form("(lambda (parameter...) body)", 2, 2, (*evaluator).lambdaForm, "A function.")
	form("(if test then else)", 3, 3, (*evaluator).ifForm, "One of two values, by a boolean.")
	form("(cond (test value)... (else value))", 0, many, (*evaluator).condForm, "The value of the first clause whose test is true.")
	form("(do x y...)", 1, many, (*evaluator).doForm, "Evaluates each in turn and yields the last.")
	form("(quote x)", 1, 1, (*evaluator).quoteForm, "A symbol or list as it is written.")
	form("(apply head x... xs)", 2, many, (*evaluator).applyForm, "Calls a function or form with the elements of a list as its last arguments.")
	form("(effector name (parameters (name type)...))", 1, 2, (*evaluator).effectorForm, "Declares something that an agent can do.")
	form("(feature name space)", 2, 2, (*evaluator).featureForm, "Declares a feature and its values.")
	form("(space :kind x...)", 1, many, (*evaluator).spaceForm, "A set of points: "+tags(b.spaces)+".")
	form("(measure space :kind x...)", 2, many, (*evaluator).measureForm, "A probability measure: "+strings.ReplaceAll(tags(b.measures), " space", "")+".")
	form("(mixture-measure (weight measure)...)", 1, many, (*evaluator).mixtureForm, "A weighted mixture of measures.")
	form("(kernel source target generator :family name x...)", 3, many, (*evaluator).kernelForm,
		"A likelihood: (generator hypothesis) is a measure or a log-likelihood function. The family is optional: "+tags(b.families)+".")
	for _, f := range partial.Primitives() {
		if slices.Contains(strings.Fields(reservedFunctions), f.Name) {
			b.reserved[f.Name] = &reservedWord{function: f}
		}
	}
	return b
})

func tags(variants []partial.Variant) string {
	var usages []string
	for _, v := range variants {
		usages = append(usages, ":"+strings.Trim(v.Usage, "()"))
	}
	return strings.Join(usages, ", ")
}

// LibraryNames returns every form, primitive and prelude definition, in order of name.
func LibraryNames() []Word {
	b := loadBuiltins()
	words := []Word{caseWord}
	for _, word := range b.reserved {
		if word.function == nil {
			words = append(words, word.Word)
		}
	}
	for _, f := range partial.Primitives() {
		words = append(words, Word{f.Name, f.Usage, f.Doc})
	}
	for _, define := range b.prelude.Forms {
		words = append(words, preludeWord(define))
	}
	slices.SortFunc(words, func(a, b Word) int { return cmp.Compare(a.Name, b.Name) })
	return words
}

// preludeWord describes a definition by its parameters and the comment above it.
func preludeWord(define *lang.Node) Word {
	name, value := define.Items[1].Text, define.Items[2]
	word := Word{Name: name, Usage: name}
	if value.Head() == "lambda" {
		word.Usage = "(" + name + " " + value.Items[1].Source()[1:]
	}
	before := define.File.Text[:define.Start]
	comment := before[strings.LastIndex(before, "\n\n"):]
	word.Doc = strings.TrimSpace(strings.ReplaceAll(comment, "\n; ", " "))
	return word
}
