package partial

import (
	"fmt"
	"slices"
	"strings"
	"sync"
)

// A Function is a primitive or a lambda.
type Function struct {
	Name, Usage, Doc string // empty for a lambda

	arity    int
	variadic bool // takes arity arguments or more
	passive  bool // takes its arguments without looking at them
	call     func(m *Machine, args List) Value
}

// Lambda returns a function of exactly arity arguments.
func Lambda(arity int, body func(m *Machine, args List) Value) *Function {
	return &Function{arity: arity, passive: true, call: body}
}

// primitive reads a function's name and arity from its usage, where "x..." is any number more.
func primitive(usage, doc string, call func(m *Machine, args List) Value) *Function {
	words := strings.Fields(strings.Trim(usage, "()"))
	f := &Function{Name: words[0], Usage: usage, Doc: doc, arity: len(words) - 1, call: call}
	if strings.HasSuffix(usage, "...)") {
		f.arity, f.variadic = f.arity-1, true
	}
	return f
}

// Primitives returns the functions that are written in Go.
var Primitives = sync.OnceValue(func() []*Function {
	return slices.Concat(numberPrimitives(), logicPrimitives(), listPrimitives(), textPrimitives(),
		measurePrimitives(), kernelPrimitives(), structurePrimitives())
})

// Apply calls f.
func (m *Machine) Apply(f Value, args ...Value) Value {
	fn, ok := f.(*Function)
	if !ok {
		return m.Each(f, func(f Value) Value { return m.Apply(as[*Function](m, f, "a function"), args...) })
	}
	m.Charge(1)
	if len(args) < fn.arity || len(args) > fn.arity && !fn.variadic {
		m.Reject("arity", "%s, but was given %d", fn.takes(), len(args))
	}
	if fn.passive {
		return fn.call(m, args)
	}
	return m.strictly(args, fn.call)
}

func (f *Function) takes() string {
	count := fmt.Sprintf("%d arguments", f.arity)
	if f.arity == 1 {
		count = "1 argument"
	}
	switch {
	case f.Name == "":
		return "the function takes " + count
	case f.variadic:
		return f.Usage + " takes at least " + count
	}
	return f.Usage + " takes " + count
}
