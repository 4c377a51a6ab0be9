// Package cellib is what CEL in a policy can see and call: the event and its session as typed
// inputs, and the mechanisms for shell, paths and text. It holds no judgement of any of them.
//
// Each file contributes tables of inputs, objects and functions, which this one gathers.
package cellib

import (
	"fmt"
	"slices"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/ext"
)

// A Function is a mechanism that CEL can call. Rows that share a name are overloads.
type Function struct {
	Name, Doc string
	Method    bool // called as first.name(rest)
	Params    []*types.Type
	Named     []string // a method's arguments, if it may also be given them by name
	Result    *types.Type
	Call      func(args ...ref.Val) ref.Val

	// Elementwise promises the empty list whenever the first argument is one, so the compiler can skip the call.
	Elementwise bool

	// Prepare stands in for Call where the last argument is a table that must be known when the
	// policy is compiled. Its error is a compile error.
	Prepare func(table ref.Val) (Prepared, error)
}

// Prepared is a function whose last argument has been compiled.
type Prepared struct {
	Call func(args ...ref.Val) ref.Val // takes the other arguments
}

// Inputs returns the variables that events provide, by name.
var Inputs = sync.OnceValue(func() map[string]*Input {
	inputs := map[string]*Input{}
	for _, input := range slices.Concat(eventInputs(), historyInputs(), consentInputs(), answerInputs(), placeholderInputs(), taintInputs(), maskingInputs(), routeInputs(), worldInputs()) {
		inputs[input.Name] = &input
	}
	return inputs
})

// Objects returns the types that have fields, by name.
var Objects = sync.OnceValue(func() map[string]*Object {
	byName := map[string]*Object{}
	for _, o := range slices.Concat(shellObjects(), consentObjects(), taintObjects(), attributionObjects(), worldObjects()) {
		byName[o.Type.TypeName()] = &o
	}
	return byName
})

// ObjectOf returns the description of an object type, or nil for any other type.
func ObjectOf(typ *types.Type) *Object { return Objects()[typ.TypeName()] }

// Functions returns the library's own functions, by CEL overload id.
var Functions = sync.OnceValue(func() map[string]*Function {
	byID := map[string]*Function{}
	for _, f := range slices.Concat(jsonFunctions(), shellFunctions(), pathFunctions(), textFunctions(), attributionFunctions(), consentFunctions(), worldFunctions()) {
		f.checkLists()
		byID[fmt.Sprint(f.Name, f.Method, f.Params)] = &f
	}
	return byID
})

// Env returns CEL's environment without variables, which each expression declares as it needs them.
var Env = sync.OnceValue(func() *cel.Env {
	options := []cel.EnvOption{
		cel.CustomTypeAdapter(Adapter{}),
		cel.CrossTypeNumericComparisons(true),
		cel.OptionalTypes(),
		cel.ParserRecursionLimit(100),
		ext.Strings(), ext.Lists(), ext.Sets(), ext.Math(), ext.Bindings(), ext.Regex(), ext.Encoders(),
		ext.TwoVarComprehensions(),
		cel.Macros(append(shellMacros(), macros()...)...),
	}
	for id, f := range Functions() {
		options = append(options, f.declaration(id))
	}
	env, err := cel.NewEnv(options...)
	if err == nil {
		env, err = env.Extend(cel.CustomTypeProvider(provider{env.CELTypeProvider().(*types.Registry)}))
	}
	if err != nil {
		panic(err) // the tables in this package contradict one another
	}
	return env
})

// checkLists makes it an error to pass anything but strings as a list of them. cel-go looks only at
// the first element, and reading such a list as empty could switch a rule off.
func (f *Function) checkLists() {
	checked := func(call func(...ref.Val) ref.Val) func(...ref.Val) ref.Val {
		return func(args ...ref.Val) ref.Val {
			for i, arg := range args {
				if _, sound := Texts(arg); !sound && f.Params[i] == StringsType {
					texts, ok := StringsOf(arg)
					if !ok {
						return types.NewErr("%s takes a list of strings only", f.Name)
					}
					args[i] = Strings(texts)
				}
			}
			return call(args...)
		}
	}
	if !slices.Contains(f.Params, StringsType) {
		return
	}
	if prepare := f.Prepare; prepare != nil {
		f.Prepare = func(table ref.Val) (Prepared, error) {
			if _, ok := StringsOf(table); !ok && f.Params[len(f.Params)-1] == StringsType {
				return Prepared{}, fmt.Errorf("%s takes a list of strings only", f.Name)
			}
			prepared, err := prepare(table)
			prepared.Call = checked(prepared.Call)
			return prepared, err
		}
	} else {
		f.Call = checked(f.Call)
	}
}

func (f *Function) declaration(id string) cel.EnvOption {
	overload := cel.Overload
	if f.Method {
		overload = cel.MemberOverload
	}
	call := f.Call
	if call == nil {
		call = func(...ref.Val) ref.Val { return types.NewErr("%s needs arguments of known types", f.Name) }
	}
	return cel.Function(f.Name, overload(id, f.Params, f.Result, cel.FunctionBinding(call)))
}
