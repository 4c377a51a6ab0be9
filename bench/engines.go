package main

import (
	"context"
	"strings"

	"github.com/cedar-policy/cedar-go"
	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/ext"
	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// A decider converts an input to its engine's own form, which is not timed, and returns the timed rest.
type decider func(input) func() string

func compile(source string) *policy.Policy {
	policy, problems := compiler.Compile(compiler.Sources{Files: map[string][]byte{"bench.bdsl": []byte(source)}}, compiler.Options{})
	if policy == nil {
		check(problems)
	}
	return policy
}

func withBDSL(source string) decider {
	e := engine.New(compile(source), engine.Options{})
	return func(in input) func() string {
		event := &wire.Event{Type: wire.Decide, Decision: "gate", Input: in}
		return func() string {
			reply, _ := e.Handle(event)
			return reply.Action
		}
	}
}

func withCedar(source string) decider {
	policies := cedar.NewPolicySet()
	for _, policy := range must(cedar.NewPolicyListFromBytes("gate.cedar", []byte(source))) {
		policies.Add(cedar.PolicyID(policy.Annotations()["id"]), policy)
	}
	entities := cedar.EntityMap{}
	return func(in input) func() string {
		fields := cedar.RecordMap{"repeats": cedar.Long(in["repeats"].(float64))}
		for name, value := range in {
			if text, ok := value.(string); ok {
				fields[cedar.String(name)] = cedar.String(text)
			}
		}
		request := cedar.Request{Context: cedar.NewRecord(fields)}
		return func() string {
			decision, why := cedar.Authorize(policies, entities, request)
			if decision == cedar.Allow {
				return wire.Proceed
			}
			for _, reason := range why.Reasons {
				if strings.HasPrefix(string(reason.PolicyID), wire.Block) {
					return wire.Block
				}
			}
			return wire.Ask
		}
	}
}

// withCEL folds constants and runs the given optimisers, and has the program compile its regular expressions and lists.
func withCEL(source string, optimisers ...any) decider {
	options := []cel.EnvOption{ext.Sets(), ext.Strings(), ext.Bindings(), cel.Variable("paths", cel.ListType(cel.StringType)), cel.Variable("repeats", cel.IntType)}
	for _, name := range []string{"tool", "command", "program", "path", "host", "cwd"} {
		options = append(options, cel.Variable(name, cel.StringType))
	}
	env := must(cel.NewEnv(options...))
	tree, issues := env.Compile(source)
	check(issues.Err())
	tree, issues = must(cel.NewStaticOptimizer(append(optimisers, must(cel.NewConstantFoldingOptimizer()))...)).Optimize(env, tree)
	check(issues.Err())
	program := must(env.Program(tree, cel.EvalOptions(cel.OptOptimize)))
	return func(in input) func() string {
		values := map[string]any{}
		for name, value := range in {
			if number, ok := value.(float64); ok {
				value = int64(number)
			}
			values[name] = env.CELTypeAdapter().NativeToValue(value)
		}
		activation := must(cel.NewActivation(values))
		return func() string {
			verdict, _, err := program.Eval(activation)
			return must(verdict, err).Value().(string)
		}
	}
}

func withOPA(source string) decider {
	ctx := context.Background()
	query := must(rego.New(rego.Query("data.gate.decision"), rego.Module("gate.rego", source)).PrepareForEval(ctx))
	return func(in input) func() string {
		parsed := rego.EvalParsedInput(must(ast.InterfaceToValue(in)))
		return func() string { return must(query.Eval(ctx, parsed))[0].Expressions[0].Value.(string) }
	}
}
