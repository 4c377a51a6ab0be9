package engine_test

import (
	"testing"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/engine"
)

func recorder(b *testing.B) *engine.Engine {
	b.Helper()
	policy, found := compiler.Compile(compiler.Sources{}, compiler.Options{})
	if policy == nil {
		b.Fatal(found)
	}
	return engine.New(policy, engine.Options{Observe: func(*engine.Record) {}})
}

func recordCall(b *testing.B, e *engine.Engine) {
	if _, err := e.Handle(&wire.Event{Type: wire.Call, Session: "s", Cwd: "/p", Tool: "Bash", Input: map[string]any{"command": `git commit -m "fix the token parser"`}}); err != nil {
		b.Fatal(err)
	}
}

// BenchmarkFirstRecord is what a new policy leaves to its first event.
func BenchmarkFirstRecord(b *testing.B) {
	for b.Loop() {
		b.StopTimer()
		e := recorder(b)
		b.StartTimer()
		recordCall(b, e)
	}
}

func BenchmarkRecord(b *testing.B) {
	e := recorder(b)
	for b.Loop() {
		recordCall(b, e)
	}
}
